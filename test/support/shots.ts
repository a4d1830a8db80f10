/** A test world, and a synthetic screenshot of it in which one rectangle is repainted. */
import { join } from 'node:path';
import { shotSchema } from '../../core/documents/shot-file.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { createSyntheticScreenshot } from '../../scripts/synthetic-screenshot.ts';
import { openShotPage } from '../../services/render/render-shot.ts';
import { writeFiles } from './files.ts';
import { getBrowser } from './images.ts';
import { createCliHelpers } from './painting.ts';
import { createWorldFiles, getHillHeight } from './worlds.ts';

export const CAMERA = {
  position: [-60, 330, -520],
  target: [40, 120, 60],
  verticalFovDegrees: 48,
  rollDegrees: 4,
};
export const GAME_LIGHTING = { sunAzimuthDegrees: 250, sunElevationDegrees: 30, exposure: 1.3 };
export const REPAINT_POSITION = [100, getHillHeight(100, 62), 62];

/** Writes `game`, `game.png` and `mask.png`, and returns point pairs for the screenshot. */
export async function writeSyntheticScreenshot(directory) {
  const world = writeFiles(join(directory, 'game'), writeInstall(createWorldFiles({ tiers: 2 })));
  const { run, exported } = createCliHelpers(directory);
  (await exported('game', '0,0', 'repainted.png'))([35, 205, 30, 40], () => [60, 90, 170]);
  await run('repaint', 'game', 'repainted.png', '--out', 'repainted');
  const terrain = { world, replacements: join(directory, 'repainted') };
  const shot = shotSchema.parse({
    version: 1,
    terrain,
    size: [480, 270],
    camera: CAMERA,
    lighting: GAME_LIGHTING,
  });
  await using page = await openShotPage(await getBrowser(), 'synthetic', shot);
  const { screenshot, mask, getPointPair } = await createSyntheticScreenshot(page, shot, 2500);
  await Promise.all([
    screenshot.toFile(join(directory, 'game.png')),
    mask.toFile(join(directory, 'mask.png')),
  ]);
  return [
    [60, 220],
    [250, 230],
    [400, 190],
    [130, 150],
    [330, 140],
    [200, 110],
    [300, 100],
  ].map(([x, y]) => getPointPair([x + 0.5, y + 0.5]));
}
