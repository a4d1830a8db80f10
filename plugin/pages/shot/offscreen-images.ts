import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import { Color4 } from '@babylonjs/core/Maths/math.color.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { DEPTH_STEPS_PER_OCTAVE, MIN_DEPTH_METRES } from '../../../core/compare/depth.ts';
import type { Size } from '../../../core/compare/projection.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';

const vertexSource = `
attribute vec3 position;
uniform mat4 worldView;
uniform mat4 projection;
varying float depth;
void main() {
  vec4 viewPosition = worldView * vec4(position, 1.0);
  depth = viewPosition.z;
  gl_Position = projection * viewPosition;
}`;

const fragmentSource = `
varying float depth;
uniform float isWater;
void main() {
  float steps = max(floor(log2(depth / ${MIN_DEPTH_METRES}) * ${DEPTH_STEPS_PER_OCTAVE}.0 + 0.5), 1.0);
  float code = 2.0 * steps + isWater;
  gl_FragColor = vec4(mod(floor(code / vec3(65536.0, 256.0, 1.0)), 256.0) / 255.0, 1.0);
}`;

/** Renders the depth image that `core/compare/depth.ts` decodes. */
export async function drawDepth(scene: Scene, { cells }: Terrain): Promise<HTMLCanvasElement> {
  const engine = scene.getEngine();
  using disposables = new DisposableStack();
  const target = createTarget(scene, [engine.getRenderWidth(), engine.getRenderHeight()], disposables);
  for (const [isWater, role] of (['ground', 'water'] as const).entries()) {
    const meshes = cells.flatMap((cell) => cell[role] ?? []);
    const options = { attributes: ['position'], uniforms: ['worldView', 'projection', 'isWater'] };
    const material = disposables.adopt(
      new ShaderMaterial(role, scene, { vertexSource, fragmentSource }, options),
      (resource) => resource.dispose(),
    );
    material.setFloat('isWater', isWater).backFaceCulling = false;
    if (meshes.length > 0) await material.forceCompilationAsync(meshes[0]);
    target.renderList?.push(...meshes);
    target.setMaterialForRendering(meshes, material);
  }
  return await renderToCanvas(target);
}

/** Renders the ground alone in the terrain's current view. Unlike a resize of the canvas, this does not affect streaming. */
export async function drawGround(scene: Scene, { cells }: Terrain, size: Size): Promise<HTMLCanvasElement> {
  using disposables = new DisposableStack();
  const target = createTarget(scene, size, disposables);
  target.renderList = cells.flatMap(({ ground }) => ground ?? []);
  while (!target.isReadyForRendering()) await new Promise((resolve) => setTimeout(resolve));
  return await renderToCanvas(target);
}

/** A render target is not antialiased, as the canvas may be. */
function createTarget(
  scene: Scene,
  [width, height]: Size,
  disposables: DisposableStack,
): RenderTargetTexture {
  const target = disposables.adopt(
    new RenderTargetTexture('offscreen', { width, height }, scene),
    (resource) => resource.dispose(),
  );
  return Object.assign(target, { clearColor: new Color4(0, 0, 0, 1), renderList: [] });
}

async function renderToCanvas(target: RenderTargetTexture): Promise<HTMLCanvasElement> {
  const { width, height } = target.getSize();
  target.render();
  const { buffer } = (await target.readPixels()) as Uint8Array<ArrayBuffer>;
  const bitmap = await createImageBitmap(new ImageData(new Uint8ClampedArray(buffer), width, height), {
    imageOrientation: 'flipY',
  });
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
  return canvas;
}
