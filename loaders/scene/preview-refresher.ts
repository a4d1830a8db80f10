/** Reloads previewed maps while they are on screen: nearest first, and at a coarse tier before the full one. */
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { FINEST_TIER } from '../../core/world/world.ts';

export interface RefreshableTexture {
  readonly texture: BaseTexture;
  /** Reads the map at up to `maxTier`, and returns a function that uploads it. Rejects only if `signal` aborts. */
  prepareUpload(maxTier: number, signal?: AbortSignal): Promise<() => void>;
}

export interface PreviewRefresherOptions {
  /** Returns the maps of each patch on screen, nearest first. */
  listOnScreenMaps(): (readonly BaseTexture[])[];
  onUploaded(): void;
}

type Pass = 'coarse' | 'full';

/** Our choice: the coarse pass's tier for each of the nearest patches. The others use tier 1. */
const COARSE_TIERS = [3, 2, 2, 2, 2, 2];
/** Our choice: the full pass waits this long after a change, so that it does not compete with a drag. */
const FULL_PASS_DELAY_MILLISECONDS = 200;

export class PreviewRefresher {
  readonly #options: PreviewRefresherOptions;
  readonly #pendingByTexture = new WeakMap<BaseTexture, { source: RefreshableTexture; pass: Pass }>();
  #hasBeenInvalidated = false;
  /** Aborted by each invalidation, to interrupt the full pass. */
  #controller = new AbortController();
  #running: Promise<void> | undefined;
  #coarsePass = Promise.withResolvers<void>();

  constructor(options: PreviewRefresherOptions) {
    this.#options = options;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Marks `sources` as stale. Resolves when `firstPass` has covered the screen. */
  async invalidate(sources: readonly RefreshableTexture[], firstPass: Pass): Promise<void> {
    if (sources.length === 0) return;
    for (const source of sources) this.#pendingByTexture.set(source.texture, { source, pass: firstPass });
    this.#hasBeenInvalidated = true;
    this.#controller.abort();
    this.#controller = new AbortController();
    this.resume();
    await Promise.race(firstPass === 'coarse' ? [this.#coarsePass.promise, this.#running] : [this.#running]);
  }

  /** Call it when other patches may have come on screen. */
  resume(): void {
    if (!this.#hasBeenInvalidated || this.#running) return;
    if (this.#findNext('coarse') || this.#findNext('full')) this.#running = this.#run();
  }

  async whenIdle(): Promise<void> {
    await this.#running;
  }

  async #run(): Promise<void> {
    for (let shouldDelay = false; ; ) {
      const coarse = this.#findNext('coarse');
      if (coarse) {
        await this.#refresh(coarse.sources, COARSE_TIERS[coarse.rank] ?? 1);
        shouldDelay = true;
        continue;
      }
      this.#coarsePass.resolve();
      this.#coarsePass = Promise.withResolvers();
      const full = this.#findNext('full');
      if (!full) break;
      const { signal } = this.#controller;
      if (shouldDelay) await waitUnlessAborted(FULL_PASS_DELAY_MILLISECONDS, signal);
      else await this.#refresh(full.sources, FINEST_TIER, signal);
      shouldDelay = false;
    }
    this.#running = undefined;
    this.#options.onUploaded();
  }

  #findNext(pass: Pass): { sources: RefreshableTexture[]; rank: number } | undefined {
    for (const [rank, textures] of this.#options.listOnScreenMaps().entries()) {
      const sources = textures.flatMap((texture) => {
        const pending = this.#pendingByTexture.get(texture);
        return pending?.pass === pass ? [pending.source] : [];
      });
      if (sources.length > 0) return { sources, rank };
    }
    return undefined;
  }

  /** Uploads a patch's maps together, since a mainmap's luminance suits only its own submap. Only the full pass has a `signal`. */
  async #refresh(
    sources: readonly RefreshableTexture[],
    maxTier: number,
    signal?: AbortSignal,
  ): Promise<void> {
    if (!signal)
      for (const source of sources) this.#pendingByTexture.set(source.texture, { source, pass: 'full' });
    const uploads = await Promise.all(sources.map((source) => source.prepareUpload(maxTier, signal))).catch(
      () => [],
    );
    if (signal?.aborted) return;
    if (signal) for (const { texture } of sources) this.#pendingByTexture.delete(texture);
    for (const upload of uploads) upload();
    this.#options.onUploaded();
  }
}

function waitUnlessAborted(milliseconds: number, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal.addEventListener('abort', resolve);
  });
}
