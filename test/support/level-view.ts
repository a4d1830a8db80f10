/** The library page, set up so that a pixel of level ground can be predicted. */
import { openApp } from './library-page.ts';
import { GROUND_HEIGHT } from './town.ts';

/** Under uniform white light with no specular, the lit view shows the albedo. PBR reserves 4% for specular. */
export async function openUniformlyLit(t, directory, { isRightHanded = false } = {}) {
  const app = await openApp(t, directory);
  await app.page.evaluate(`scene.useRightHandedSystem = ${isRightHanded}`);
  await app.page.evaluate(
    `light.groundColor.setAll(1), light.specular.setAll(0), light.intensity = 1 / 0.96, load({ view: 'lit' }).then(() => {})`,
  );
  return app;
}

/** Returns a function that intersects a pixel's ray with the plane at `LEVEL`. The camera must face north. */
export function createRayCaster(eye, target) {
  const pitch = Math.atan2(target[1] - eye[1], target[2] - eye[2]);
  return (x, y) => {
    const [right, up] = [x + 0.5 - 80, 60 - y - 0.5].map((pixels) => (pixels / 60) * Math.tan(0.4));
    const ray = [right, Math.sin(pitch) + up * Math.cos(pitch), Math.cos(pitch) - up * Math.sin(pitch)];
    const length = (GROUND_HEIGHT - eye[1]) / ray[1];
    return {
      point: [eye[0] + length * ray[0], eye[2] + length * ray[2]],
      cosine: -ray[1] / Math.hypot(...ray),
    };
  };
}
