/** The island's shape: a farmed dome with hills to the north and west, and a bay to the south-east. */
import { CELL_METRES, SEA_LEVEL_METRES } from '../../core/world/cells.ts';
import { sampleFractalNoise, sampleSimplex, smoothstep } from './noise.ts';

/** The centre of cell 0,0, and of the 3 x 3 cells around it. */
export const ISLAND_CENTRE_METRES = CELL_METRES / 2;

const GRID_STEP_METRES = 2;
const GRID_ORIGIN_METRES = -CELL_METRES - 4 * GRID_STEP_METRES;
const GRID_SIZE = (3 * CELL_METRES) / GRID_STEP_METRES + 9;

type ScalarField = (x: number, z: number) => number;

/** Caches a smooth field on a grid, and interpolates it bilinearly, since painting samples millions of texels. */
function tabulateField(field: ScalarField): ScalarField {
  const values = Float32Array.from({ length: GRID_SIZE * GRID_SIZE }, (_, index) =>
    field(
      GRID_ORIGIN_METRES + GRID_STEP_METRES * (index % GRID_SIZE),
      GRID_ORIGIN_METRES + GRID_STEP_METRES * Math.floor(index / GRID_SIZE),
    ),
  );
  return (x, z) => {
    const column = (x - GRID_ORIGIN_METRES) / GRID_STEP_METRES;
    const row = (z - GRID_ORIGIN_METRES) / GRID_STEP_METRES;
    const index = (row | 0) * GRID_SIZE + (column | 0);
    const u = column - (column | 0);
    const south = values[index] + u * (values[index + 1] - values[index]);
    const north = values[index + GRID_SIZE] + u * (values[index + GRID_SIZE + 1] - values[index + GRID_SIZE]);
    return south + (row - (row | 0)) * (north - south);
  };
}

function evaluateGaussian(
  x: number,
  z: number,
  centreX: number,
  centreZ: number,
  radiusMetres: number,
): number {
  return Math.exp(-((x - centreX) ** 2 + (z - centreZ) ** 2) / radiusMetres ** 2);
}

/**
 * 0 over cell 0,0, rising to 1 beyond it. The near field covers that cell with a few hundred shared tiles,
 * so there the fields are square, the road is straight, and nothing varies with position.
 */
function getVariationWeight(x: number, z: number, rampMetres: number): number {
  return smoothstep(
    0,
    rampMetres,
    Math.hypot(
      Math.max(Math.abs(x - ISLAND_CENTRE_METRES) - ISLAND_CENTRE_METRES - 4, 0),
      Math.max(Math.abs(z - ISLAND_CENTRE_METRES) - ISLAND_CENTRE_METRES - 4, 0),
    ),
  );
}

/** Roughly the distance inland from the shore. */
export const getInlandDistance = tabulateField((x, z) => {
  const radius =
    (Math.abs(x - ISLAND_CENTRE_METRES) ** 2.6 + Math.abs(z - ISLAND_CENTRE_METRES) ** 2.6) ** (1 / 2.6);
  const bays = 150 * evaluateGaussian(x, z, 860, 230, 190) + 120 * evaluateGaussian(x, z, 150, -360, 170);
  return 625 - radius - bays + 42 * sampleFractalNoise(x + 900, z, 330, 2);
});

/** 0 in the farmland, to 1 on the hills. */
export const getUplandWeight = tabulateField((x, z) => {
  const hills =
    evaluateGaussian(x, z, -40, 660, 170) +
    0.9 * evaluateGaussian(x, z, 500, 700, 135) +
    0.75 * evaluateGaussian(x, z, -185, 300, 140);
  return Math.min(hills * (1 + 0.35 * sampleFractalNoise(x, z, 110, 3)), 1.2) * getVariationWeight(x, z, 90);
});

export const getIslandHeight = tabulateField((x, z) => {
  const shore =
    getInlandDistance(x, z) +
    9 * sampleFractalNoise(x, z, 70, 3) * smoothstep(55, 25, getInlandDistance(x, z));
  if (shore < 0) return SEA_LEVEL_METRES + Math.max(0.05 * shore - 0.0035 * shore ** 2, -45);
  const dome =
    3.4 * smoothstep(-34, 34, shore) -
    1.7 +
    2 * smoothstep(10, 50, shore) +
    (26 + 12 * sampleFractalNoise(x, z + 400, 340, 2)) * smoothstep(20, 380, shore);
  const centralHill =
    62 *
    Math.exp(-Math.hypot(x - ISLAND_CENTRE_METRES, z - ISLAND_CENTRE_METRES + 45, 30) / 130) *
    smoothstep(20, 200, shore);
  let ridges = 0;
  for (let wavelength = 260; wavelength > 15; wavelength /= 2.1)
    ridges += (wavelength / 260) * (1 - Math.abs(sampleSimplex(x / wavelength + 5, z / wavelength)));
  return (
    SEA_LEVEL_METRES +
    dome +
    centralHill +
    getUplandWeight(x, z) * (48 + 46 * ridges) * smoothstep(40, 200, shore)
  );
});

/** The domain warp of the field and road layout, in metres east and north. */
export const getWarpX = tabulateField(
  (x, z) => 46 * sampleSimplex(x / 420, z / 330 + 3) * getVariationWeight(x, z, 220),
);
export const getWarpZ = tabulateField(
  (x, z) => 46 * sampleSimplex(x / 330 + 9, z / 420) * getVariationWeight(x, z, 220),
);

/** Broad patches of lighter and darker growth, from about -1 to 1. */
export const getGrowthVariation = tabulateField(
  (x, z) => sampleFractalNoise(x, z, 70, 4) * getVariationWeight(x, z, 60),
);
