/** The scene that both the workbench and `render` put a terrain in. `applyLighting` gives it a sun, and colours its sky light and fog. */

import { Engine } from '@babylonjs/core/Engines/engine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { Color3, Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import { SKY_LIGHT } from '../../../core/shading/daylight.ts';
import { SKY_LIGHT_NAME } from '../../viewport/sky.ts';

export const FAR_PLANE_METRES = 200_000;

export function createScene(canvas: HTMLCanvasElement, antialias: boolean): Scene {
  // The desktop Editor sets the same two options, and images would differ from the Editor's without them.
  const scene = new Scene(
    new Engine(canvas, antialias, {
      useExactSrgbConversions: true,
      useHighPrecisionMatrix: true,
      alpha: false,
    }),
  );
  Object.assign(scene, {
    clearColor: new Color4(0, 0, 0, 1),
    skipPointerMovePicking: true,
    fogMode: Scene.FOGMODE_EXP2,
    fogDensity: 2.6e-5,
  });
  Object.assign(new HemisphericLight(SKY_LIGHT_NAME, Vector3.Up(), scene), {
    intensity: SKY_LIGHT.intensity,
    groundColor: Color3.FromArray(SKY_LIGHT.below),
    specular: Color3.Black(),
  });
  return scene;
}

/** Returns the farthest near plane that the ground clearance allows, to avoid z-fighting on distant shorelines. */
export function getNearPlaneMetres(clearanceMetres: number): number {
  return Math.min(Math.max(Math.abs(clearanceMetres) / 16, 0.02), 200);
}
