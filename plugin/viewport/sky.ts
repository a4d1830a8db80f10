/** The sun, the sky and the exposure, in any scene. */

import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { SkyMaterial } from '@babylonjs/materials/sky/skyMaterial.js';
import { type Lighting, lightingSchema } from '../../core/documents/shot-file.ts';
import { getSunAngles, getSunDirection } from '../../core/math/camera.ts';
import { getDaylight, SUN } from '../../core/shading/daylight.ts';

const SUN_NAME = 'Farfield sun';
export const SKY_LIGHT_NAME = 'Farfield sky light';

/** Our choices, by day and at sunset. A larger sun spreads its reflection on water, which would otherwise clip. */
const FOG_COLOURS = [new Color3(0.5, 0.63, 0.72), new Color3(0.62, 0.45, 0.36)];
const DUSK_SUN_RADIUS = 0.5;

/** The scene's first directional light is its sun. */
export function findSun(scene: Scene): DirectionalLight | undefined {
  return scene.lights.find((light) => light instanceof DirectionalLight);
}

export function getSceneLighting(scene: Scene): Lighting {
  const { exposure } = scene.imageProcessingConfiguration;
  const toSun = findSun(scene)?.direction.negate().normalize();
  if (!toSun) return { ...lightingSchema.parse({}), exposure };

  const { sunAzimuthDegrees: azimuth, sunElevationDegrees: elevation } = getSunAngles(toSun.asArray());
  return {
    sunAzimuthDegrees: Math.round(azimuth) % 360,
    sunElevationDegrees: Math.round(elevation),
    exposure,
  };
}

/** Sets the sun direction and the exposure. Adds a sun if the scene has none; a user's own keeps its colour. */
export function applyLighting(
  scene: Scene,
  { sunAzimuthDegrees, sunElevationDegrees, exposure }: Lighting,
): void {
  const sun =
    findSun(scene) ??
    Object.assign(new DirectionalLight(SUN_NAME, Vector3.Down(), scene), { intensity: SUN.intensity });
  if (sun.name === SUN_NAME) applyDaylight(scene, sun, sunElevationDegrees);
  sun.direction = Vector3.FromArray(getSunDirection(sunAzimuthDegrees, sunElevationDegrees)).negate();
  scene.imageProcessingConfiguration.exposure = exposure;
}

function applyDaylight(scene: Scene, sun: DirectionalLight, elevationDegrees: number): void {
  const { sunColour, skyColour, dusk } = getDaylight(elevationDegrees);
  Object.assign(sun, { diffuse: Color3.FromArray(sunColour), radius: DUSK_SUN_RADIUS * Math.sqrt(dusk) });
  const skyLight = scene.getLightByName(SKY_LIGHT_NAME);
  if (!skyLight) return;
  skyLight.diffuse = Color3.FromArray(skyColour);
  scene.fogColor = Color3.Lerp(FOG_COLOURS[0], FOG_COLOURS[1], dusk);
}

/** Creates a skybox that tracks the scene's sun and lies just inside the camera's far plane. */
export function createSky(scene: Scene): Mesh {
  const material = Object.assign(new SkyMaterial('Farfield sky', scene), {
    useSunPosition: true,
    luminance: 0.5,
    dithering: true,
    backFaceCulling: false,
    fogEnabled: false,
  });
  const sky = Object.assign(CreateBox('Farfield sky', {}, scene), {
    material,
    infiniteDistance: true,
    isPickable: false,
  });
  const renderObserver = scene.onBeforeRenderObservable.add(() => {
    const size = scene.activeCamera?.maxZ || 10_000;
    sky.scaling.setAll(size);
    material.sunPosition = findSun(scene)?.direction.negate().normalize() ?? Vector3.Up();
    const { dusk } = getDaylight(getSunAngles(material.sunPosition.asArray()).sunElevationDegrees);
    Object.assign(material, { turbidity: 2.5 + 8 * dusk, rayleigh: 1.5 + 2 * dusk });
    // Lowers the sky model's grey horizon to just below the sea's horizon. At sunset, that horizon is the red one.
    material.cameraOffset.y = 0.04 * (1 - dusk) * size;
  });
  sky.onDisposeObservable.add(() => {
    renderObserver.remove();
    material.dispose();
  });
  return sky;
}
