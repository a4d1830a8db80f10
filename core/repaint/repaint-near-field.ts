/** Repaints the modulate map of each of a cell's splat files. Like a swatch, it is built and cached in tiles. */
import { pasteRaster, type Raster } from '../codecs/raster.ts';
import { sha256 } from '../codecs/sha256.ts';
import type { Slot } from '../codecs/slot.ts';
import type { TargetReport } from '../documents/build-file.ts';
import type { Tier } from '../world/mip-chain.ts';
import { replaceModulateMap } from '../world/near-field-reader.ts';
import { getStandardUvTransform } from '../world/uv-transform.ts';
import { REGION_LOD, SEASONS, type Season, type World } from '../world/world.ts';
import type { BuildTarget } from './build-target.ts';
import { compositeLayers } from './composite.ts';
import { type Grid, getGrid } from './edit.ts';
import type { SlotFit } from './fit-maps.ts';
import { findChangedBc1Blocks, fitModulateMap } from './fit-modulate.ts';
import { readGround } from './ground-colour.ts';
import { openMeanWindow } from './mean-window.ts';
import type { HashedSplat, NearInputs } from './near-inputs.ts';
import { cropPaintStack, type PaintLayer, type PaintStack, serialisePaintStack } from './paint-stack.ts';
import { findPairedSubmap } from './repaint-albedo.ts';
import type { RepaintTargetOptions } from './repaint-target.ts';
import { bindRules } from './rule-layers.ts';
import {
  addNearErrors,
  compositeModulateTile,
  encodeModulateTile,
  type ModulateTile,
  measureNearError,
  type NearError,
} from './solve-modulate.ts';
import { cropBlocks, getRectBounds, hashBlocks, type Rect } from './texel-rect.ts';
import type { TextureSet } from './texture-set.ts';

export interface NearFieldOptions extends Omit<RepaintTargetOptions, 'repaintOwner'> {
  readonly inputs: NearInputs;
}

export interface RepaintedSplat {
  readonly path: string;
  /** The whole file. Unset if it stays as shipped. */
  readonly bytes: Uint8Array | undefined;
  readonly report: Pick<TargetReport, 'changedBlocks' | 'nearError' | 'sharedWith' | 'slots' | 'notices'>;
}

/** One splat file, and the albedo layers of the seasons that use it. */
interface SplatPaint {
  readonly target: BuildTarget;
  readonly file: HashedSplat;
  /** The season in which the adjacent cells' splats are read. */
  readonly season: Season;
  readonly stack: PaintStack;
  /** The shipped mainmap and submap, if a rule selects by colour. */
  readonly farTiers: readonly Tier[];
}

interface PaintedTile {
  readonly rect: Rect;
  readonly key: string;
  composite(): Promise<ModulateTile>;
}

const TILE_TEXELS = 64;
/** The far-field tier that has the modulate map's grid. */
const MODULATE_TIER = 4;

/** The bands are in the far-field maps only, so debanding would add them to the near ground. */
function isNearLayer({ map, rule, isFarOnly }: PaintLayer): boolean {
  return map === 'albedo' && !isFarOnly && !rule?.apply.deband;
}

/** Returns whether `target` may change a splat file. Reads no file. */
export function hasNearPaint({ lod, stack }: BuildTarget): boolean {
  return lod !== REGION_LOD && stack.some(isNearLayer);
}

/** Returns the game path of each splat file that `target` may change. */
export async function listSplatPaths(world: World, target: BuildTarget): Promise<string[]> {
  const reader = hasNearPaint(target) ? world.getNearField() : undefined;
  const refs = await Array.fromAsync(SEASONS, (season) => reader?.findSplatFile(target.id, season));
  return [...new Set(refs.flatMap((ref) => ref?.path ?? []))];
}

