import type { Box } from '../../math/geometry.ts';
import { REGION_LOD } from '../../world/world.ts';
import { createCoarsePatch, type Patch } from './patch.ts';
import { MAX_COARSENESS, type PlanOptions } from './plan.ts';
import {
  addCosts,
  isWithinBudget,
  type MemoryCost,
  ResourcePool,
  type ResourceReader,
  ZERO_COST,
} from './resource-pool.ts';
import { type ReadyPatch, selectVisibleSet } from './visible-set.ts';

/** Acquires a shared resource, which stays referenced until the patch is unloaded. */
export type AcquireResource = <T extends Disposable>(key: string, read: ResourceReader<T>) => Promise<T>;
export type Planner = (streamerState: Pick<PlanOptions, 'coarseness' | 'getBounds'>) => readonly Patch[];

export interface LoadedPatch {
  /** In world metres. `null` if the patch has no geometry. */
  readonly bounds: Box | null;
}

export interface PatchStreamerOptions<Loaded> {
  readonly budget: MemoryCost;
  load(patch: Patch, acquire: AcquireResource): Promise<Loaded>;
  /** Called with the new visible set. The previous set's resources stay alive until this returns. */
  onVisibleSetChanged(visibleSet: readonly Loaded[]): void;
  /** Called for each patch that fails to load. The patch is skipped, and its node keeps its current patch. */
  onFailure(patch: Patch, error: unknown): void;
}

export interface PatchStatistics {
  readonly planned: number;
  /** The number of planned patches that are queued or loading. */
  readonly pending: number;
  /** The number of steps by which the plan was coarsened to fit the budget. */
  readonly coarseness: number;
  /** Whether even the coarsest plan exceeded the budget, so that its lowest-priority patches were dropped. */
  readonly isCut: boolean;
  readonly used: MemoryCost;
}

interface Entry<Loaded> extends ReadyPatch {
  readonly abortController: AbortController;
  state: 'loading' | 'ready' | 'failed';
  isEmpty: boolean;
  loaded?: Loaded;
}

/** Our choice: high enough to hide a server's latency, and low enough to bound the memory held between read and upload. */
const MAX_CONCURRENT_LOADS = 4;
/** Shared, because creating a `DOMException` for each evicted patch is slow. */
const EVICTED = new DOMException('The patch was evicted', 'AbortError');

/**
 * Keeps a plan's patches loaded within a budget, with no knowledge of a scene or a GPU.
 *
 * Follows the finest plan that is not known to exceed the budget. Costs are recorded as patches are read, and a plan
 * is rejected only when its recorded costs already exceed the budget, so the result does not depend on timing.
 */
export class PatchStreamer<Loaded extends LoadedPatch> implements Disposable {
  readonly #options: PatchStreamerOptions<Loaded>;
  readonly #pool = new ResourcePool((cost) => this.#freeMemory(cost));
  readonly #entries = new Map<string, Entry<Loaded>>();
  /** Recorded during loading: the resource keys of each patch, and the bounds of each node. */
  readonly #resourceKeysByPatch = new Map<string, Set<string>>();
  readonly #boundsByNode = new Map<string, Box | null>();
  #planner: Planner = () => [];
  #plan = new Map<string, Patch>();
  #budgetFit = { coarseness: 0, isCut: false };
  #isPlanStale = false;
  #idle: PromiseWithResolvers<void> | undefined;

  constructor(options: PatchStreamerOptions<Loaded>) {
    this.#options = options;
  }

