/** A cell with a neighbour to its west, repainted in memory. */

import { parseSwatch } from '../../core/games/forza/swatch.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { bakeExportImage, openExportBaker } from '../../core/repaint/export-image.ts';
import { findPaint } from '../../core/repaint/find-paint.ts';
import { bakeAlbedo } from '../../core/shading/baked-maps.ts';
import { CELL_METRES } from '../../core/world/cells.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { createMemoryDirectory } from './files.ts';
import { buildLayers, createTestLayer } from './layers.ts';
import { getMeanDeltaE } from './painting.ts';
import { createWorldFiles } from './worlds.ts';

/** The paint lies against the cell's west edge. */
const [SIZE_METRES, TOP_METRES, MARGIN_METRES] = [100, 200, 8];
const EDIT_PROPERTIES = { map: 'albedo', season: 'summer' };

const toTexels = (metres, width) => (metres * width) / CELL_METRES;

/**
 * The returned `paint` covers a 100 m square on an export of `tier`, calling `getColour` for each of `side` x
 * `side` texels. With `createPackedGame` as `packInstall`, the swatches are fitted to compressed slots.
 */
export async function createPaintableCell(tier, packInstall = writeInstall) {
  const log = new ProblemLog();
  const files = [
    ...createWorldFiles({ from: [0, 0], side: 1, tiers: 5 }),
    ...createWorldFiles({ from: [-1, 0], side: 1, tiers: 4 }),
  ];
  const world = await openWorld(createMemoryDirectory(packInstall(files)), log);
  const cell = [0, 0];
  const baker = await openExportBaker(world, { ...EDIT_PROPERTIES, cells: [cell, cell], tier }, log);
  const { width } = baker.grid;
  const [side, top] = [SIZE_METRES, TOP_METRES].map((metres) => toTexels(metres, width));
  const createSwatchGetter = (swatchFiles) => (kind, swatchTier) =>
    parseSwatch(
      swatchFiles.find(
        ({ path }) => path.includes(`${kind}_x0_z0_xsummer`) && path.endsWith(`${swatchTier}.pb`),
      ).bytes,
    );

  const paint = async (getColour, opacity = 1) => {
    const painted = await bakeExportImage(baker);
    for (let y = 0; y < side; y++)
      for (let x = 0; x < side; x++) painted.data.set(getColour(x, y), 4 * (width * (top + y) + x));
    const { edit } = await findPaint(baker, { raster: painted }, EDIT_PROPERTIES);
    const coverage = edit.coverage.map((value) => opacity * value);
    const { swatches, report } = await buildLayers(world, [await createTestLayer([{ ...edit, coverage }])], {
      log,
    });
    const after = createSwatchGetter(swatches);
    return {
      report,
      after,
      before: createSwatchGetter(files),
      /** The mean CIEDE2000 in the exported tier. */
      meanError: () =>
        getMeanDeltaE(bakeAlbedo(after('mainmap', tier), after('submap', 4)), painted, [
          ...listPaintedOffsets(width),
        ]),
    };
  };
  return { side, paint };
}

/** Iterates over the byte offsets of the texels at least `MARGIN_METRES` inside the paint, in a map of `width`. */
export function* listPaintedOffsets(width) {
  const [top, from, to] = [TOP_METRES, MARGIN_METRES, SIZE_METRES - MARGIN_METRES].map((metres) =>
    toTexels(metres, width),
  );
  for (let y = Math.ceil(top + from); y < top + to; y++)
    for (let x = Math.ceil(from); x < to; x++) yield 4 * (y * width + x);
}
