/**
 * A modded world for the viewport. Where a rule or a draft reaches maps that are not built, it composites only the
 * tier that is read, instead of building every tier and season.
 */
import { LRUCache } from 'lru-cache';
import type { Swatch, SwatchOverride, SwatchRef } from '../image/swatch.ts';
import type { ProblemLog } from '../io/errors.ts';
import { BuildCache } from '../repaint/build-cache.ts';
import { type BuildTarget, listBuildTargets } from '../repaint/build-target.ts';
import type { Layer } from '../repaint/layer.ts';
import { type MapPair, type PreviewContext, previewMainmap, previewPair } from '../repaint/preview-maps.ts';
import { repaintChannels } from '../repaint/repaint-channels.ts';
import { selectMapLayers } from '../repaint/repaint-maps.ts';
import { bindRules } from '../repaint/rule-layers.ts';
import { findOtherOwner, findOwner, getUserName } from '../repaint/shared-maps.ts';
import type { TextureSet } from '../repaint/texture-set.ts';
import { RuleInputs } from '../rules/rule-inputs.ts';
import type { Tier } from '../world/mip-chain.ts';
import { decorateWorld, type MapKind, REGION_LOD, type Season, type World } from '../world/world.ts';
import type { ModSwatches } from './mod-swatches.ts';

export interface PreviewStack {
  /** Bottom first, with any draft applied. */
  readonly layers: readonly Layer[];
  /** The swatches of the saved edits. */
  readonly swatches: ModSwatches | undefined;
}

interface PreviewedTarget {
  readonly target: BuildTarget;
  /** Set if the target is as saved and has a build record. Returns whether that record is current. */
  readonly isBuilt?: (() => Promise<boolean>) | undefined;
}

/** Our choice: every tier of four cells. */
const MAX_CACHED_BYTES = 128 * 2 ** 20;
/** Our choice: the longest time for which compositing delays the worker's other calls, such as a cancellation. */
const TIME_SLICE_MILLISECONDS = 25;

/** Thrown inside a composite whose target has changed. */
const STALE = new DOMException('The preview is stale', 'AbortError');

