/** Whether `compare`, with no mask, ranks a planted repaint first in frames with trees, a car, a HUD and a tone curve. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getExampleDirectory } from '../cli/example.ts';
import { projectToPixel } from '../core/compare/projection.ts';
import { shotSchema } from '../core/documents/shot-file.ts';
import { terrainSchema } from '../core/documents/terrain-document.ts';
import type { PerspectiveCamera } from '../core/math/camera.ts';
import type { Vec3, XZ } from '../core/math/vectors.ts';
import { encodeEdit } from '../core/repaint/stored-edit.ts';
import { getStrokeGrid, Stroke } from '../core/repaint/stroke.ts';
import { getIslandHeight } from '../examples/island/landform.ts';
import { createRandom } from '../examples/island/noise.ts';
import { readImageFile } from '../loaders/io/node/image-file.ts';
import { createSyntheticScreenshot } from '../scripts/synthetic-screenshot.ts';
import { withBrowser } from '../services/render/browser.ts';
import { ShotSequence } from '../services/render/render-shot.ts';
import { operations } from '../services/runners/local-runner.ts';
import type { BenchmarkRow } from './measure.ts';

interface Field {
  readonly centre: XZ;
  readonly colour: readonly number[];
  readonly opacity: number;
}

const SIZE = [640, 360] as const;
const FIELD_RADIUS_METRES = 32;
const FIELD_COUNT = 4;
const MIN_LAND_HEIGHT_METRES = 104;
const EYE_HEIGHT_METRES = 2.2;

/** Chooses a field on land. Every other one is opaque, so that it keeps none of the ground's detail. */
function chooseField(index: number, random: () => number): Field {
  for (;;) {
    const centre = [-150 + 800 * random(), -150 + 800 * random()] as const;
    if (getIslandHeight(...centre) < MIN_LAND_HEIGHT_METRES + 4) continue;
    const colour = [
      [138, 98, 196],
      [196, 84, 60],
      [70, 110, 190],
      [225, 228, 235],
    ][index];
    return { centre, colour, opacity: index % 2 === 0 ? 0.55 : 1 };
  }
}

/** Chooses a camera that sees the field's centre. From car height, the field must be at least 8 pixels high. */
function chooseCamera({ centre: [x, z] }: Field, isAerial: boolean, random: () => number): PerspectiveCamera {
  for (;;) {
    const [heading, distance] = [
      2 * Math.PI * random(),
      isAerial ? 350 + 350 * random() : 45 + 70 * random(),
    ];
    const getGround = (metres: number): Vec3 => {
      const position = [x + metres * Math.sin(heading), z + metres * Math.cos(heading)] as const;
      return [position[0], getIslandHeight(...position), position[1]];
    };
    const [ground, field] = [getGround(distance), getGround(0)];
    const height = ground[1] + (isAerial ? distance * (0.4 + 0.5 * random()) : EYE_HEIGHT_METRES);
    const offsetMetres = 0.3 * distance * (random() - 0.5);
    const camera = {
      position: [ground[0], height, ground[2]],
      target: [x + offsetMetres * Math.cos(heading), field[1], z - offsetMetres * Math.sin(heading)],
      verticalFovDegrees: 38 + 22 * random(),
      rollDegrees: 4 * (random() - 0.5),
    } as const;
    const getSlope = (metres: number): number => (getGround(metres)[1] - height) / (distance - metres);
    const isVisible = Array.from({ length: 20 }, (_, step) => (distance * (step + 1)) / 21).every(
      (metres) => getSlope(metres) < getSlope(0),
    );
    if (
      isAerial ||
      (ground[1] > MIN_LAND_HEIGHT_METRES && isVisible && getSlope(0) - getSlope(FIELD_RADIUS_METRES) > 0.025)
    )
      return camera;
  }
}

