/** Keeps the last shipped world open, since opening a full-size install takes longer than building a stroke. */
import { detectGame } from '../../core/games/find-game.ts';
import { describeProblem, type Problem, ProblemLog } from '../../core/io/errors.ts';
import type { World } from '../../core/world/world.ts';
import { resolveDirectory } from '../../loaders/io/resolve-directory.ts';

/** Passes every entry on, duplicates included, to the log of the world's current user. */
class ForwardingLog extends ProblemLog {
  destination: ProblemLog | undefined;
  /** The entries since `destination` was set, by their text. */
  readonly forwarded = new Set<string>();

  override add(problem: Problem): void {
    this.forwarded.add(describeProblem(problem));
    this.destination?.add(problem);
  }
}

interface CachedWorld {
  readonly world: World;
  readonly worldLog: ForwardingLog;
  /** What the world has reported. It caches what it reads, so it might not report them again. */
  readonly problems: readonly Problem[];
}

export class WorldCache {
  #cached: CachedWorld | undefined;

  /**
   * Calls `use` with the shipped world at `path`, which is opened again only if its fingerprint has changed. The
   * world's diagnostics go to `log` either way.
   */
  async withWorld<Result extends { readonly problems: readonly Problem[] }>(
    path: string,
    log: ProblemLog,
    use: (world: World) => Promise<Result>,
  ): Promise<Result> {
    const { game, files } = await detectGame(await resolveDirectory(path, 'world'));
    const fingerprint = this.#cached && (await game.readFingerprint?.(files));
    const { world: lastWorld } = this.#cached ?? {};
    const isCurrent = lastWorld?.name === files.directory.name && lastWorld.fingerprint === fingerprint;
    const cached = isCurrent ? this.#cached : undefined;
    // A concurrent call opens a world of its own, so that each log gets only its own entries.
    this.#cached = undefined;

    const worldLog = cached?.worldLog ?? new ForwardingLog();
    worldLog.destination = log;
    worldLog.forwarded.clear();
    for (const problem of cached?.problems ?? []) worldLog.add(problem);
    const world = cached?.world ?? (await game.openWorld(files, worldLog, { shipped: true }));
    const result = await use(world);

    const problems = result.problems.filter((problem) => worldLog.forwarded.has(describeProblem(problem)));
    // A read may have failed for a transient cause, such as a lock, which no fingerprint reflects.
    const isReusable = world.fingerprint !== undefined && problems.every(({ kind }) => kind !== 'unreadable');
    if (isReusable) this.#cached = { world, worldLog, problems };
    return result;
  }
}
