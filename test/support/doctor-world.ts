/** One cell whose near field matches its far field, with options that each break one of Farfield's assumptions. */
import { getPaddingLength, pack, str32, u8, u16, u32, zeros } from '../../core/io/byte-writer.ts';
import { createCellFiles } from '../../examples/writers/cell.ts';
import { createGridGeometry } from '../../examples/writers/grid.ts';
import { getHillHeight, paintRaster } from './worlds.ts';

export const SPLAT_PATH = 'tracks\\brio\\scene\\intheightfield\\autoterrain_x-1023_z0_summer.mtxmoddxt';
const LAYER_NAMES = ['grass', 'rock', 'sand'];
/** The overlay of a modulate map on this grey is the map itself. */
const NEUTRAL_GREY = 187;

/** sRGB, at fractions of the cell from its north-west corner. It has no symmetry. */
export function getGroundColour(u, v) {
  const shade = 35 * Math.sin(9 * u + 4 * v * v) + 30 * Math.cos(14 * v * u + 1) + 25 * Math.sin(7 * v);
  return [120 + shade, 130 + shade, 100 + 0.5 * shade];
}

/** The third layer has weight only in the northern half of the cell. */
function getWeights(x, z) {
  const first = 0.5 + 0.5 * Math.sin(x / 2.3 + z / 3.1);
  const third = Math.min(Math.max((z - 256) / 64, 0), 1) * (0.2 + 0.15 * Math.cos(z / 19));
  return [first * (1 - third), (1 - first) * (1 - third), third];
}

function findNearestIndex(distances) {
  return distances.indexOf(Math.min(...distances));
}

function packSelectors(selectors) {
  return [0, 4, 8, 12].map((first) =>
    selectors.slice(first, first + 4).reduceRight((byte, selector) => 4 * byte + selector),
  );
}

function encodeGreyBlock(values, { greyRamp = [0, 1, 1 / 3, 2 / 3], reverseGreyTexels }) {
  const [max, min] = [Math.max(...values), Math.min(...values)];
  const selectors = values.map((value) =>
    findNearestIndex(greyRamp.map((t) => Math.abs(max + t * (min - max) - value))),
  );
  return [
    Math.round(255 * max),
    Math.round(255 * min),
    ...packSelectors(reverseGreyTexels ? selectors.toReversed() : selectors),
  ];
}

function toRgb565([red, green, blue]) {
  return (Math.round(31 * red) << 11) | (Math.round(63 * green) << 5) | Math.round(31 * blue);
}

function encodeBc1Block(colours, isAscending, { alwaysFourColours }) {
  const byGreen = colours.toSorted((a, b) => a[1] - b[1]);
  const endpoints = [byGreen[0], byGreen[15]].sort(
    (a, b) => (toRgb565(a) - toRgb565(b)) * (isAscending ? 1 : -1),
  );
  const [first, second] = endpoints.map(toRgb565);
  const ramp = first > second || alwaysFourColours ? [0, 1, 1 / 3, 2 / 3] : [0, 1, 1 / 2];
  const [from, to] = endpoints.map((colour) => colour[1]);
  const selectors = colours.map(([, green]) =>
    findNearestIndex(ramp.map((t) => Math.abs(from + t * (to - from) - green))),
  );
  const block = [first & 0xff, first >> 8, second & 0xff, second >> 8, ...packSelectors(selectors)];
  return block[0] <= 1 ? [1, ...block] : block;
}

/** Southern tiles have two layers. Northern ones have three, in grey triples or either mode of BC1. */
function encodeTile(column, row, options) {
  const size = column === 5 ? 64 : 32;
  const bytes = row < 16 ? [2, 0, 1] : [3, 0, 1, 2];
  const toFraction = (texel) => (options.centreTexels ? (texel + 0.5) / size : texel / (size - 1));
  if (size === 64) bytes[0] |= 0x40;
  for (let block = 0; block < (size / 4) ** 2; block++) {
    const weights = Array.from({ length: 16 }, (_, texel) => {
      const x = 4 * (block % (size / 4)) + (texel & 3);
      const z = 4 * Math.floor(block / (size / 4)) + (texel >> 2);
      return getWeights(
        16 * (column + toFraction(x)),
        16 * (row + toFraction(options.flipTiles ? size - 1 - z : z)),
      );
    });
    const encodeSlot = (slot) =>
      encodeGreyBlock(
        weights.map((texel) => texel[slot]),
        options,
      );
    const coding = (column + row) % 3;
    if (row < 16) bytes.push(...encodeSlot(0));
    else if (coding === 0) bytes.push(1, 2, ...(options.greyTripleSlots ?? [1, 0, 2]).flatMap(encodeSlot));
    else
      bytes.push(
        ...encodeBc1Block(
          weights.map(([green, red, blue]) => [red, green, blue]),
          coding === 1,
          options,
        ),
      );
  }
  return Uint8Array.from(bytes);
}

