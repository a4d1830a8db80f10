/** Images of the ground's shape, on an export's grid, to select by in an image editor. */
import type { Guide } from '../documents/paintable-maps.ts';
import { getGeometryBounds } from '../math/geometry.ts';
import { CELL_METRES, type CellId, getCellCorner } from '../world/cells.ts';
import { type GroundFields, rasteriseGroundFields } from '../world/ground-fields.ts';
import { SURFACE_KINDS } from '../world/surface.ts';
import { mergeCellSurfaces, type Season, type World } from '../world/world.ts';
import type { Grid } from './edit.ts';
import { getCellRect } from './export-image.ts';

export interface GuideImage {
  readonly width: number;
  readonly height: number;
  /** Big-endian 16-bit grey for `height`, 8-bit grey for `slope`, and RGBA8 for `surface`. Black where there is no ground. */
  readonly data: Uint8Array;
  /** The values of black and of white: metres for `height`, and degrees for `slope`. */
  readonly range?: readonly [number, number] | undefined;
}

export interface GuideArea {
  readonly cells: readonly CellId[];
  readonly season: Season;
  readonly grid: Grid;
  readonly signal?: AbortSignal | undefined;
}

/** Our choice: each kind is one channel, so that a channel can be loaded as a selection. */
export const SURFACE_COLOURS = { ground: [0, 255, 0], road: [255, 0, 0], underwater: [0, 0, 255] } as const;
const BYTES_PER_PIXEL: Record<Guide, number> = { height: 2, slope: 1, surface: 4 };

/** Holds one cell's mesh at a time. */
export async function bakeGuide(world: World, guide: Guide, area: GuideArea): Promise<GuideImage> {
  const { cells, season, grid, signal } = area;
  const range =
    guide === 'height'
      ? await measureHeightRange(world, area)
      : guide === 'slope'
        ? ([0, 90] as const)
        : undefined;
  const data = new Uint8Array(BYTES_PER_PIXEL[guide] * grid.width * grid.height);
  const writePixel = createPixelWriter(guide, data, range);
  for (const id of cells) {
    const [left, top, right, bottom] = getCellRect(grid, id);
    const [west, south] = getCellCorner(id);
    const step = [grid.texelMetres[0], -grid.texelMetres[1]] as const;
    const first = [grid.origin[0] - west + step[0] / 2, grid.origin[1] - south + step[1] / 2];
    // A pixel in the overhang has no mesh under it, and repeats the nearest pixel that has.
    const [columns, rows] = [0, 1].map((axis) => {
      const edges = [0, CELL_METRES].map((metres) => (metres - first[axis]) / step[axis]);
      const [low, high] = [Math.ceil(Math.min(...edges) - 1e-3), Math.floor(Math.max(...edges) + 1e-3)];
      return {
        low,
        count: high - low + 1,
        getIndex: (pixel: number) => Math.min(Math.max(pixel, low), high) - low,
      };
    });
    const fields = rasteriseGroundFields(await world.readCell(id, season, { signal }), {
      first: [first[0] + columns.low * step[0], first[1] + rows.low * step[1]],
      step,
      columns: columns.count,
      rows: rows.count,
    });
    for (let y = top; y < bottom; y++)
      for (let x = left; x < right; x++)
        writePixel(y * grid.width + x, fields, rows.getIndex(y) * columns.count + columns.getIndex(x));
  }
  return { width: grid.width, height: grid.height, data, range };
}

/** Returns whole metres. */
async function measureHeightRange(
  world: World,
  { cells, season, signal }: GuideArea,
): Promise<[number, number]> {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const id of cells) {
    const { min, max } = getGeometryBounds([
      mergeCellSurfaces(await world.readCell(id, season, { signal }), 'ground'),
    ]);
    [low, high] = [Math.min(low, min[1]), Math.max(high, max[1])];
  }
  return low > high ? [0, 1] : [Math.floor(low), Math.max(Math.ceil(high), Math.floor(low) + 1)];
}

function createPixelWriter(
  guide: Guide,
  data: Uint8Array,
  [low, high]: GuideImage['range'] = [0, 1],
): (pixel: number, fields: GroundFields, point: number) => void {
  if (guide === 'slope')
    return (pixel, { slopeDegrees }, point) => {
      data[pixel] = (255 * slopeDegrees[point]) / high + 0.5;
    };
  const view = new DataView(data.buffer);
  if (guide === 'height')
    return (pixel, { heights }, point) =>
      view.setUint16(
        2 * pixel,
        Math.min(Math.max((0xffff * (heights[point] - low)) / (high - low) + 0.5, 0), 0xffff),
      );
  const colours = SURFACE_KINDS.map((kind) => SURFACE_COLOURS[kind]).map(
    ([r, g, b]) => (r << 24) | (g << 16) | (b << 8) | 0xff,
  );
  return (pixel, { heights, surfaces }, point) =>
    view.setUint32(
      4 * pixel,
      Number.isNaN(heights[point]) && surfaces[point] === 0 ? 0xff : colours[surfaces[point]],
    );
}

/** Returns the guide as opaque RGBA8. A height keeps its high byte. */
export function expandGuide({ width, height, data }: GuideImage): Uint8Array {
  const bytesPerPixel = data.length / (width * height);
  if (bytesPerPixel === 4) return data;
  const pixels = new Uint32Array(width * height).map(
    (_, pixel) => 0x01_01_01 * data[bytesPerPixel * pixel] + 0xff00_0000,
  );
  return new Uint8Array(pixels.buffer);
}
