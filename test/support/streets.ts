/**
 * One level cell, 19 km from the origin, with a square for each road material. Each square's `getExpected` spells
 * out where the game samples every texture, independently of the code that reads the parameters.
 */
import { sampleSwatch } from '../../core/image/filtering.ts';
import { DEFAULT_ROAD_PARAMETERS, shadeRoad } from '../../core/shading/roads.ts';
import { getCellCorner } from '../../core/world/cells.ts';
import { createCellFiles } from '../../examples/writers/cell.ts';
import { addUvs, createGridGeometry } from '../../examples/writers/grid.ts';
import { GROUND_HEIGHT } from './town.ts';
import { createCellMaps, paintRaster } from './worlds.ts';

export const CELL = { i: -37, j: 3 };
const CORNER = getCellCorner(CELL);
export const SQUARE_METRES = 32;
const TEXTURE_SIZE = 16;

/** Smooth and asymmetric. Opposite edges are equal, so the CPU's clamping sampler agrees with a wrapping one. */
function createTexture(seed, { isSrgb = false, amplitude = 60, mean = 128 } = {}) {
  const getWave = (texel, phase) => Math.sin((2 * Math.PI * texel) / (TEXTURE_SIZE - 1) + phase);
  const raster = paintRaster(TEXTURE_SIZE, (x, y) =>
    [0, 1, 2, 3].map((channel) =>
      Math.round(mean + (amplitude * (getWave(x, seed + 2 * channel) + getWave(y, 3 * seed + channel))) / 2),
    ),
  );
  return { ...raster, isSrgb, wraps: true };
}

const COLOUR = { isSrgb: true, mean: 160 };
const TEXTURES = {
  colour: createTexture(1, COLOUR),
  colourB: createTexture(2, COLOUR),
  colourC: createTexture(3, COLOUR),
  colourD: createTexture(4, COLOUR),
  normal: createTexture(5),
  normalB: createTexture(6),
  normalC: createTexture(7),
  normalD: createTexture(8),
  weights: createTexture(9, { amplitude: 100 }),
  overlay: createTexture(10, { isSrgb: true, mean: 180, amplitude: 30 }),
  roughness: createTexture(11),
  mask: createTexture(12, { amplitude: 110, mean: 140 }),
};

/** Of metres from a square's south-west corner. u runs east and v south in set 0; set 1 is transposed. */
const getUv0 = (x, z) => [x / 32, 1 - z / 32];
const getUv1 = (x, z) => [z / 40, x / 24];
const getUv2 = (x, z) => [1 - x / 32, z / 32];
const getVertexGreen = (x) => 1 - x / 80;
const multiply = ([u, v], [scaleU, scaleV]) => [u * scaleU, v * scaleV];

const LAYERED_CONSTANTS = {
  UberRoadAUVTiling: [2, 1],
  UberRoadAWorldUVScale: [9, 9],
  UberRoadBUVTiling: [9, 9],
  UberRoadBWorldUVScale: [0.037, 0.053],
  UberRoadCUVTiling: [1.5, 1],
  UberRoadDUVTiling: [1, 2],
  BlendShuffle: [3, 0, 2, 1],
  BlendSmoothness: [0.8],
};
const LAYERED_SLOTS = Object.keys(TEXTURES).slice(0, 10);
const LAYERED_PARAMETERS = { weightChannels: [3, 0, 2], blendSmoothness: 0.8 };
const LAYER_UV_SETS = { UberRoadAUVSet: 0, UberRoadBUVSet: -1, UberRoadCUVSet: 1, UberRoadDUVSet: 0 };

function getLayerUvs(local, world, suffixes) {
  const uvBySuffix = {
    '': multiply(getUv0(...local), [2, 1]),
    B: multiply(world, [0.037, 0.053]),
    C: multiply(getUv1(...local), [1.5, 1]),
    D: multiply(getUv0(...local), [1, 2]),
  };
  const entries = suffixes.flatMap((suffix) =>
    ['colour', 'normal'].map((kind) => [kind + suffix, uvBySuffix[suffix]]),
  );
  return { ...Object.fromEntries(entries), weights: getUv2(...local), overlay: getUv2(...local) };
}

function describeDecal(family, integers, isMasked, parameters = {}) {
  return {
    family,
    slots: ['colour', 'normal', 'mask'],
    integers,
    floats: { RoadUVMultiplierA: [2, 1.5], ObjectTintColor: [0.4, 0.05, 0.2, 1] },
    parameters,
    getUvs: (local) => ({
      colour: multiply(getUv0(...local), [2, 1.5]),
      normal: multiply(getUv0(...local), [2, 1.5]),
      ...(isMasked && { mask: getUv0(...local) }),
    }),
  };
}

