/** Repainting the island's tier 5 cell with a noisy image. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getExampleDirectory } from '../cli/example.ts';
import { encodePng } from '../core/codecs/png.ts';
import { decodeRaster, pasteRaster, type Raster } from '../core/codecs/raster.ts';
import { ProblemLog } from '../core/io/errors.ts';
import { BuildCache } from '../core/repaint/build-cache.ts';
import { type Edit, trimEdit } from '../core/repaint/edit.ts';
import { bakeExportImage, openExportBaker } from '../core/repaint/export-image.ts';
import { findPaint } from '../core/repaint/find-paint.ts';
import { createPaintStack, type PaintStack } from '../core/repaint/paint-stack.ts';
import { repaintMaps } from '../core/repaint/repaint-maps.ts';
import { getStrokeGrid, Stroke } from '../core/repaint/stroke.ts';
import { createMapKindRecordAsync } from '../core/world/world.ts';
import { convertWithBasis } from '../loaders/vtex/node/basis.ts';
import { openWorld } from '../loaders/world/open-world.ts';
import { benchBuilds } from './builds.ts';
import { createCliRunner } from './cli.ts';
import { createNoiseImage } from './corpus.ts';
import { type BenchmarkRow, formatDuration, measureMedianTimes } from './measure.ts';

export async function* benchRepaint(scratchDirectory: string): AsyncGenerator<BenchmarkRow> {
  const [game, log, farfield] = [
    join(await getExampleDirectory(), 'game'),
    new ProblemLog(),
    createCliRunner(scratchDirectory),
  ];
  const world = await openWorld(game, log);
  const kind = { map: 'albedo', season: 'summer' } as const;
  const baker = await openExportBaker(
    world,
    {
      ...kind,
      cells: [
        [0, 0],
        [0, 0],
      ],
      tier: 5,
    },
    log,
  );
  const cell = await world.readCell({ i: 0, j: 0 }, 'summer');
  const maps = await createMapKindRecordAsync((map) =>
    Array.fromAsync(cell.maps[map], async ({ path, tier, read }) => ({ path, tier, swatch: await read() })),
  );
  const pair = [maps.mainmap, maps.submap].map((tiers) => decodeRaster(tiers[tiers.length - 1].swatch));
  const [exportMs] = await measureMedianTimes(3, () =>
    farfield('export', game, '--cells', '0,0', '--out', 'cell.png'),
  );
  yield { job: '`export`, 1 cell as a PNG', ours: formatDuration(exportMs) };

  for (const [name, size, cornerOffset, rounds, target] of [
    ['a 100 m edit', 400, 600, 9, '2x'],
    ['a whole cell', 2048, 0, 3, undefined],
  ] as const) {
    const painted = pasteRaster(
      makeOpaque(createNoiseImage(size, 2)),
      await bakeExportImage(baker),
      cornerOffset,
      cornerOffset,
    );
    const edit = trimEdit((await findPaint(baker, { raster: painted }, kind)).edit as Edit) as Edit;
    const stack = createInMemoryStack(edit);
    const [ours, peer] = await measureMedianTimes(
      rounds,
      () => repaintMaps(maps, { uv: cell.uv, stack, cache: new BuildCache() }),
      () => pair.map((image) => convertWithBasis(image, 'bc7')),
    );
    yield {
      job: `Repainting ${name} in memory, all tiers`,
      ours: formatDuration(ours),
      peer: `Basis, the cell's pair: ${formatDuration(peer)}`,
      ratio: peer / ours,
      target,
    };
    writeFileSync(join(scratchDirectory, 'cell.png'), encodePng(painted));
    let modCount = 0;
    const [commandMs] = await measureMedianTimes(rounds >> 1, () =>
      farfield('repaint', game, 'cell.png', '--out', `mod-${size}-${modCount++}`),
    );
    yield { job: `\`repaint\`, ${name}`, ours: formatDuration(commandMs) };
  }

  const brush = { radiusMetres: 50, softness: 0.5, opacity: 1, colour: [200, 0, 0] };
  const stroke = new Stroke(getStrokeGrid([0, 0], brush));
  const [stepMs] = await measureMedianTimes(9, () => stroke.drawSegment([0, 0], [10, 10], brush));
  yield { job: 'One step of a 100 m brush', ours: `${stepMs.toFixed(1)} ms`, target: '16 ms' };
  yield* benchBuilds(scratchDirectory, game);
}

/** Returns `edit` as one layer of one tile, which needs no decoding. */
function createInMemoryStack(edit: Edit): PaintStack {
  const { map, season, origin, texelMetres, exportBounds, width, height } = edit;
  const images = [{ origin, texelMetres, exportBounds, tiles: [{ x: 0, y: 0, width, height, hash: '' }] }];
  const readTile = async (): Promise<Edit> => edit;
  const readFile = (name: string): Promise<Uint8Array> =>
    Promise.reject(new Error(`an image names no file ${name}`));
  return createPaintStack([
    { id: '', name: '', kind: 'image', map, season, visible: true, opacity: 1, images, readTile, readFile },
  ]);
}

function makeOpaque(image: Raster): Raster {
  return { ...image, data: image.data.map((value, offset) => ((offset & 3) === 3 ? 255 : value)) };
}
