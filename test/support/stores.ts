/** Stores whose tiles are cropped from one image, so that neighbours are continuous. */
import { pack, zeros } from '../../core/io/byte-writer.ts';
import { listWindowTiles } from '../../core/streaming/clipmap/tiles.ts';
import { LAYER_BYTES } from '../../core/vtex/tile.ts';
import { sampleFractalNoise } from '../../examples/island/noise.ts';
import { writeVtex } from '../../examples/writers/vtex.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import { packTile } from '../../loaders/vtex/node/pack-tile.ts';
import { paintRaster } from './worlds.ts';

export const sampleTestTexture = (x, y) => [
  128 + 70 * sampleFractalNoise(x, y, 24, 3),
  128 + 50 * sampleFractalNoise(y, x, 40, 2),
  90,
  200,
];

/** `windows` gives each level's tiles. Only layer 0 has an image. */
export async function createImageStore(windows, { order = 'row', border = 0, mode = 16, shift = 0 } = {}) {
  const innerTexels = 128 - 2 * border;
  const addresses = Object.entries(windows).flatMap(([level, window]) =>
    listWindowTiles(Number(level), window),
  );
  const rows = await Array.fromAsync(addresses, async (address) => {
    const layer = paintRaster(128, (x, y) =>
      sampleTestTexture(shift + address.x * innerTexels + x - border, address.y * innerTexels + y - border),
    );
    return [address, await packTile(pack(convertWithBasis(layer, 'bc3').data, zeros(2 * LAYER_BYTES)), mode)];
  });
  return writeVtex(rows, order);
}

/** A miniature of a stock install's levels: each covers the centre of the next coarser one. */
export const NESTED_WINDOWS = {
  4: { x0: 22, y0: 10, x1: 25, y1: 12 },
  5: { x0: 11, y0: 5, x1: 13, y1: 7 },
  6: { x0: 4, y0: 2, x1: 6, y1: 4 },
};

export const withoutLevels = (files, ...levels) =>
  new Map([...files].filter(([name]) => !levels.some((level) => name.endsWith(`vtex${level}`))));
