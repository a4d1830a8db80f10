/** Makes a near-field vtex from an image. */
import { createBlankRaster, type Raster } from '../../core/codecs/raster.ts';
import { validateSchema } from '../../core/documents/document.ts';
import { placementSchema } from '../../core/documents/store-file.ts';
import { halveRaster } from '../../core/image/filtering.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../../core/image/srgb.ts';
import { pack } from '../../core/io/byte-writer.ts';
import { InputError, type ProblemLog } from '../../core/io/errors.ts';
import { COARSEST_LEVEL, getTilesPerAxis, LEVEL_COUNT } from '../../core/streaming/clipmap/tiles.ts';
import { TILE_TEXELS } from '../../core/vtex/tile.ts';
import { openImageStrips } from '../../loaders/io/node/image-strips.ts';
import type { TileJob } from '../../loaders/vtex/node/encode-tiles.ts';
import type { ProgressOptions } from '../../loaders/vtex/node/tile-worker-pool.ts';
import type { PackRequest } from '../protocol/requests.ts';
import { type WrittenStore, writeStore } from './store-writer.ts';

/** The width of a part, in tiles. */
const PART_COLUMNS = 16;
/** A strip is one row of tiles. Each level holds at most one strip in memory. */
const STRIP_ROWS = TILE_TEXELS;
const SRGB = { isSrgb: true };

/** The image is level 0, texel for texel, with its top left corner at the origin. */
export async function packVtex(
  { image, out, ...placement }: PackRequest,
  log: ProblemLog,
  progress: ProgressOptions,
): Promise<WrittenStore> {
  const { origin, texelMetres } = validateSchema(placementSchema.pick({ origin: true, texelMetres: true }), {
    origin: placement.origin,
    texelMetres: placement.texelMetres,
  });
  const { width, height, strips } = await openImageStrips(image, STRIP_ROWS, log);
  const maxSizeTexels = getTilesPerAxis(0) * TILE_TEXELS;
  if (Math.max(width, height) > maxSizeTexels)
    throw new InputError(
      `image size ${width} x ${height} exceeds the vtex size of ${maxSizeTexels} texels`,
      image,
    );

  let hasTransparency = false;
  async function* readParts(): AsyncGenerator<TileJob> {
    const pyramid = new StripPyramid(height);
    for await (const strip of strips) {
      if (premultiplyAlpha(strip)) hasTransparency = true;
      yield* pyramid.addStrip(strip);
    }
  }
  let tileCount = 0;
  for (let level = 0; level < LEVEL_COUNT; level++)
    tileCount += Math.ceil(width / (TILE_TEXELS << level)) * Math.ceil(height / (TILE_TEXELS << level));
  return writeStore(
    out,
    {
      command: 'pack',
      parts: readParts(),
      tileCount,
      getDescription: () => ({
        origin,
        texelMetres,
        layout: 'colour',
        bounds: [0, 0, width, height],
        alpha: hasTransparency ? 'premultiplied' : undefined,
      }),
    },
    progress,
  );
}

/** Multiplies sRGB colour by alpha in linear light, in place. Returns whether any alpha is below 255. */
function premultiplyAlpha({ data }: Raster): boolean {
  let hasTransparency = false;
  for (let offset = 0; offset < data.length; offset += 4) {
    if (data[offset + 3] === 255) continue;
    hasTransparency = true;
    const alpha = data[offset + 3] / 255;
    for (let channelOffset = offset; channelOffset < offset + 3; channelOffset++)
      data[channelOffset] = encodeSrgbByte(alpha * LINEAR_BY_SRGB_BYTE[data[channelOffset]]);
  }
  return hasTransparency;
}

/** Builds every level from the strips of level 0, which arrive from top to bottom. */
class StripPyramid {
  readonly #imageHeight: number;
  /** By level: the index of the next tile row, and the upper half of its strip if that has been filtered. */
  readonly #levels = Array.from(
    { length: LEVEL_COUNT },
    (): { tileRow: number; upperHalf?: Raster | undefined } => ({ tileRow: 0 }),
  );

  constructor(imageHeight: number) {
    this.#imageHeight = imageHeight;
  }

  /** Yields the parts of `strip`, and of each coarser strip that it completes. */
  *addStrip(strip: Raster, level = 0): Generator<TileJob> {
    const tileRow = this.#levels[level].tileRow++;
    yield* splitIntoParts(strip, level, tileRow);
    if (level === COARSEST_LEVEL) return;
    // An odd dimension is padded to even first, so that every level keeps the image's scale.
    const { width, height } = strip;
    const half = halveRaster(
      (width | height) & 1 ? cropClamped(strip, 0, width + (width & 1), height + (height & 1)) : strip,
      SRGB,
    );
    const parent = this.#levels[level + 1];
    const { upperHalf } = parent;
    const isLastStrip = (tileRow + 1) * (STRIP_ROWS << level) >= this.#imageHeight;
    parent.upperHalf = upperHalf ? undefined : half;
    if (upperHalf)
      yield* this.addStrip(
        { ...half, height: upperHalf.height + half.height, data: pack(upperHalf.data, half.data) },
        level + 1,
      );
    else if (isLastStrip) yield* this.addStrip(half, level + 1);
  }
}

function* splitIntoParts(strip: Raster, level: number, tileRow: number): Generator<TileJob> {
  const columnCount = Math.ceil(strip.width / TILE_TEXELS);
  for (let x0 = 0; x0 < columnCount; x0 += PART_COLUMNS) {
    const partColumns = Math.min(PART_COLUMNS, columnCount - x0);
    const [left, width] = [x0 * TILE_TEXELS, partColumns * TILE_TEXELS];
    const swatch = { ...cropClamped(strip, left, width, STRIP_ROWS), ...SRGB };
    yield {
      level,
      window: { x0, y0: tileRow, x1: x0 + partColumns - 1, y1: tileRow },
      sources: [
        { layer: 0, swatch, encoding: SRGB, texels: [left, tileRow * STRIP_ROWS, width, STRIP_ROWS] },
      ],
    };
  }
}

/** Crops with clamp-to-edge on the right and bottom, so that filtering blends in no other colour. */
function cropClamped({ width, height, data }: Raster, left: number, columns: number, rows: number): Raster {
  const crop = createBlankRaster('rgba8', columns, rows);
  const words = new Uint32Array(crop.data.buffer);
  const copiedColumns = Math.min(columns, width - left);
  for (let row = 0; row < rows; row++) {
    const sourceOffset = 4 * (Math.min(row, height - 1) * width + left);
    crop.data.set(data.subarray(sourceOffset, sourceOffset + 4 * copiedColumns), 4 * row * columns);
    words.fill(words[row * columns + copiedColumns - 1], row * columns + copiedColumns, (row + 1) * columns);
  }
  return crop;
}
