/** Regenerates the example's comparison shots after a change to the island. One field in them is repainted. */
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { getExampleDirectory } from '../cli/example.ts';
import { formatDocument } from '../core/documents/document.ts';
import { shotSchema } from '../core/documents/shot-file.ts';
import { terrainSchema } from '../core/documents/terrain-document.ts';
import { ProblemLog } from '../core/io/errors.ts';
import { getIslandHeight } from '../examples/island/landform.ts';
import { createRandom } from '../examples/island/noise.ts';
import { repaintMod, writeExportImage } from '../services/index.ts';
import type { LocatedShot } from '../services/protocol/pages.ts';
import { launchBrowser } from '../services/render/browser.ts';
import { ShotSequence } from '../services/render/render-shot.ts';
import { createSyntheticScreenshot } from './synthetic-screenshot.ts';

const OUTPUT_DIRECTORY = join(import.meta.dirname, '../examples/island/shot');
/** Of the rectangle that is painted below. */
const FIELD_CENTRE = [332, 182] as const;
using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'farfield-shot-'));
const [world, imagePath, modDirectory] = [
  join(await getExampleDirectory(), 'game'),
  join(temporaryDirectory.path, 'cell.png'),
  join(temporaryDirectory.path, 'mod'),
];
await writeExportImage(
  imagePath,
  terrainSchema.parse({
    version: 1,
    world,
    cells: [
      [0, 0],
      [0, 0],
    ],
  }),
  'albedo',
  new ProblemLog(),
);
await sharp(
  Buffer.from(
    '<svg xmlns="http://www.w3.org/2000/svg" width="2048" height="2048"><rect x="1180" y="1150" width="300" height="340" rx="30" fill="#8a62c4" opacity="0.55"/></svg>',
  ),
).toFile(imagePath);
await repaintMod({ world, picture: imagePath, out: modDirectory });

const size = [1280, 720];
const camera = {
  position: [620, 420, -480],
  target: [260, 110, 250],
  verticalFovDegrees: 38,
  rollDegrees: 2,
};
const lighting = { sunAzimuthDegrees: 240, sunElevationDegrees: 32, exposure: 1.35 };
const terrain = terrainSchema.parse({ version: 1, world, replacements: modDirectory });
await using browser = await launchBrowser();
await using sequence = new ShotSequence(async () => browser);
const createShot = (fields: object): LocatedShot => ({
  ...shotSchema.parse({ version: 1, terrain, size, ...fields }),
  terrain,
});
const writeShot = (name: string, fields: object): void =>
  writeFileSync(
    join(OUTPUT_DIRECTORY, `${name}.shot.json`),
    formatDocument({ version: 1, terrain: 'summer.farfield', size, ...fields }),
  );

const aerialShot = createShot({ camera, lighting });
const { screenshot, mask, getPointPair } = await createSyntheticScreenshot(
  await sequence.show('aerial', aerialShot),
  aerialShot,
  4500,
);
await screenshot
  .jpeg({ quality: 85, chromaSubsampling: '4:4:4', mozjpeg: true })
  .toFile(join(OUTPUT_DIRECTORY, 'synthetic-screenshot.jpg'));
await mask.png({ palette: true, colours: 2, dither: 0 }).toFile(join(OUTPUT_DIRECTORY, 'synthetic-mask.png'));
const points = [
  [150, 560],
  [620, 600],
  [1020, 520],
  [330, 380],
  [820, 350],
  [1130, 300],
  [420, 210],
  [760, 200],
].map(([x, y]) => getPointPair([x + 0.5, y + 0.5]));
writeShot('synthetic', {
  camera,
  screenshot: 'synthetic-screenshot.jpg',
  mask: 'synthetic-mask.png',
  points,
});

const [eyeX, eyeZ] = [262, 118];
const carCamera = {
  position: [eyeX, Number((getIslandHeight(eyeX, eyeZ) + 2.4).toFixed(1)), eyeZ],
  target: [FIELD_CENTRE[0], Math.round(getIslandHeight(...FIELD_CENTRE)), FIELD_CENTRE[1]],
  verticalFovDegrees: 46,
  rollDegrees: 0,
} as const;
const carShot = createShot({
  camera: carCamera,
  lighting: { sunAzimuthDegrees: 285, sunElevationDegrees: 16, exposure: 1.7 },
});
const frame = {
  camera: carCamera,
  random: createRandom(3),
  occludedFraction: 0.05,
  hasCar: true,
  clearPixel: [640, 360],
} as const;
const carFrame = await createSyntheticScreenshot(await sequence.show('car', carShot), carShot, 4500, frame);
await carFrame.screenshot
  .jpeg({ quality: 80 })
  .toFile(join(OUTPUT_DIRECTORY, 'synthetic-car-screenshot.jpg'));
writeShot('synthetic-car', { camera: carCamera, screenshot: 'synthetic-car-screenshot.jpg' });
