/** A ground layer's diffuse and height files. */

import type { Raster } from '../../core/codecs/raster.ts';
import { LAYER_FLAGS, LAYER_PARTS, LAYER_VERSION } from '../../core/games/forza/ground-layer.ts';
import { type Fields, pack, str32, u16, u32, zeros } from '../../core/io/byte-writer.ts';
import type { GameFile } from './cell.ts';
import {
  createColourBlock,
  expandRgb565,
  fitEndpoints,
  fitSelectors,
  loadColourBlock,
} from './colour-block.ts';

const MAX_PALETTE_SIZE = 256;
/** Observed on every file but those of normals. */
const COMMON_FLAG = 0x1;
const SECTION_MARKER = 0xffffffff;

/**
 * @param name A base name, such as `gen_grs_green_g`.
 * @param records Seven square RGBA8 images, one for each ring: sRGB colour, with the height in alpha.
 *   Row 0 is the southmost. The heights of record 0 are not stored, since their coding is unknown.
 */
export function writeGroundLayer(name: string, records: readonly Raster[]): GameFile[] {
  return (['top', 'chain'] as const).flatMap((part) => {
    const { firstRing, recordCount } = LAYER_PARTS[part];
    const images = records.slice(firstRing, firstRing + recordCount);
    const writeFile = (map: 'diffuse' | 'height', extension: string, body: Fields): GameFile => ({
      path: `tracks\\brio\\builtmegatexture\\${name}_${map}_${part}.${extension}`,
      bytes: pack(
        u32(LAYER_VERSION, LAYER_FLAGS[map] | LAYER_FLAGS[part] | COMMON_FLAG),
        str32(`${name}_${map}`),
        body,
      ),
    });
    const heights = images.map((image, index) => writeHeightRecord(image, firstRing + index));
    return [
      writeFile('diffuse', 'dxt', writeColours(images)),
      writeFile('height', 'hqdxt', [u32(0), heights]),
    ];
  });
}

function writeSection(bytes: Uint8Array): Fields {
  return [u32(bytes.length, SECTION_MARKER), bytes];
}

function writeHeightRecord({ width, data }: Raster, ring: number): Fields {
  const heights =
    ring === 0 ? zeros(width ** 2 / 4) : zeros(width ** 2).map((_, texel) => data[4 * texel + 3]);
  return [u32(width, 0), writeSection(heights)];
}

/** Returns the palette, then the records. */
function writeColours(images: readonly Raster[]): Fields {
  const block = createColourBlock();
  const endpointLists = images.map((image) => {
    const pairs = new Int32Array(image.width ** 2 / 16).map((_, blockIndex) => {
      loadColourBlock(image, blockIndex, block);
      return fitEndpoints(block);
    });
    return new Uint16Array(pairs.buffer);
  });
  const { palette, indexByColour } = buildPalette(endpointLists);
  const records = images.map((image, imageIndex) => {
    const indices = new Uint8Array(endpointLists[imageIndex].map((colour) => indexByColour[colour]));
    const selectors = new Int32Array(indices.length / 2).map((_, blockIndex) => {
      loadColourBlock(image, blockIndex, block);
      return fitSelectors(block, palette[indices[2 * blockIndex]], palette[indices[2 * blockIndex + 1]]);
    });
    return [u32(image.width, 0), writeSection(new Uint8Array(selectors.buffer)), writeSection(indices)];
  });
  const expanded = palette.map(expandRgb565).map((colour) => {
    const bytes = u32(colour);
    return [bytes, bytes.map((channel) => channel / 3)];
  });
  return [u32(palette.length), u16(...palette), expanded, records];
}

/** Greedy clustering: each new entry is the RGB565 colour that contributes the most squared error so far. */
function buildPalette(endpointLists: readonly Uint16Array[]): {
  palette: number[];
  indexByColour: Uint8Array;
} {
  const counts = new Float64Array(2 ** 16);
  // Each record counts equally, whatever its width.
  for (const endpoints of endpointLists)
    for (const colour of endpoints) counts[colour] += 1 / endpoints.length;
  const colours = [...counts.keys().filter((colour) => counts[colour] > 0)];
  const expanded = colours.map(expandRgb565);
  const errors = new Float64Array(colours.length).fill(Number.POSITIVE_INFINITY);
  const palette: number[] = [];
  const indexByColour = new Uint8Array(2 ** 16);
  for (let maxErrorIndex = 0; palette.length < MAX_PALETTE_SIZE && errors[maxErrorIndex] > 0; ) {
    const entry = expanded[maxErrorIndex];
    palette.push(colours[maxErrorIndex]);
    maxErrorIndex = 0;
    for (let index = 0; index < colours.length; index++) {
      const error = counts[colours[index]] * getSquaredDistance(expanded[index], entry);
      if (error < errors[index]) {
        errors[index] = error;
        indexByColour[colours[index]] = palette.length - 1;
      }
      if (errors[index] > errors[maxErrorIndex]) maxErrorIndex = index;
    }
  }
  return { palette, indexByColour };
}

function getSquaredDistance(first: number, second: number): number {
  const red = (first & 255) - (second & 255);
  const green = ((first >> 8) & 255) - ((second >> 8) & 255);
  const blue = (first >> 16) - (second >> 16);
  return red * red + green * green + blue * blue;
}
