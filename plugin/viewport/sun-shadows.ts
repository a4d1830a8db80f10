/** The terrain's own shadows. The map is drawn again only when the sun, the camera's area or the visible ground changes. */
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import type { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { SHADOW_RADIUS_METRES } from '../../core/shading/daylight.ts';
import type { Terrain } from '../../loaders/scene/terrain.ts';
import { findSun } from './sky.ts';

/** Our choice: at most 4 m to a texel. */
const MAP_SIZE = 2048;

/** The scene must have its sun. Call it before a terrain is imported, so that each shader is compiled once. */
export function addSunShadows(scene: Scene, getTerrain: () => Terrain | undefined): void {
  const sun = findSun(scene);
  if (!sun) throw new Error('the scene has no directional light to cast shadows');
  // Only ground that faces away from the sun casts, so lit ground has no self-shadowing, and gentle ground costs nothing.
  const generator = Object.assign(new ShadowGenerator(MAP_SIZE, sun), {
    forceBackFacesOnly: true,
    usePercentageCloserFiltering: true,
    filteringQuality: ShadowGenerator.QUALITY_LOW,
    bias: 2e-4,
  });
  Object.assign(sun, { autoCalcShadowZBounds: true, shadowOrthoScale: 0.01 });
  const shadowMap = generator.getShadowMap() as RenderTargetTexture;
  shadowMap.refreshRate = 0;
  scene.onNewMeshAddedObservable.add((mesh) => {
    mesh.receiveShadows = true;
  });

  let drawnKey = '';
  scene.onBeforeRenderTargetsRenderObservable.add(() => {
    const [terrain, position] = [getTerrain(), scene.activeCamera?.globalPosition];
    if (!position || terrain?.isLoading) return;
    const isNear = (mesh: Mesh): boolean => {
      const { centerWorld, radiusWorld } = mesh.computeWorldMatrix() && mesh.getBoundingInfo().boundingSphere;
      return (
        Math.hypot(centerWorld.x - position.x, centerWorld.z - position.z) <
        SHADOW_RADIUS_METRES + radiusWorld / 2
      );
    };
    const casters = (terrain?.cells ?? []).flatMap(({ ground }) => ground ?? []).filter(isNear);
    const key = [sun.direction, terrain?.root.position, ...casters.map(({ uniqueId }) => uniqueId)].join();
    if (key === drawnKey) return;
    drawnKey = key;
    shadowMap.renderList = casters;
    shadowMap.resetRefreshCounter();
  });
}