export async function repaintNearField(
  target: BuildTarget,
  textureSets: readonly TextureSet[],
  options: NearFieldOptions,
): Promise<RepaintedSplat[]> {
  const { world, cache, inputs } = options;
  const nearLayers = target.stack.filter(isNearLayer);
  const refs = await Array.fromAsync(SEASONS, (season) => inputs.reader.findSplatFile(target.id, season));
  const results: RepaintedSplat[] = [];
  for (const fileSeasons of Map.groupBy(SEASONS, (_, index) => refs[index]?.path).values()) {
    // The near ground takes the paint of every season that shares its far-field maps, or it would differ from them.
    const sets = textureSets.filter(({ seasons }) => seasons.some((season) => fileSeasons.includes(season)));
    const seasons = sets.flatMap((textureSet) => textureSet.seasons);
    const layers = nearLayers.filter(({ season }) => season === 'all' || seasons.includes(season));
    if (layers.length === 0) continue;
    const season = fileSeasons.find((name) => name === 'summer') ?? fileSeasons[0];
    const files = await Array.fromAsync(fileSeasons, (name) => inputs.readSplat(target.id, name));
    const file = files[0];
    if (!file) continue;
    const stack = await bindRules(
      target.stack.filter(({ map }) => map === 'albedo'),
      { ...target, seasons },
      cache.getRuleInputs(world),
    );
    const farTiers = layers.some(({ rule }) => rule?.where?.colour)
      ? await readFarTiers(sets[0], options)
      : [];
    const sharedWith = fileSeasons.filter((name) =>
      layers.some((layer) => ![name, 'all'].includes(layer.season)),
    );
    results.push(await repaintSplat({ target, file, season, stack, farTiers }, sharedWith, options));
  }
  return results;
}

async function readFarTiers({ refs }: TextureSet, { readTiers }: NearFieldOptions): Promise<Tier[]> {
  const [mainmaps, submaps] = await Promise.all([refs.mainmap, refs.submap].map(readTiers));
  const mainmap = mainmaps.findLast(({ tier }) => tier <= MODULATE_TIER) ?? mainmaps[0];
  return mainmap && submaps.length > 0 ? [mainmap, findPairedSubmap(mainmap, submaps)] : [];
}

async function repaintSplat(
  paint: SplatPaint,
  sharedWith: Season[],
  options: NearFieldOptions,
): Promise<RepaintedSplat> {
  const { cache, fit, signal } = options;
  const { file } = paint;
  const { path, slot } = file.ref;
  const shipped = file.splat.modulateMap;
  const painted = { ...shipped, data: new Uint8Array(shipped.data) };
  const tiles = await Array.fromAsync(listModulateTiles(paint, options));
  const fullQualityErrors = await Array.fromAsync(tiles, async ({ rect, key, composite }) => {
    signal?.throwIfAborted();
    const solveTile = async (): Promise<{ blocks: Raster; error: NearError }> => {
      const tile = await composite();
      const blocks = encodeModulateTile(tile, rect, shipped.width);
      cache.encodedBlockCount += (rect.width * rect.height) / 16;
      return { blocks, error: measureNearError(tile, blocks) };
    };
    const { blocks, error } = await cache.memoise(key, solveTile, (result) => result.blocks.data.length);
    pasteRaster(blocks, painted, rect.x, rect.y);
    return error;
  });

  const isChanged = findChangedBc1Blocks(shipped, painted).length > 0;
  const fitted = slot && isChanged ? await fitCached(file, painted, slot, options) : undefined;
  // The far field's paint is still worth installing.
  const isOmitted = fit && fitted?.slotFit.fits === false;
  const map = isOmitted ? shipped : (fitted?.map ?? painted);
  const errors =
    map === painted
      ? fullQualityErrors
      : await Array.fromAsync(tiles, ({ rect, key, composite }) => {
          signal?.throwIfAborted();
          const blocks = cropBlocks(map, rect);
          // Two BC1 blocks are as long as one of the blocks that `hashBlocks` takes.
          const hash = hashBlocks({ ...blocks, width: blocks.width / 2 });
          return cache.memoise(`${key} error ${hash}`, async () =>
            measureNearError(await composite(), blocks),
          );
        });
  const changedBlocks = findChangedBc1Blocks(shipped, map).length;
  const omissionReason = `compressed size ${fitted?.slotFit.used} exceeds the slot's ${slot?.length} bytes, and no lower quality fits, so the file is left out and the paint does not show up close`;
  return {
    path,
    bytes: changedBlocks > 0 ? replaceModulateMap(file, map.data) : undefined,
    report: {
      changedBlocks,
      nearError: addNearErrors(errors),
      sharedWith: changedBlocks > 0 ? sharedWith : [],
      slots: fitted && changedBlocks > 0 ? [{ path, ...fitted.slotFit }] : [],
      notices: isOmitted ? [{ file: path, reason: omissionReason }] : [],
    },
  };
}

