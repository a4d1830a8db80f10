/** The `layer` view: each near-field texel in the legend colour of its heaviest layer. */
import { createBlankRaster, type Raster } from '../codecs/raster.ts';
import { saturate } from '../math/vectors.ts';
import type { LegendEntry } from './views.ts';
import type { WeightSpans } from './weight-spans.ts';

const GOLDEN_TURN = (3 - Math.sqrt(5)) / 2;
/** Saturation and value. They repeat every third layer, which tells apart those whose hues come close. */
const TONES = [
  [0.75, 0.95],
  [0.8, 0.65],
  [0.4, 1],
];

/** Our choice: sRGB bytes for the layer at this index of the world's sorted names, so a layer has one colour everywhere. */
function getLayerColour(layerIndex: number): Uint8Array {
  const [saturation, value] = TONES.at(layerIndex % TONES.length) as number[];
  return Uint8Array.from([0, 2 / 3, 1 / 3], (offset) => {
    const turn = (layerIndex * GOLDEN_TURN + offset + 1) % 1;
    return Math.round(255 * value * (1 - saturation * (1 - saturate(Math.abs(6 * turn - 3) - 1))));
  });
}

/** @param worldLayerNames All of the world's layers, sorted. */
export function getLayerLegend(names: Iterable<string>, worldLayerNames: readonly string[]): LegendEntry[] {
  return [...new Set(names)]
    .sort()
    .map((label) => ({ label, colour: `#${getLayerColour(worldLayerNames.indexOf(label)).toHex()}` }));
}

/**
 * Draws a square region, north row first, and returns the slots that it shows.
 *
 * @param worldLayerIndices By slot, the layer's index among the world's sorted names.
 */
export function drawHeaviestLayers(
  size: number,
  spans: WeightSpans,
  worldLayerIndices: readonly number[],
): { image: Raster; visibleSlots: number[] } {
  const colours = Int32Array.from(worldLayerIndices, (layerIndex) => {
    const [red, green, blue] = getLayerColour(layerIndex);
    return red | (green << 8) | (blue << 16) | (0xff << 24);
  });
  const image = createBlankRaster('rgba8', size, size);
  const texels = new Int32Array(image.data.buffer);
  const isVisible = new Uint8Array(colours.length);
  const { slots, weights, steps } = spans;
  for (let row = 0; row < size; row++) {
    for (let start = 0, end = 0; start < size; start = end) {
      end = spans.seek(start, row);
      for (let column = start; column < end; column++) {
        let [heaviestSlot, maxWeight] = [0, -1];
        for (let entry = 0; entry < spans.count; entry++) {
          const weight = weights[entry] + steps[entry] * (column - start);
          if (weight <= maxWeight) continue;
          heaviestSlot = slots[entry];
          maxWeight = weight;
        }
        texels[(size - 1 - row) * size + column] = colours[heaviestSlot];
        isVisible[heaviestSlot] = 1;
      }
    }
  }
  return { image, visibleSlots: spans.activeSlots.filter((slot) => isVisible[slot]) };
}