async function paintFields(mod: string, fields: readonly Field[]): Promise<void> {
  await operations.createMod({ mod });
  for (const { centre, colour, opacity } of fields) {
    const brush = { radiusMetres: FIELD_RADIUS_METRES, softness: 0.05, opacity, colour };
    const stroke = new Stroke(getStrokeGrid(centre, brush));
    stroke.drawSegment(centre, centre, brush);
    const images = await Promise.all([stroke.toEdit({ season: 'summer' }) ?? []].flat().map(encodeEdit));
    await operations.changeMod({ mod, change: { type: 'paint', season: 'summer', images } });
  }
}

/** @param seed The thresholds were chosen with seeds from 1000. */
export async function* benchRegions(
  scratchDirectory: string,
  seed = 1,
  viewCount = 20,
): AsyncGenerator<BenchmarkRow> {
  const random = createRandom(seed);
  const [world, mod, directory] = [
    join(await getExampleDirectory(), 'game'),
    join(scratchDirectory, 'fields'),
    join(scratchDirectory, 'views'),
  ];
  const fields = Array.from({ length: FIELD_COUNT }, (_, index) => chooseField(index, random));
  await paintFields(mod, fields);
  await operations.repaintMod({ world, out: mod });
  mkdirSync(directory);
  const settings = { version: 1, world, tier: 4, nearField: { enabled: false } };
  const terrain = terrainSchema.parse({ ...settings, replacements: mod });
  const fieldPixels: number[] = [];
  await withBrowser(new AbortController().signal, async (getBrowser) => {
    await using sequence = new ShotSequence(getBrowser);
    for (let index = 0; index < viewCount; index++) {
      const [field, isAerial] = [fields[(index >> 1) % FIELD_COUNT], index % 2 === 0];
      const camera = chooseCamera(field, isAerial, random);
      const lighting = {
        sunAzimuthDegrees: 360 * random(),
        sunElevationDegrees: 14 + 45 * random(),
        exposure: 0.8 + 0.6 * random(),
      };
      const shot = { ...shotSchema.parse({ version: 1, terrain, size: SIZE, camera, lighting }), terrain };
      const clearPixel = projectToPixel(camera, SIZE, [
        field.centre[0],
        getIslandHeight(...field.centre),
        field.centre[1],
      ]);
      fieldPixels.push(clearPixel ? Math.floor(clearPixel[1]) * SIZE[0] + Math.floor(clearPixel[0]) : 0);
      const frame = {
        camera,
        random,
        occludedFraction: isAerial ? 0.1 : 0.06,
        hasCar: !isAerial,
        clearPixel,
      };
      const name = String(index).padStart(2, '0');
      const { screenshot } = await createSyntheticScreenshot(
        await sequence.show(name, shot),
        shot,
        3000 + 4000 * random(),
        frame,
      );
      await screenshot.jpeg({ quality: 80 }).toFile(join(directory, `${name}.jpg`));
      const stored = { version: 1, terrain: settings, camera, screenshot: `${name}.jpg`, include: ['rings'] };
      writeFileSync(join(directory, `${name}.shot.json`), JSON.stringify(stored));
    }
  });
  const { shots } = await operations.compareShots({
    shots: [directory],
    out: join(scratchDirectory, 'report'),
  });
  const foundCount = shots.filter((result) => {
    const position = 'hotSpots' in result ? result.hotSpots[0]?.world : undefined;
    return (
      position &&
      fields.some(
        ({ centre }) => Math.hypot(position[0] - centre[0], position[2] - centre[1]) < FIELD_RADIUS_METRES,
      )
    );
  }).length;
  yield {
    job: 'With no mask, a planted repaint is the strongest region',
    ours: `${foundCount} of ${viewCount}`,
    target: '18 of 20',
  };
  const isMasked = await Array.fromAsync(fieldPixels, async (pixel, index) => {
    const mask = await readImageFile(
      join(scratchDirectory, 'report', `${shots[index].name}.suggested-mask.png`),
    );
    return mask.data[4 * pixel] === 0;
  });
  yield {
    job: "The suggested mask covers the field's centre",
    ours: `${isMasked.filter(Boolean).length} of ${viewCount}`,
    target: 'never',
  };
}
