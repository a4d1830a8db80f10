import { MAP_OVERHANG_METRES } from '../world/uv-transform.ts';
import type { Edit, Grid } from './edit.ts';

/** For each destination texel along one axis, the range of source texels that it samples, and their weights. */
export interface FilterTaps {
  readonly first: Int32Array;
  readonly counts: Int32Array;
  readonly weights: Float32Array;
  /** The stride of `weights`. */
  readonly maxTapCount: number;
}

/**
 * Returns box filter taps. Sampling clamps at a map's border, so a coarse border texel is centred on the cell's edge,
 * as is the matching texel of the adjacent cell. Both then get the same paint, which prevents a seam.
 */
export function computeFilterTaps(
  grid: Grid,
  edit: Grid & Pick<Edit, 'exportBounds'>,
  axis: 0 | 1,
  start: number,
  count: number,
): FilterTaps {
  const sign = axis === 0 ? 1 : -1;
  const [size, editSize] = axis === 0 ? [grid.width, edit.width] : [grid.height, edit.height];
  const texelMetres = grid.texelMetres[axis];
  const toEditTexels = (metres: number): number =>
    (metres + sign * (grid.origin[axis] - edit.origin[axis])) / edit.texelMetres[axis];
  const exportRange =
    edit.exportBounds &&
    [edit.exportBounds[axis], edit.exportBounds[axis + 2]]
      .map((metres) => sign * (metres - grid.origin[axis]))
      .sort((a, b) => a - b);
  const maxTapCount = Math.ceil(texelMetres / edit.texelMetres[axis]) + 1;
  const taps = {
    first: new Int32Array(count),
    counts: new Int32Array(count),
    weights: new Float32Array(count * maxTapCount),
    maxTapCount,
  };
  for (let index = 0; index < count; index++) {
    let from = (start + index) * texelMetres;
    let to = (start + index + 1) * texelMetres;
    if (texelMetres > 2 * MAP_OVERHANG_METRES && (start + index === 0 || start + index === size - 1)) {
      const edge = start + index === 0 ? MAP_OVERHANG_METRES : size * texelMetres - MAP_OVERHANG_METRES;
      [from, to] = [edge - texelMetres / 2, edge + texelMetres / 2];
      if (exportRange && exportRange[0] < edge && edge < exportRange[1])
        [from, to] = [Math.max(from, exportRange[0]), Math.min(to, exportRange[1])];
    }
    const low = toEditTexels(from);
    const high = toEditTexels(to);
    const first = Math.max(Math.floor(low + 1e-4), 0);
    taps.first[index] = first;
    taps.counts[index] = Math.max(Math.min(Math.ceil(high - 1e-4), editSize) - first, 0);
    for (let tap = 0; tap < taps.counts[index]; tap++)
      taps.weights[index * maxTapCount + tap] =
        (Math.min(high, first + tap + 1) - Math.max(low, first + tap)) / (high - low);
  }
  return taps;
}
