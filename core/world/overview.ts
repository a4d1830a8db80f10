import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import { ProblemLog } from '../io/errors.ts';
import { bakeAlbedo } from '../shading/baked-maps.ts';
import { getBoundingRange } from './cells.ts';
import { readFinestTiers } from './mip-chain.ts';
import type { Season, World } from './world.ts';

const MAX_IMAGE_PIXELS = 768;
const MAX_CELL_PIXELS = 128;

/** Returns the albedo of all the world's cells, north up, from the coarsest tier. */
export async function drawOverview(world: World, season: Season, signal?: AbortSignal): Promise<Raster> {
  const [[west, south], [east, north]] = getBoundingRange(world.cells);
  const [columns, rows] = [east - west + 1, north - south + 1];
  const maxScale = Math.min(MAX_IMAGE_PIXELS / Math.max(columns, rows), MAX_CELL_PIXELS);
  const pixelsPerCell = maxScale < 1 ? maxScale : Math.floor(maxScale);
  const cellPixels = Math.ceil(pixelsPerCell);
  const image = createBlankRaster(
    'rgba8',
    Math.ceil(columns * pixelsPerCell),
    Math.ceil(rows * pixelsPerCell),
  );
  // A map that cannot be read leaves a blank here, and is reported when its cell is opened.
  const log = new ProblemLog();
  for (const cell of world.cells) {
    signal?.throwIfAborted();
    const { mainmap, submap } = await readFinestTiers(
      { ...world.getMapsByName(cell, season), gloss: [] },
      1,
      log,
    );
    if (!mainmap || !submap) continue;
    const { data } = bakeAlbedo(mainmap.swatch, submap.swatch, { width: cellPixels, height: cellPixels });
    const [left, top] = [cell.i - west, north - cell.j].map((cellOffset) =>
      Math.floor(cellOffset * pixelsPerCell),
    );
    for (let row = 0; row < cellPixels; row++)
      image.data.set(
        data.subarray(4 * cellPixels * row, 4 * cellPixels * (row + 1)),
        4 * ((top + row) * image.width + left),
      );
  }
  return image;
}