const tilesByOptions = new Map();

function createSplat({ getModulateColour = getGroundColour, ...options }) {
  const names = LAYER_NAMES.map((name) =>
    ['diffuse', 'normal', 'roughness', 'height'].map((map) => str32(`${name}_${map}`)),
  );
  const tiles = tilesByOptions.getOrInsertComputed(JSON.stringify(options), () =>
    Array.from({ length: 1024 }, (_, index) => encodeTile(index % 32, index >> 5, options)),
  );
  const modulateMap = new Uint16Array(4 * 256 ** 2);
  for (let block = 0; block < 256 ** 2; block++) {
    const colour = getModulateColour(((block % 256) + 0.5) / 256, ((block >> 8) + 0.5) / 256);
    modulateMap[4 * block] = toRgb565(colour.map((byte) => byte / 255));
  }
  const head = pack(u32(111, 1024, 32, LAYER_NAMES.length), names, tiles);
  return pack(head, zeros(getPaddingLength(head.length, 4)), new Uint8Array(modulateMap.buffer));
}

/** A uniform grey layer whose records are 8 texels wide. */
function createLayerFile(name, map, part) {
  const createSection = (byteCount) => [u32(byteCount, 0xffffffff), zeros(byteCount)];
  const rings = part === 'top' ? [0, 1] : [2, 3, 4, 5, 6];
  const flags =
    { diffuse: 0x21, normal: 0x40, roughness: 0x81, height: 0x501 }[map] | (part === 'top' ? 4 : 2);
  const body =
    map === 'height'
      ? [u32(0), rings.map((ring) => [u32(8, 0), createSection(ring === 0 ? 16 : 64)])]
      : [
          u32(1),
          u16(0xbdd7),
          u32(0x010101 * NEUTRAL_GREY, 0),
          rings.map(() => [u32(8, 0), createSection(16), createSection(8)]),
        ];
  return {
    path: `tracks\\brio\\builtmegatexture\\${name}_${map}_${part}.${map === 'height' ? 'hqdxt' : 'dxt'}`,
    bytes: pack(u32(112, flags), str32(`${name}_${map}`), map === 'normal' ? u8(1, 2, 3) : body),
  };
}

/** Returns the game files of cell -1,0. The options change how its splat file is encoded. */
export function createDoctorWorld(options = {}) {
  const createTiers = (isSrgb, getTexel) => [{ ...paintRaster(128, getTexel), isSrgb }];
  const maps = {
    mainmap: createTiers(false, () => [128, 128, 0, 255]),
    submap: createTiers(true, (column, row) => [
      ...getGroundColour((column + 0.5) / 128, (row + 0.5) / 128),
      255,
    ]),
    gloss: createTiers(false, () => [200, 0, 0, 255]),
  };
  const geometry = createGridGeometry(4, getHillHeight);
  const textures = { colour: { name: 'asphalt', tiers: maps.submap } };
  return [
    ...createCellFiles({
      id: { i: -1, j: 0 },
      maps: { summer: maps },
      clusters: [
        { family: 'terr_mega', geometry },
        { family: 'uber_road', geometry, textures },
      ],
    }),
    { path: SPLAT_PATH, bytes: createSplat(options) },
    ...LAYER_NAMES.flatMap((name) =>
      ['diffuse', 'normal', 'roughness', 'height'].flatMap((map) =>
        ['top', 'chain'].map((part) => createLayerFile(name, map, part)),
      ),
    ),
  ];
}
