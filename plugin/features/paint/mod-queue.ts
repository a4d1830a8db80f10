import { isEqual } from '../../../core/mod/history.ts';
import type { ModSummary } from '../../../core/mod/summary.ts';
import type { StoredImage } from '../../../core/repaint/stored-edit.ts';
import type { RepaintRequest, RepaintResult } from '../../../services/protocol/requests.ts';
import type { Job } from '../../session/jobs.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { findSelectedEdit, hasRule, type PanelChange } from './mod-state.ts';

/** A mod on disk. A task keeps its target, so that it completes even if the mod is closed. */
export interface ModTarget {
  readonly world: string;
  readonly path: string;
  /** As last read from disk. */
  summary: ModSummary;
  /** Selecting a layer replaces this object. Tasks queued with it follow it to any layer that one of them creates. */
  selection: { editId?: string | undefined };
}

export interface ChangeTask {
  readonly type: 'change';
  readonly target: ModTarget;
  readonly change: PanelChange;
  /** The images of a `paint` change, which are encoded while it is queued. */
  readonly images?: Promise<StoredImage[]> | undefined;
  readonly selection: ModTarget['selection'];
  /** Called with the mod as it is on disk when the task starts. The task is skipped if it returns false. */
  readonly precondition?: ((summary: ModSummary) => boolean) | undefined;
  readonly onSaved?: ((summary: ModSummary) => void) | undefined;
}

export type ModTask =
  | ChangeTask
  /** Imports an image, if there is one, and builds unless the mod has a rule. */
  | ({ readonly type: 'build'; readonly target: ModTarget; readonly picture?: string } & Pick<
      RepaintRequest,
      'season'
    >)
  /** Builds if another program has changed the mod. */
  | { readonly type: 'refresh'; readonly target: ModTarget };

export interface ModQueueListener {
  onChanged(): void;
  /**
   * The queue waits for this, so that no build replaces a swatch while it is being read. `result` is unset if the
   * build was skipped.
   */
  onBuilt(target: ModTarget, result: RepaintResult | undefined): Promise<void>;
  onDrained(): void;
}

/** Runs changes and builds in order. A stroke that cannot be saved blocks the queue until `run` or `discard`. */
export class ModQueue {
  readonly #session: TerrainSession;
  readonly #listener: ModQueueListener;
  #tasks: ModTask[] = [];
  #isRunning = false;
  /** The latest attempt of `buildAll`. */
  #fullBuild: { readonly controller: AbortController; readonly stopped: Promise<unknown> } | undefined;

  constructor(session: TerrainSession, listener: ModQueueListener) {
    this.#session = session;
    this.#listener = listener;
  }

  get unsavedChanges(): ChangeTask[] {
    return this.#tasks.filter((task) => task.type === 'change');
  }

  get isBusy(): boolean {
    return this.#isRunning && this.#tasks.some(({ type }) => type !== 'refresh');
  }

  add(task: ModTask): void {
    const isBlocked = !this.#isRunning && this.#tasks.length > 0;
    this.#tasks.push(task);
    if (task.type !== 'refresh' || !isBlocked) void this.run();
    this.#listener.onChanged();
  }

  discard(): void {
    if (this.#isRunning) return;
    this.#tasks = [];
    this.#listener.onChanged();
    this.#listener.onDrained();
  }

  async run(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#tasks.length > 0) {
      this.#listener.onChanged();
      const [task] = this.#tasks;
      const hasSucceeded = await this.#session.runAction(() => this.#runTask(task));
      if (!hasSucceeded && 'images' in task && task.images) break;
      this.#tasks.shift();
      // Waiting for a refresh would clear the preview a frame after the swatches appear.
      if (!this.isBusy) this.#listener.onDrained();
    }
    this.#isRunning = false;
    this.#listener.onChanged();
  }

  /** Builds every swatch, outside the queue. Returns `undefined` if a task interrupts it; calling it again resumes. */
  async buildAll({ world, path, summary }: ModTarget, job: Job): Promise<RepaintResult | undefined> {
    const { operations } = this.#session.host;
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, job.signal]);
    const result = Promise.resolve(this.#fullBuild?.stopped).then(() =>
      operations.repaintMod(
        { world, out: path, modId: summary.id },
        {
          signal,
          onEvent: (event) => event.type === 'progress' && job.onProgress(event.doneCount, event.totalCount),
        },
      ),
    );
    const stopped = Promise.allSettled([
      result.catch(() => (signal.aborted ? operations.waitForModLock({ mod: path }) : undefined)),
    ]);
    this.#fullBuild = { controller, stopped };
    return result.catch((error) => {
      if (!controller.signal.aborted) throw error;
      return undefined;
    });
  }

  async #runTask(task: ModTask): Promise<void> {
    const { target } = task;
    if (task.type !== 'refresh' && this.#fullBuild) {
      this.#fullBuild.controller.abort();
      await this.#fullBuild.stopped;
    }
    if (task.type === 'change') return this.#save(task);
    if (task.type === 'refresh') {
      if (await this.#reload(target)) this.#scheduleBuild(target);
      return;
    }
    const { picture, season } = task;
    const { world, path: out, summary } = target;
    const { operations } = this.#session.host;
    const request = { world, out, modId: summary.id, picture, season };
    const result = hasRule(summary) ? undefined : await operations.repaintMod(request);
    if (!result && picture)
      for (const problem of (await operations.importEdit(request)).problems)
        this.#session.state.get().terrain?.world.log.add(problem);
    if (picture) await this.#reload(target);
    await this.#listener.onBuilt(target, result);
  }

  async #save({ target, change, images, selection, precondition, onSaved }: ChangeTask): Promise<void> {
    if (precondition) {
      if (await this.#reload(target)) this.#scheduleBuild(target);
      if (!precondition(target.summary)) return;
    }
    const { operations } = this.#session.host;
    const [{ world, path }, modId] = [target, target.summary.id];
    const usesSelection = change.type === 'paint' || change.type === 'addLayer';
    const { id, info, edits, history, editId } = await (change.type === 'importRule'
      ? operations.importEdit({ world, out: path, modId, rule: change.path })
      : operations.changeMod({
          mod: path,
          modId,
          change: {
            ...change,
            ...(usesSelection && { editId: findSelectedEdit(target.summary, selection.editId)?.id }),
            ...(images && { images: await images }),
          },
        }));
    target.summary = { id, info, edits, history };
    if (usesSelection || change.type === 'addRule' || change.type === 'importRule') selection.editId = editId;
    onSaved?.(target.summary);
    this.#scheduleBuild(target);
  }

  /** Returns whether the mod on disk differs from `target.summary`. A different mod in its directory is ignored. */
  async #reload(target: ModTarget): Promise<boolean> {
    const summary = await this.#session.host.operations.readMod({ mod: target.path });
    if (summary.id !== target.summary.id || isEqual(summary, target.summary)) return false;
    target.summary = summary;
    return true;
  }

  /** The build goes last, so that consecutive changes share one. */
  #scheduleBuild(target: ModTarget): void {
    const isScheduled = (task: ModTask): boolean =>
      task.type === 'build' && task.target === target && !task.picture;
    this.#tasks = [...this.#tasks.filter((task) => !isScheduled(task)), { type: 'build', target }];
  }
}