export class ModPreview {
  readonly #shippedWorld: World;
  readonly #log: ProblemLog;
  readonly #cache = new BuildCache();
  /** A region's own mesh serves in place of its 16 cells', so that a distant view reads no cell. */
  readonly #regionInputs: RuleInputs;
  readonly #results = new LRUCache<string, Partial<MapPair>, () => Promise<Partial<MapPair>>>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ mainmap, submap }) => 1 + (mainmap?.data.length ?? 0) + (submap?.data.length ?? 0),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: compute }) => compute(),
  });
  #targetsByName: ReadonlyMap<string, PreviewedTarget> = new Map();
  #lastUpdate = Promise.resolve();
  #sliceStart = 0;

  constructor(shippedWorld: World, log: ProblemLog) {
    this.#shippedWorld = shippedWorld;
    this.#log = log;
    this.#regionInputs = new RuleInputs(decorateWorld(shippedWorld, { cells: [] }));
  }

  /** Returns a predicate for the swatch paths whose preview has changed, begun or ended. Reads wait for `stack`. */
  setStack(stack: PreviewStack | Promise<PreviewStack>): Promise<(path: string) => boolean> {
    const update = Promise.all([stack, this.#lastUpdate]).then(([resolved]) => this.#applyStack(resolved));
    this.#lastUpdate = Promise.allSettled([this.#lastUpdate, update]).then(() => {});
    return update;
  }

  async #applyStack({ layers, swatches }: PreviewStack): Promise<(path: string) => boolean> {
    const savedKeys = new Map(swatches?.targets.map(({ name, key }) => [name, key]));
    const current = new Map<string, PreviewedTarget>();
    for (const target of await listBuildTargets(this.#shippedWorld, layers)) {
      const isSaved = savedKeys.get(target.name) === target.key;
      savedKeys.delete(target.name);
      if (isSaved && !target.stack.some(({ rule }) => rule)) continue;
      const hasRecord = isSaved && swatches !== undefined && swatches.listRecords(target).length > 0;
      let isBuilt: Promise<boolean> | undefined;
      current.set(target.name, {
        target,
        isBuilt: hasRecord ? () => (isBuilt ??= swatches.isBuilt(target)) : undefined,
      });
    }
    // The draft removes all the paint from the remaining targets.
    for (const saved of swatches?.targets ?? [])
      if (savedKeys.has(saved.name)) current.set(saved.name, { target: { ...saved, key: '', stack: [] } });
    const previous = this.#targetsByName;
    this.#targetsByName = current;
    return (path) => {
      const [before, after] = [previous, current].map((targets) => this.#findTarget(path, targets));
      return before?.target.key !== after?.target.key || !before?.isBuilt !== !after?.isBuilt;
    };
  }

  isPreviewed(path: string): boolean {
    return this.#findTarget(path) !== undefined;
  }

  /** Returns whether a rule or the draft reaches the file at `path`, and no current build covers it. */
  async isUnbuilt(path: string): Promise<boolean> {
    return (await this.#findUnbuiltTarget(path)) !== undefined;
  }

  /** Returns a map of the modded world with its preview. `season` chooses among the seasons that share the map. */
  decorateRef(ref: SwatchRef, kind: MapKind, season: Season): SwatchRef {
    const findOverride = async (signal?: AbortSignal): Promise<SwatchOverride | undefined> => {
      for (;;) {
        const target = await this.#findUnbuiltTarget(ref.path);
        signal?.throwIfAborted();
        if (!target) return ref.findOverride?.(signal);
        try {
          return await this.#readOverride(target, ref.path, kind, season);
        } catch (error) {
          if (error !== STALE) throw error;
        }
      }
    };
    return {
      ...ref,
      findOverride,
      read: async (signal) => (await findOverride(signal))?.swatch ?? ref.read(signal),
    };
  }

  async #findUnbuiltTarget(path: string): Promise<BuildTarget | undefined> {
    await this.#lastUpdate;
    const previewed = this.#findTarget(path);
    return (await previewed?.isBuilt?.()) ? undefined : previewed?.target;
  }

  #findTarget(path: string, targetsByName = this.#targetsByName): PreviewedTarget | undefined {
    const owner = targetsByName.size > 0 ? findOwner(this.#shippedWorld, path) : undefined;
    return owner && targetsByName.get(getUserName(owner));
  }

  /** Never falls back to the modded world for a map that the target uses, since that would build the whole target. */
  async #readOverride(
    target: BuildTarget,
    path: string,
    kind: MapKind,
    season: Season,
  ): Promise<SwatchOverride | undefined> {
    const textureSets = (await this.#cache.readTextureSets(this.#shippedWorld, target)).filter(({ refs }) =>
      refs[kind].some((ref) => ref.path === path),
    );
    const textureSet = textureSets.find(({ seasons }) => seasons.includes(season)) ?? textureSets.at(0);
    const ref = textureSet?.refs[kind].find((candidate) => candidate.path === path);
    if (!textureSet || !ref || !(await this.#log.attempt(path, () => this.#readShipped(ref))))
      return undefined;
    const context = await this.#createContext(target, textureSet);
    const swatch =
      kind === 'gloss'
        ? await this.#readGloss(ref, context)
        : await this.#readColourMap(target, textureSet, ref, kind, context);
    return {
      version: context.stack.length > 0 ? `preview ${target.key}` : 'shipped',
      // The texels are cached, and a worker transfers those of a swatch.
      get swatch() {
        return { ...swatch, container: undefined, data: swatch.data.slice() };
      },
    };
  }

  async #createContext(target: BuildTarget, textureSet: TextureSet): Promise<PreviewContext> {
    const inputs =
      target.lod === REGION_LOD ? this.#regionInputs : this.#cache.getRuleInputs(this.#shippedWorld);
    const checkpoint = async (): Promise<void> => {
      if (performance.now() - this.#sliceStart > TIME_SLICE_MILLISECONDS) {
        await new Promise((resolve) => setTimeout(resolve));
        this.#sliceStart = performance.now();
      }
      if (this.#targetsByName.get(target.name)?.target.key !== target.key) throw STALE;
    };
    const stack = await bindRules(target.stack, textureSet, inputs);
    return { uv: textureSet.uv, stack, cache: this.#cache, checkpoint };
  }

  async #readGloss(ref: SwatchRef, context: PreviewContext): Promise<Swatch> {
    const tier = await this.#readRawEdits(ref, 'gloss', context);
    return (await repaintChannels(tier, selectMapLayers(context, 'roughness'))).swatch;
  }

  /** Returns a shipped tier with the edits of its stored channels, which are few and so are encoded as in a build. */
  async #readRawEdits(ref: SwatchRef, kind: MapKind, context: PreviewContext): Promise<Tier> {
    const { path, tier } = ref;
    return repaintChannels(
      { path, tier, swatch: await this.#readShipped(ref) },
      selectMapLayers(context, kind),
    );
  }

  #readShipped({ path, read }: SwatchRef): Promise<Swatch> {
    return this.#cache.memoise(`shipped ${path}`, read, ({ data }) => data.length);
  }

  async #readColourMap(
    target: BuildTarget,
    textureSet: TextureSet,
    ref: SwatchRef,
    kind: keyof MapPair,
    context: PreviewContext,
  ): Promise<Swatch> {
    const { refs, seasons } = textureSet;
    const albedoContext = { ...context, stack: selectMapLayers(context, 'albedo').stack };
    const findPartner = (candidates: readonly SwatchRef[]): SwatchRef | undefined =>
      candidates.findLast(({ tier }) => tier <= ref.tier) ?? candidates.at(0);
    const mainmapRef = kind === 'mainmap' ? ref : findPartner(refs.mainmap);
    const submapRef = kind === 'submap' ? ref : findPartner(refs.submap);
    const readAlone = async (): Promise<Swatch> => (await this.#readRawEdits(ref, kind, context)).swatch;
    if (!mainmapRef || !submapRef || albedoContext.stack.length === 0) return readAlone();
    const isSubmapBorrowed = findOtherOwner(this.#shippedWorld, target, refs.submap) !== undefined;

    const compute = async (): Promise<Partial<MapPair>> => {
      const [mainmap, submap] = await Promise.all([
        this.#log.attempt(mainmapRef.path, () => this.#readRawEdits(mainmapRef, 'mainmap', context)),
        this.#log.attempt(submapRef.path, () => this.#readRawEdits(submapRef, 'submap', context)),
      ]);
      if (!mainmap || !submap) return {};
      const shipped = { mainmap: mainmap.swatch, submap: submap.swatch };
      if (!isSubmapBorrowed && submapRef.tier >= mainmapRef.tier) return previewPair(shipped, albedoContext);
      const newSubmap = await this.decorateRef(submapRef, 'submap', seasons[0]).read();
      return { mainmap: await previewMainmap(shipped, newSubmap, albedoContext) };
    };
    const key = [target.key, mainmapRef.path, submapRef.path].join();
    return (await this.#results.forceFetch(key, { context: compute }))[kind] ?? readAlone();
  }
}
