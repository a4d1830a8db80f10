/**
 * Splits a map into fixed tiles, each a pure function of the paint and the blocks around it. A result is cached by
 * those inputs, so an incremental build has the same bytes as a build from nothing.
 */
import { pasteRaster, type Raster } from '../codecs/raster.ts';
import { InputError } from '../io/errors.ts';
import type { Tier } from '../world/mip-chain.ts';
import type { UvTransform } from '../world/uv-transform.ts';
import type { BuildCache } from './build-cache.ts';
import { type Grid, getGrid } from './edit.ts';
import { cropPaintStack, type PaintStack, serialisePaintStack } from './paint-stack.ts';
import { getFootprint, getRectBounds, hashBlocks, type Rect } from './texel-rect.ts';

export interface PaintContext {
  readonly uv: UvTransform;
  readonly stack: PaintStack;
  readonly cache: BuildCache;
  readonly signal?: AbortSignal | undefined;
}

export interface MapTile {
  /** The whole map's grid. */
  readonly grid: Grid;
  readonly rect: Rect;
  /** The paint that can affect the tile. */
  readonly stack: PaintStack;
  /** Equal for two tiles only if all their inputs are. */
  readonly key: string;
}

/** Our choices. Small tiles bound both the blocks that a stroke re-encodes and the paint that is filtered again. */
const TILE_METRES = 64;
const [MIN_TILE_TEXELS, MAX_TILE_TEXELS] = [16, 64];

export function getTileSize({ texelMetres, width }: Grid): number {
  const idealSize = 2 ** Math.round(Math.log2(TILE_METRES / Math.abs(texelMetres[0])));
  return Math.min(Math.max(idealSize, MIN_TILE_TEXELS), MAX_TILE_TEXELS, width);
}

function requireRepaintable({ path, swatch: { format, width, height } }: Tier): void {
  if (format !== 'bc7' || width !== height || width < 4 || (width & (width - 1)) !== 0)
    throw new InputError(
      `map is ${width}x${height} ${format}; repainting requires a square BC7 map whose size is a power of two`,
      path,
    );
}

/**
 * Generates the tiles of `inputs[0]` that the context's paint reaches.
 *
 * @param operation Names what is computed for each tile, as part of its key.
 * @param inputs Every tier that the computation reads, within the tile's footprint in the coarsest of them.
 */
export function* listPaintedTiles(
  operation: string,
  inputs: readonly Tier[],
  { uv, stack, signal }: PaintContext,
): Generator<MapTile> {
  const swatches = inputs.map(({ swatch }) => swatch);
  const size = swatches[0].width;
  const grid = getGrid(uv, swatches[0]);
  const tileSize = getTileSize(grid);
  // The footprint in a coarser input extends by up to a block. A border texel's filter adds half a texel.
  const minSize = Math.min(...swatches.map(({ width }) => width));
  const maxRatio = size / minSize;
  const marginTexels = maxRatio > 1 ? 4.5 * maxRatio : 0.5;
  const prefix = JSON.stringify([operation, uv, swatches.map(({ width, isSrgb }) => [width, isSrgb])]);
  for (let y = 0; y < size; y += tileSize) {
    const row = { x: 0, y, width: size, height: tileSize };
    const rowStack = cropPaintStack(stack, getRectBounds(grid, row, marginTexels));
    if (rowStack.length > 0) inputs.forEach(requireRepaintable);
    for (let x = 0; rowStack.length > 0 && x < size; x += tileSize) {
      signal?.throwIfAborted();
      const rect = { x, y, width: tileSize, height: tileSize };
      const tileStack = cropPaintStack(rowStack, getRectBounds(grid, rect, marginTexels));
      if (tileStack.length === 0) continue;
      const footprint = getFootprint(rect, size, minSize);
      const hashes = swatches.map((swatch) =>
        hashBlocks(swatch, getFootprint(footprint, minSize, swatch.width)),
      );
      yield {
        grid,
        rect,
        stack: tileStack,
        key: [prefix, x, y, hashes, serialisePaintStack(tileStack)].join(),
      };
    }
  }
}

/**
 * Returns `inputs[0]` with each painted tile replaced by the result of `encode`, which is `undefined` if the tile
 * does not change.
 */
export async function repaintTiles(
  operation: string,
  inputs: readonly Tier[],
  context: PaintContext,
  encode: (tile: MapTile) => Promise<Raster | undefined>,
): Promise<Tier> {
  const [tier] = inputs;
  const { cache } = context;
  let { swatch } = tier;
  for (const tile of listPaintedTiles(operation, inputs, context)) {
    const { blocks } = await cache.memoise(
      tile.key,
      async () => {
        const encoded = await encode(tile);
        cache.encodedBlockCount += (encoded?.data.length ?? 0) / 16;
        return { blocks: encoded };
      },
      (result) => result.blocks?.data.length ?? 0,
    );
    if (!blocks) continue;
    if (swatch === tier.swatch) swatch = { ...swatch, data: new Uint8Array(swatch.data) };
    pasteRaster(blocks, swatch, tile.rect.x, tile.rect.y);
  }
  return swatch === tier.swatch ? tier : { ...tier, swatch };
}
