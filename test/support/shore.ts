import { createFlatSquare } from '../../core/math/geometry.ts';
import { SEA_LEVEL_METRES } from '../../core/world/cells.ts';
import { createCellFiles } from '../../examples/writers/cell.ts';
import { createGridGeometry } from '../../examples/writers/grid.ts';
import { createCellMaps } from './worlds.ts';

export const SEA_WIDTH_METRES = 8192;

/** One cell that rises by 1 in 50 to the east, out of a sea that surrounds it. The shoreline is at X = 256. */
export function createShoreFiles() {
  const id = { i: 0, j: 0 };
  const sea = createFlatSquare(SEA_WIDTH_METRES, SEA_LEVEL_METRES);
  const positions = sea.positions.map((value, index) =>
    index % 3 === 1 ? value : value - SEA_WIDTH_METRES / 2,
  );
  return createCellFiles({
    id,
    maps: { summer: createCellMaps(id, 1, 110) },
    clusters: [
      { family: 'terr_mega', geometry: createGridGeometry(16, (x) => SEA_LEVEL_METRES + (x - 256) / 50) },
      { family: 'ocean', geometry: { ...sea, positions } },
    ],
  });
}
