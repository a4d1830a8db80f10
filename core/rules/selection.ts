/** Where a rule applies, by everything except colour. It depends only on world position, so cells agree at their edges. */
import { decodeWeightTile } from '../codecs/splat-weights.ts';
import type { RuleConditions } from '../documents/rule-file.ts';
import { saturate } from '../math/vectors.ts';
import { SPLAT_TILES_PER_AXIS, type Splat } from '../shading/splat.ts';
import type { GroundFields } from '../world/ground-fields.ts';
import { SURFACE_KINDS } from '../world/surface.ts';
import type { Plane } from './cell-planes.ts';

/** Our choices: the width of the transition at each end of a range, at a `feather` of 1. */
const FEATHER_WIDTHS = { heightMetres: 100, slopeDegrees: 45 };

/** Rises from 0 to 1 over `width`, centred on a `distance` of 0. NaN gives 0. */
export function getFeatheredWeight(distance: number, width: number): number {
  if (!(distance > -width / 2 && distance < width / 2)) return distance >= 0 ? 1 : 0;
  const t = saturate(distance / width + 0.5);
  return t * t * (3 - 2 * t);
}

export function needsGroundFields({ heightMetres, slopeDegrees, surface }: RuleConditions): boolean {
  return Boolean(heightMetres ?? slopeDegrees ?? surface);
}

/** Multiplies the plane by the conditions on height, slope and surface. */
export function selectByFields({ values }: Plane, fields: GroundFields, where: RuleConditions): void {
  const { heightMetres, slopeDegrees, surface, feather = 0 } = where;
  const selectRange = (
    samples: Float32Array,
    min: number | null,
    max: number | null,
    width: number,
  ): void => {
    const [low, high] = [min ?? -Number.MAX_VALUE, max ?? Number.MAX_VALUE];
    for (let point = 0; point < values.length; point++)
      values[point] =
        values[point] * getFeatheredWeight(Math.min(samples[point] - low, high - samples[point]), width) +
        0.5;
  };
  if (heightMetres) selectRange(fields.heights, ...heightMetres, feather * FEATHER_WIDTHS.heightMetres);
  if (slopeDegrees) {
    // No slope lies beyond 0 or 90 degrees, so a range that ends there is not feathered there.
    const [min, max] = slopeDegrees;
    selectRange(
      fields.slopeDegrees,
      min || null,
      max === 90 ? null : max,
      feather * FEATHER_WIDTHS.slopeDegrees,
    );
  }
  if (surface) {
    const isSelected = SURFACE_KINDS.map((kind) => surface.includes(kind));
    for (let point = 0; point < values.length; point++)
      if (!isSelected[fields.surfaces[point]]) values[point] = 0;
  }
}

/**
 * Returns whether `name` matches `pattern`, in any letter case. `*` is any text and `?` any one character. A pattern
 * with neither matches anywhere in the name.
 */
export function matchesLayerPattern(name: string, pattern: string): boolean {
  const text = name.toLowerCase();
  const glob = (/[*?]/.test(pattern) ? pattern : `*${pattern}*`).toLowerCase();
  // `isMatched[n]` says whether the glob so far matches the first `n` characters. A regular expression could backtrack.
  let isMatched = Array.from({ length: text.length + 1 }, (_, length) => length === 0);
  for (const character of glob) {
    const previous = isMatched;
    const shortest = previous.indexOf(true);
    isMatched = previous.map((_, length) =>
      character === '*'
        ? shortest >= 0 && length >= shortest
        : length > 0 && previous[length - 1] && (character === '?' || character === text[length - 1]),
    );
  }
  return isMatched[text.length];
}

/** Multiplies the plane by whether the layers that match hold over half of the weight. A cell with no splat has no layer. */
export function selectByLayer(
  { size, values }: Plane,
  splat: Splat | undefined,
  patterns: readonly string[],
  feather: number,
): void {
  const isSelected = splat?.layers.map(({ name }) =>
    patterns.some((pattern) => matchesLayerPattern(name, pattern)),
  );
  if (!splat || !isSelected?.includes(true)) return void values.fill(0);
  const stepsPerTile = (size - 1) / SPLAT_TILES_PER_AXIS;
  for (const [tileIndex, tileOffset] of splat.tileOffsets.entries()) {
    const tile = decodeWeightTile(splat.tileData, tileOffset);
    const slotCount = tile.layerIndices.length;
    const fractions = new Float32Array(tile.size ** 2).map((_, texel) => {
      let [selected, total] = [0, 0];
      for (let slot = 0; slot < slotCount; slot++) {
        const weight = tile.weights[texel * slotCount + slot];
        total += weight;
        if (isSelected[tile.layerIndices[slot]]) selected += weight;
      }
      return total > 0 ? selected / total : Number(isSelected[tile.layerIndices[0]]);
    });
    const [tileX, tileZ] = [tileIndex % SPLAT_TILES_PER_AXIS, Math.floor(tileIndex / SPLAT_TILES_PER_AXIS)];
    // Adjacent tiles share their outer points, and each point belongs to the tile east and north of it.
    const [columnCount, rowCount] = [tileX, tileZ].map(
      (index) => stepsPerTile + Number(index === SPLAT_TILES_PER_AXIS - 1),
    );
    const scale = (tile.size - 1) / stepsPerTile;
    for (let row = 0; row < rowCount; row++) {
      const z = Math.min(Math.floor(row * scale), tile.size - 2);
      for (let column = 0; column < columnCount; column++) {
        const x = Math.min(Math.floor(column * scale), tile.size - 2);
        const texel = z * tile.size + x;
        const dx = column * scale - x;
        const south = fractions[texel] + (fractions[texel + 1] - fractions[texel]) * dx;
        const north =
          fractions[texel + tile.size] +
          (fractions[texel + tile.size + 1] - fractions[texel + tile.size]) * dx;
        const fraction = south + (north - south) * (row * scale - z);
        const point = (size - 1 - tileZ * stepsPerTile - row) * size + tileX * stepsPerTile + column;
        values[point] = values[point] * getFeatheredWeight(fraction - 0.5, feather) + 0.5;
      }
    }
  }
}
