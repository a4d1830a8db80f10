/** A strip of cells whose near field has the real game's sizes: many layers to a tile, and records of 1,024 texels. */
import { createBlankRaster, type Raster } from '../core/codecs/raster.ts';
import type { CellId } from '../core/world/cells.ts';
import { hashIntegers } from '../examples/island/noise.ts';
import type { GameFile } from '../examples/writers/cell.ts';
import { writeGroundLayer } from '../examples/writers/ground-layer.ts';
import { getSplatPath, writeSplat } from '../examples/writers/splat.ts';
import { createNoiseImage } from './corpus.ts';

export const LAYERS_PER_TILE = 12;
/** Observed in a real layer. */
const RECORD_WIDTHS = [1024, 512, 256, 512, 256, 512, 256];
const LAYER_NAMES = Array.from({ length: 20 }, (_, index) => `bench_${index}`);

function tileImage(pattern: Raster, width: number, shift: number): Raster {
  const image = createBlankRaster('rgba8', width, width);
  const [source, target] = [pattern, image].map(({ data }) => new Int32Array(data.buffer));
  const mask = pattern.width - 1;
  for (let index = 0; index < target.length; index++)
    target[index] =
      source[((Math.floor(index / width) + shift) & mask) * pattern.width + ((index + 3 * shift) & mask)];
  return image;
}

export function writeLayerFiles(): GameFile[] {
  const pattern = createNoiseImage(256, 1);
  return LAYER_NAMES.flatMap((name, index) =>
    writeGroundLayer(
      name,
      RECORD_WIDTHS.map((width) => tileImage(pattern, width, 37 * index)),
    ),
  );
}

/** @param coverage The fraction of the ground on which each of a tile's layers has weight. At 1, all blend at every texel. */
export function writeSplatFiles(cells: readonly CellId[], coverage: number): GameFile[] {
  const cutoff = Math.cos(Math.PI * coverage) - (coverage === 1 ? 0.5 : 0);
  const bytes = writeSplat({
    layers: LAYER_NAMES,
    modulate: createNoiseImage(1024, 2),
    getTile(column, row) {
      const firstLayer = Math.floor(LAYER_NAMES.length * hashIntegers(column, row));
      const layerIndices = Array.from(
        { length: LAYERS_PER_TILE },
        (_, slot) => (firstLayer + slot) % LAYER_NAMES.length,
      );
      return {
        layerIndices,
        size: 32,
        getWeights(x, y) {
          const weights = layerIndices.map((layer) => {
            const phase =
              (x + 31 * column) * 0.3 * Math.cos(layer) + (y + 31 * row) * 0.3 * Math.sin(layer) + layer;
            return Math.max(Math.cos(phase) - cutoff, 0);
          });
          const total = weights.reduce((sum, weight) => sum + weight) || 1;
          return weights.map((weight) => weight / total);
        },
      };
    },
  });
  return cells.map((cell) => ({ path: getSplatPath(cell, 'summer'), bytes }));
}
