/** Measures a repaint's errors on the decoded swatches, tile by tile. */

import { decodeBc7Block } from '../codecs/bc7.ts';
import type { Raster } from '../codecs/raster.ts';
import type { TargetReport } from '../documents/build-file.ts';
import { encodeSrgbByte } from '../image/srgb.ts';
import { createDataView } from '../io/byte-reader.ts';
import type { Tier } from '../world/mip-chain.ts';
import { sumNormalErrorDegrees } from './block-rules.ts';
import { COLOUR_STRIDE, COVERAGE } from './colour-layout.ts';
import { compositeLayers, compositeOpaqueTop } from './composite.ts';
import { readGround } from './ground-colour.ts';
import { listPaintedTiles, type MapTile, type PaintContext } from './map-tiles.ts';
import { findPairedSubmap } from './repaint-albedo.ts';
import type { MapTiers } from './repaint-maps.ts';
import { createSharedPredicate, cropBlocks } from './texel-rect.ts';

export type ColourError = TargetReport['colourErrors'][number];
export type ErrorSum = TargetReport['normalError'];

/** Iterates over the byte offsets of the blocks that differ. */
export function* findChangedBlocks({ data: before }: Raster, { data: after }: Raster): Generator<number> {
  const [beforeView, afterView] = [createDataView(before), createDataView(after)];
  // The scan is a plain function, since a loop in a generator is several times slower.
  const findNextChange = (start: number): number => {
    let offset = start;
    while (offset < before.length && beforeView.getInt32(offset, true) === afterView.getInt32(offset, true))
      offset += 4;
    return offset & ~15;
  };
  if (before === after) return;
  for (let offset = findNextChange(0); offset < before.length; offset = findNextChange(offset + 16))
    yield offset;
}

export function addErrorSums(sums: readonly ErrorSum[]): ErrorSum {
  return sums.reduce((a, b) => ({ sum: a.sum + b.sum, count: a.count + b.count }), { sum: 0, count: 0 });
}

/** Returns one sum for each tier, over the samples with that tier's highest coverage. */
export function mergeColourErrors(errors: readonly ColourError[]): ColourError[] {
  return [...Map.groupBy(errors, ({ tier }) => tier)].map(([tier, tierErrors]) => {
    const coverage = tierErrors.reduce((max, error) => Math.max(max, error.coverage), 0);
    return { tier, coverage, ...addErrorSums(tierErrors.filter((error) => error.coverage === coverage)) };
  });
}

/** Returns the normal error in degrees, summed over the texels of a mainmap's changed blocks. */
export async function measureNormalError(
  before: Tier,
  after: Tier,
  context: PaintContext,
): Promise<ErrorSum> {
  const texels = [new Int32Array(16), new Int32Array(16)];
  const [texelsBefore, texelsAfter] = texels.map(({ buffer }) => new Uint8Array(buffer));
  const measureTile = ({ rect }: MapTile): ErrorSum => {
    const blocks = [cropBlocks(before.swatch, rect), cropBlocks(after.swatch, rect)];
    const total = { sum: 0, count: 0 };
    for (const offset of findChangedBlocks(blocks[0], blocks[1])) {
      decodeBc7Block(blocks[0].data, offset, texels[0]);
      decodeBc7Block(blocks[1].data, offset, texels[1]);
      total.sum += sumNormalErrorDegrees(texelsBefore, texelsAfter);
      total.count += 16;
    }
    return total;
  };
  return addErrorSums(
    await Array.fromAsync(listPaintedTiles('normal error', [before, after], context), (tile) =>
      context.cache.memoise(tile.key, () => measureTile(tile)),
    ),
  );
}

/** Returns each tier's difference from the context's albedo paint, in 255ths of sRGB, within the map's borders. */
export async function measureColourErrors(
  before: MapTiers,
  after: MapTiers,
  context: PaintContext,
): Promise<ColourError[]> {
  const errors: ColourError[] = [];
  for (const [index, mainmap] of after.submap.length > 0 ? after.mainmap.entries() : []) {
    const inputs = [before, after].flatMap((maps) => [
      maps.mainmap[index],
      findPairedSubmap(mainmap, maps.submap),
    ]);
    for (const tile of listPaintedTiles('colour error', inputs, context))
      errors.push({
        tier: mainmap.tier,
        ...(await context.cache.memoise(tile.key, () => measureTileColour(inputs, tile, context))),
      });
  }
  return mergeColourErrors(errors);
}

async function measureTileColour(
  [oldMainmap, oldSubmap, newMainmap, newSubmap]: readonly Tier[],
  { grid, rect, stack }: MapTile,
  { cache }: PaintContext,
): Promise<Omit<ColourError, 'tier'>> {
  const readBase = (): Float32Array => readGround(oldMainmap.swatch, oldSubmap.swatch, grid, rect).base;
  const expected =
    (await compositeOpaqueTop(stack, grid, rect, cache)) ??
    (await compositeLayers(stack, grid, rect, readBase(), { isSrgb: true, cache }));
  const actual = readGround(newMainmap.swatch, newSubmap.swatch, grid, rect).base;
  const isShared = createSharedPredicate(grid);
  let total = { coverage: 0, sum: 0, count: 0 };
  for (let row = 0, offset = 0; row < rect.height; row++) {
    for (let column = 0; column < rect.width; column++, offset += COLOUR_STRIDE) {
      const coverage = Math.min(Math.ceil(255 * expected[offset + COVERAGE] - 1e-4), 255);
      if (coverage === 0 || coverage < total.coverage || isShared(rect.x + column) || isShared(rect.y + row))
        continue;
      if (coverage > total.coverage) total = { coverage, sum: 0, count: 0 };
      for (let index = offset; index < offset + 3; index++)
        total.sum += Math.abs(encodeSrgbByte(actual[index]) - encodeSrgbByte(expected[index]));
      total.count += 3;
    }
  }
  return total;
}