  get statistics(): PatchStatistics {
    const pending = [...this.#plan.keys()].filter(
      (key) => (this.#entries.get(key)?.state ?? 'loading') === 'loading',
    );
    return { planned: this.#plan.size, pending: pending.length, ...this.#budgetFit, used: this.#pool.used };
  }

  /** Replans with `planner`. If it is omitted, replans only if new bounds were recorded since the last call. */
  update(planner?: Planner): void {
    if (!planner && !this.#isPlanStale) return;
    this.#planner = planner ?? this.#planner;
    this.#replan();
    this.#dispatchLoads();
  }

  /** Resolves when nothing is left to load. */
  async whenIdle(): Promise<void> {
    await this.#idle?.promise;
  }

  [Symbol.dispose](): void {
    this.update(() => []);
  }

  #replan(): void {
    const getBounds = (nodeKey: string): Box | null | undefined => this.#boundsByNode.get(nodeKey);
    for (let coarseness = 0; coarseness <= MAX_COARSENESS; coarseness++) {
      const patches = this.#planner({ coarseness, getBounds });
      const count = this.#countPatchesWithinBudget(patches);
      if (count < patches.length && coarseness < MAX_COARSENESS) continue;
      this.#plan = new Map(patches.slice(0, count).map((patch) => [patch.key, patch]));
      this.#budgetFit = { coarseness, isCut: count < patches.length };
      break;
    }
    this.#isPlanStale = false;
    for (const entry of this.#entries.values())
      if (entry.state !== 'ready' && !this.#plan.has(entry.key)) this.#evict(entry);
  }

  #countPatchesWithinBudget(patches: readonly Patch[]): number {
    const countedKeys = new Set<string>();
    let total = ZERO_COST;
    for (const [index, patch] of patches.entries()) {
      for (const key of this.#resourceKeysByPatch.get(patch.key) ?? []) {
        if (!countedKeys.has(key)) total = addCosts(total, this.#pool.costs.get(key) ?? ZERO_COST);
        countedKeys.add(key);
      }
      if (!isWithinBudget(total, this.#options.budget)) return index;
    }
    return patches.length;
  }

  /** The plan fits the budget, so evicting patches of earlier plans always frees enough. Coarse patches replace them. */
  #freeMemory(cost: MemoryCost): void {
    const fitsBudget = (): boolean => isWithinBudget(addCosts(this.#pool.used, cost), this.#options.budget);
    if (fitsBudget()) return;
    this.#replan();
    this.#updateVisibleSet();
    // Evicts the finest first: they free the most memory, and have a coarse fallback.
    const unplanned = [...this.#entries.values()]
      .filter(({ key }) => !this.#plan.has(key))
      .sort((a, b) => a.detail - b.detail);
    for (const entry of unplanned) {
      if (fitsBudget()) break;
      this.#entries.delete(entry.key);
      this.#updateVisibleSet();
      entry.abortController.abort(EVICTED);
    }
    queueMicrotask(() => this.#dispatchLoads());
  }

  #dispatchLoads(): void {
    let loadingCount = [...this.#entries.values()].filter(({ state }) => state === 'loading').length;
    for (const patch of this.#plan.values()) {
      if (loadingCount === MAX_CONCURRENT_LOADS) break;
      if (this.#entries.has(patch.key)) continue;
      loadingCount++;
      void this.#load(patch);
    }
    if (loadingCount > 0) this.#idle ??= Promise.withResolvers();
    if (loadingCount === 0 && this.#isPlanStale) this.update();
    else this.#updateVisibleSet(loadingCount === 0);
    if (loadingCount > 0 || this.statistics.pending > 0) return;
    this.#idle?.resolve();
    this.#idle = undefined;
  }

  /** Publishes the visible set, and evicts patches that are neither visible nor planned. With `isFinal`, only planned patches are visible. */
  #updateVisibleSet(isFinal = false): void {
    const ready = [...this.#entries.values()].filter(({ state }) => state === 'ready');
    const isPlanned = ({ key }: Patch): boolean => this.#plan.has(key);
    const visibleSet = new Set(
      selectVisibleSet([...this.#plan.values()], isFinal ? ready.filter(isPlanned) : ready),
    );
    this.#options.onVisibleSetChanged([...visibleSet].map(({ loaded }) => loaded as Loaded));
    for (const entry of ready) if (!visibleSet.has(entry) && !isPlanned(entry)) this.#evict(entry);
  }

  async #load(patch: Patch): Promise<void> {
    const entry: Entry<Loaded> = {
      ...patch,
      abortController: new AbortController(),
      state: 'loading',
      isEmpty: true,
    };
    const { signal } = entry.abortController;
    const resourceKeys = this.#resourceKeysByPatch.get(patch.key) ?? new Set();
    this.#resourceKeysByPatch.set(patch.key, resourceKeys);
    this.#entries.set(patch.key, entry);
    try {
      const loaded = await this.#options.load(patch, (key, read) => {
        resourceKeys.add(key);
        return this.#pool.acquire(key, read, signal);
      });
      if (signal.aborted) return;
      Object.assign(entry, { state: 'ready', loaded, isEmpty: !loaded.bounds });
    } catch (error) {
      if (signal.aborted) return;
      entry.state = 'failed';
      entry.abortController.abort(EVICTED);
      this.#options.onFailure(patch, error);
    }
    // Only coarse patches record bounds. Otherwise the plan would depend on the load history.
    if (
      patch.key === createCoarsePatch(patch.id, patch.detail === REGION_LOD).key &&
      !this.#boundsByNode.has(patch.nodeKey)
    ) {
      this.#boundsByNode.set(patch.nodeKey, entry.loaded?.bounds ?? null);
      this.#isPlanStale = true;
    }
    this.#dispatchLoads();
  }

  #evict({ key, abortController }: Entry<Loaded>): void {
    this.#entries.delete(key);
    abortController.abort(EVICTED);
  }
}