/** The result's `map` is unset if it equals `painted`. */
async function fitCached(
  file: HashedSplat,
  painted: Raster,
  slot: Slot,
  { cache, fit }: NearFieldOptions,
): Promise<{ map: Raster | undefined; slotFit: SlotFit }> {
  const computeFit = () => {
    const { map, slotFit } = fitModulateMap(file, painted, slot, fit);
    return { map: map === painted ? undefined : map, slotFit };
  };
  const key = JSON.stringify(['fit modulate', file.hash, slot, fit, await sha256(painted.data)]);
  return cache.memoise(key, computeFit, ({ map }) => map?.data.length ?? 0);
}

/** Generates the tiles that the near paint reaches. */
async function* listModulateTiles(paint: SplatPaint, options: NearFieldOptions): AsyncGenerator<PaintedTile> {
  const { target, file, season, stack, farTiers } = paint;
  const { modulateMap } = file.splat;
  const size = modulateMap.width;
  const grid = getGrid(getStandardUvTransform(target.id), modulateMap);
  const farHashes = farTiers.map(({ swatch }) => [swatch.isSrgb, hashBlocks(swatch)]);
  const prefix = JSON.stringify(['modulate', target.name, file.hash, farHashes]);
  const cropToRect = (layers: PaintStack, rect: Rect): PaintStack =>
    cropPaintStack(layers, getRectBounds(grid, rect, 0.5));
  for (let y = 0; y < size; y += TILE_TEXELS) {
    const rowStack = cropToRect(stack, { x: 0, y, width: size, height: TILE_TEXELS });
    for (let x = 0; rowStack.length > 0 && x < size; x += TILE_TEXELS) {
      const rect = { x, y, width: TILE_TEXELS, height: TILE_TEXELS };
      const tileStack = cropToRect(rowStack, rect);
      if (!tileStack.some(isNearLayer)) continue;
      const window = await openMeanWindow(options.inputs, target.id, season, size, rect);
      yield {
        rect,
        key: [prefix, x, y, window.key, serialisePaintStack(tileStack)].join(),
        composite: async () =>
          compositeModulateTile(cropBlocks(modulateMap, rect), await window.readMeans(), (base) =>
            compositeNearLayers({ ...paint, stack: tileStack }, grid, rect, base, options),
          ),
      };
    }
  }
}

/** A rule selects by the far field's colour, so that it selects the same ground in both fields. */
async function compositeNearLayers(
  { stack, farTiers: [mainmap, submap] }: SplatPaint,
  grid: Grid,
  rect: Rect,
  base: Float32Array,
  { cache }: NearFieldOptions,
): Promise<Float32Array> {
  const options = { isSrgb: true, cache };
  const farBase = mainmap && readGround(mainmap.swatch, submap.swatch, grid, rect).base;
  const layers = await Array.fromAsync(stack, async (layer, index) =>
    farBase && layer.rule?.where?.colour
      ? {
          ...layer,
          selectionColours: await compositeLayers(stack.slice(0, index), grid, rect, farBase, options),
        }
      : layer,
  );
  return compositeLayers(layers.filter(isNearLayer), grid, rect, base, options);
}