const MATERIALS = {
  'four layers': {
    family: 'uber_road',
    slots: LAYERED_SLOTS,
    integers: { ...LAYER_UV_SETS, Blend2: 1, Blend3: 1, Blend4: 1 },
    floats: LAYERED_CONSTANTS,
    parameters: LAYERED_PARAMETERS,
    getUvs: (local, world) => getLayerUvs(local, world, ['', 'B', 'C', 'D']),
  },
  'two of four layers': {
    family: 'uber_road',
    slots: LAYERED_SLOTS,
    integers: { ...LAYER_UV_SETS, Blend2: 1, Blend3: 0, Blend4: 0 },
    floats: LAYERED_CONSTANTS,
    parameters: LAYERED_PARAMETERS,
    getUvs: (local, world) => getLayerUvs(local, world, ['', 'B']),
  },
  'world UVs on a mesh without texcoords': {
    family: 'uber_road',
    slots: ['colour', 'normal', 'overlay'],
    hasAttributes: false,
    integers: { UberRoadAUVSet: -1 },
    floats: { UberRoadAUVTiling: [9, 9], UberRoadAWorldUVScale: [0.061, 0.043] },
    // v runs north here, so the normal map's green points south.
    greenDirection: -1,
    getUvs: (_, world) => ({
      colour: multiply(world, [0.061, 0.043]),
      normal: multiply(world, [0.061, 0.043]),
    }),
  },
  pavement: {
    family: 'environment_plot',
    slots: ['colour', 'normal', 'roughness'],
    floats: {
      Uv0Offset: [0.15, 0.3],
      BaseColorAlpha_A_UVTiling: [2, 1.5],
      NormalHeight_A_UVTiling: [1.5, 2],
      RoughMetAoPoros_A_UVTiling: [0.5, 1],
    },
    parameters: { hasRoughnessInAlpha: false },
    getUvs(local) {
      const [u, v] = getUv0(...local);
      return {
        colour: multiply([u + 0.15, v + 0.3], [2, 1.5]),
        normal: multiply([u + 0.15, v + 0.3], [1.5, 2]),
        roughness: multiply([u + 0.15, v + 0.3], [0.5, 1]),
      };
    },
  },
  'opaque decal': describeDecal('uber_roaddecal', { AlphaMask: 0, AlphaFadeOnOff: 1 }, false),
  'masked decal': describeDecal('uber_roaddecal', { AlphaMask: 1, PerObjectTint0OnOff: 0 }, true),
  'retro decal': describeDecal('uber_roaddecalretro', { AlphaMask: 0 }, true),
  'faded and tinted decal': describeDecal(
    'uber_roaddecal',
    { AlphaMask: 1, AlphaFadeOnOff: 1, PerObjectTint0OnOff: 1 },
    true,
    { hasVertexFade: true, objectTint: [0.4, 0.05, 0.2].map((value) => value ** (1 / 2.2)) },
  ),
};

/** Each square's south-west corner in world metres, and its CPU shading at a world position. */
export const SQUARES = Object.entries(MATERIALS).map(([name, material], index) => {
  const origin = [CORNER[0] + 2 * SQUARE_METRES * index, CORNER[1]];
  const getExpected = (world) => {
    const local = world.map((metres, axis) => metres - origin[axis]);
    const samples = Object.entries(material.getUvs(local, world)).map(([slot, uv]) => [
      slot,
      sampleSwatch(
        TEXTURES[slot],
        uv.map((value) => value - Math.floor(value)),
      ),
    ]);
    const parameters = { ...DEFAULT_ROAD_PARAMETERS, ...material.parameters };
    return shadeRoad(parameters, Object.fromEntries(samples), getVertexGreen(local[0]));
  };
  return { name, origin, greenDirection: material.greenDirection ?? 1, getExpected };
});

export function createStreetFiles() {
  const clusters = Object.values(MATERIALS).map((material, index) => {
    const { family, slots, integers, floats, hasAttributes = true } = material;
    const west = 2 * SQUARE_METRES * index;
    const square = createGridGeometry(
      16,
      () => GROUND_HEIGHT + (family.includes('decal') ? 0.008 : 0),
      (x, z) => x > west && x < west + SQUARE_METRES && z < SQUARE_METRES,
    );
    const createUvs = (getUv) => addUvs(square, (x, z) => getUv(x - west, z)).uvs;
    const attributes = {
      uvs: createUvs(getUv0),
      uvSet1: createUvs(getUv1),
      uvSet2: createUvs(getUv2),
      vertexGreen: square.positions.filter((_, n) => n % 3 === 0).map((x) => getVertexGreen(x - west)),
    };
    return {
      family,
      integers,
      floats,
      geometry: { ...square, ...(hasAttributes && attributes) },
      textures: Object.fromEntries(
        slots.map((slot) => [slot, { name: slot.toLowerCase(), tiers: [TEXTURES[slot]] }]),
      ),
    };
  });
  const ground = { family: 'terr_mega', geometry: createGridGeometry(16, () => GROUND_HEIGHT) };
  return createCellFiles({
    id: CELL,
    maps: { summer: createCellMaps(CELL, 1, 110) },
    clusters: [ground, ...clusters],
  });
}
