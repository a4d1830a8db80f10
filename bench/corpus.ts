/** Inputs for the codec benchmarks. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBlankRaster, type Raster } from '../core/codecs/raster.ts';
import { pack } from '../core/io/byte-writer.ts';
import { hashIntegers, sampleFractalNoise } from '../examples/island/noise.ts';
import { convertWithBasis } from '../loaders/vtex/node/basis.ts';
import { type PackedTile, packTile } from '../loaders/vtex/node/pack-tile.ts';

/** Brings the generated tiles to the game's average of about 12 KB. */
export const GAME_REUSE_PROBABILITY = 0.89;

/** Rough ground in four loosely related channels. */
export function createNoiseImage(size: number, seed: number): Raster {
  const image = createBlankRaster('rgba8', size, size);
  for (let index = 0; index < size * size; index++) {
    const [x, y] = [(index % size) + 999 * seed, Math.floor(index / size)];
    const [shade, tint] = [45 * sampleFractalNoise(x, y, 24, 4), 25 * sampleFractalNoise(y, x, 60, 2)];
    image.data.set(
      [125 + shade + tint, 120 + shade, 100 + shade - tint, 128 + 2 * tint + shade / 2],
      4 * index,
    );
  }
  return image;
}

/** @param reuseProbability The probability that a block's field repeats a neighbour's, as a rate-distortion encoder would have it. */
export function generateTiles(count: number, mode: 1 | 16, reuseProbability: number): Promise<PackedTile[]> {
  return Array.fromAsync({ length: count }, (_, seed) => {
    const tile = pack(
      [0, 1, 2].map((layer) => convertWithBasis(createNoiseImage(128, 3 * seed + layer), 'bc3').data),
    );
    for (let blockOffset = 16 * 32; blockOffset < tile.length; blockOffset += 16) {
      for (const [start, end] of [
        [0, 2],
        [2, 8],
        [8, 12],
        [12, 16],
      ]) {
        const sourceOffset =
          blockOffset - 16 * (1 + Math.floor(32 * hashIntegers(blockOffset + end, seed) ** 3));
        if (hashIntegers(seed, blockOffset + start) < reuseProbability)
          tile.copyWithin(blockOffset + start, sourceOffset + start, sourceOffset + end);
      }
    }
    return packTile(tile, mode);
  });
}

/** Photographic tiles packed by liblzma, if FARFIELD_SAMPLES names a directory that has them. */
export function readSampleTiles(mode: 1 | 16): PackedTile[] | undefined {
  if (!process.env.FARFIELD_SAMPLES) return undefined;
  const path = join(process.env.FARFIELD_SAMPLES, 'tiles', `game-mode${mode}`);
  const bytes = new Uint8Array(readFileSync(`${path}.bin`));
  const rows: { offset: number; size: number; crc: number }[] = JSON.parse(
    readFileSync(`${path}.json`, 'utf8'),
  );
  return rows.map(({ offset, size, crc }) => ({ stored: bytes.slice(offset, offset + size), crc }));
}
