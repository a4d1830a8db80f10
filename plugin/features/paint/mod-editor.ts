import { listReplacementPaths } from '../../../core/documents/terrain-document.ts';
import type { ModSummary } from '../../../core/mod/summary.ts';
import type { Edit } from '../../../core/repaint/edit.ts';
import { encodeEdit } from '../../../core/repaint/stored-edit.ts';
import type { RepaintResult } from '../../../services/protocol/requests.ts';
import type { HistoryDirection, HistoryStep } from '../../session/history.ts';
import type { Job } from '../../session/jobs.ts';
import { Store } from '../../session/store.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { type ChangeTask, ModQueue, type ModTarget } from './mod-queue.ts';
import { findSelectedEdit, type OpenModState, type PanelChange, predictSummary } from './mod-state.ts';

/** The panel's actions on the terrain's last mod. The mod on disk is the truth: only changes are sent, never a state. */
export class ModEditor {
  readonly state = new Store<OpenModState>({ unsavedCount: 0, isBusy: false, isModHidden: false });
  readonly #session: TerrainSession;
  readonly #queue: ModQueue;
  /** Stands for each of the mod's stored steps in the session's history. */
  readonly #historyStep: HistoryStep = {
    label: 'Edit the mod',
    undo: () => this.traverse('undo'),
    redo: () => this.traverse('redo'),
  };
  /** Set while a writable mod is open. */
  #target: ModTarget | undefined;
  /** The target whose mod file is being watched. */
  #followedTarget: ModTarget | undefined;
  /** Whether a stroke has been queued since the terrain was last updated. */
  #hasNewStroke = false;
  #openController = new AbortController();
  #watchController = new AbortController();
  #thumbnailController = new AbortController();

  /** @param onDrained Called once the terrain shows every change, or the unsaved changes are discarded. */
  constructor(session: TerrainSession, onDrained: () => void) {
    this.#session = session;
    this.#queue = new ModQueue(session, {
      onChanged: () => this.#publish(),
      onBuilt: (target, result) => this.#showBuild(target, result),
      onDrained,
    });
    session.unsaved.register('the mod', () => this.state.get().unsavedCount > 0);
    let currentKey: string | undefined;
    const followTerrain = (): void => {
      const settings = session.state.get().terrain?.settings;
      const key = JSON.stringify([settings?.world, settings?.shipped, listReplacementPaths(settings)]);
      if (key === currentKey) return;
      currentKey = key;
      this.reload();
    };
    session.state.subscribe(followTerrain);
    followTerrain();
  }

  /** Creates a mod in the directory `path` if it has none, and opens it. */
  async create(path: string): Promise<void> {
    await this.#session.host.operations.createMod({ mod: path });
    await this.open(path);
  }

  /** Replaces the painted mod. Rejects if `path` holds neither a mod nor swatches. */
  async open(path: string): Promise<void> {
    await this.#session.host.operations.inspectMod({ mod: path });
    if (path !== this.#modPaths.at(-1)) return this.#setModPaths([...this.#modPaths.slice(0, -1), path]);
    this.#session.messages.clear();
    this.reload();
  }

  close(): Promise<void> {
    return this.#setModPaths(this.#modPaths.slice(0, -1));
  }

  /** Reads the terrain's last mod, builds it, and follows the changes that other programs make to it. */
  reload(): void {
    this.#openController.abort();
    this.#openController = new AbortController();
    const signal = AbortSignal.any([this.#openController.signal, this.#session.signal]);
    this.stopWatching();
    this.#target = undefined;
    this.#mirrorHistory();
    this.state.update({
      access: undefined,
      summary: undefined,
      thumbnails: undefined,
      result: undefined,
      isModHidden: false,
    });
    const { host, state } = this.#session;
    const [world, path] = [state.get().terrain?.settings.world, this.#modPaths.at(-1)];
    if (!world || !path) return;
    void this.#session.runAction(async () => {
      const { summary, isWritable } = await host.operations.inspectMod({ mod: path }, { signal });
      signal.throwIfAborted();
      this.state.update({ access: isWritable ? 'writable' : 'readOnly', summary });
      if (!summary) return;
      if (!isWritable) return this.#updateThumbnails(path);
      const target = { world, path, summary, selection: {} };
      this.#target = target;
      this.#queue.add({ type: 'build', target });
      void this.#followModFile(target);
    });
  }

  select(editId: string): void {
    if (!this.#target) return;
    this.#target.selection = { editId };
    this.#publish();
  }

  /** Queues the edits of one stroke, as one step in the selected layer. */
  addStroke(edits: readonly Edit[]): void {
    this.#hasNewStroke ||= edits.length > 0;
    if (edits.length > 0)
      this.change({ type: 'paint', season: edits[0].season, images: [] }, Promise.all(edits.map(encodeEdit)));
  }

  /** Queues one step, and records it in the session's history. */
  change(change: PanelChange, images?: ChangeTask['images']): void {
    const target = this.#target;
    if (!target) return;
    let savedSteps: readonly string[] | undefined;
    this.#enqueue(target, { change, images, onSaved: ({ history }) => (savedSteps = history.undo) });
    // The panel's buttons and the command line also move through the history, so the step may no longer be next.
    const createHostAction = (direction: HistoryDirection) => () =>
      this.#enqueue(target, {
        change: { type: direction },
        precondition: (summary) => savedSteps !== undefined && isNextStep(summary, direction, savedSteps),
      });
    const { history, host } = this.#session;
    const hostActions = host.recordUndo && { undo: createHostAction('undo'), redo: createHostAction('redo') };
    history.record(hostActions ? { ...this.#historyStep, ...hostActions } : this.#historyStep);
  }

  /** Undoes or redoes one step, after every queued change. */
  traverse(direction: HistoryDirection): void {
    if (this.#target && this.state.get().summary?.history[direction].length)
      this.#enqueue(this.#target, { change: { type: direction } });
  }

  /** Builds every swatch. A change made meanwhile is saved first, and the build then resumes. */
  async buildSwatches(job: Job): Promise<void> {
    const target = this.#target;
    let result: RepaintResult | undefined;
    while (target && !result) {
      await this.waitUntilIdle();
      job.signal.throwIfAborted();
      result = await this.#queue.buildAll(target, job);
    }
    if (!target || !result) return;
    this.#session.messages.showNote(`Built ${result.files.length.toLocaleString('en')} swatches.`);
    await this.#showBuild(target, result);
  }

  /** Resolves once the queue is empty, or blocked by a stroke that cannot be saved. */
  async waitUntilIdle(): Promise<void> {
    if (!this.state.get().isBusy) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const unsubscribe = this.state.subscribe(() => this.state.get().isBusy || resolve());
    await promise;
    unsubscribe();
  }

  retry(): void {
    this.#session.messages.clear();
    void this.#queue.run();
  }

  discard(): void {
    this.#session.messages.clear();
    this.#queue.discard();
  }

  /** Imports `imagePath` now, and again each time that the file changes. */
  watch(imagePath: string, getSeason: () => 'all' | undefined): void {
    this.stopWatching();
    const target = this.#target;
    if (!target) return;
    const signal = AbortSignal.any([this.#watchController.signal, this.#session.signal]);
    this.state.update({ watchedPath: imagePath });
    void this.#session.runAction(async () => {
      while (!signal.aborted) {
        const fileChanged = this.#session.host.operations.waitForChange({ path: imagePath }, { signal });
        this.#session.messages.clear();
        this.#queue.add({ type: 'build', target, picture: imagePath, season: getSeason() });
        await fileChanged;
      }
    });
  }

  stopWatching(): void {
    this.#watchController.abort();
    this.#watchController = new AbortController();
    this.state.update({ watchedPath: undefined });
  }

  /** @param isProgressive Whether a preview is shown at a coarse tier first. */
  async setModHidden(isModHidden: boolean, isProgressive = true): Promise<void> {
    const { host, state } = this.#session;
    this.state.update({ isModHidden });
    const directories = await Promise.all(
      this.#modPaths.map((path) => host.openDirectory(path, 'replacements')),
    );
    await state.get().terrain?.replace(directories, { isHidden: isModHidden, isProgressive });
    host.requestFrame?.(1);
  }

  get #modPaths(): string[] {
    return listReplacementPaths(this.#session.state.get().terrain?.settings);
  }

  async #setModPaths(paths: string[]): Promise<void> {
    await this.#session.changeSettings({ replacements: paths });
  }

  #enqueue(target: ModTarget, task: Omit<ChangeTask, 'type' | 'target' | 'selection'>): void {
    this.#session.messages.clear();
    this.#queue.add({ type: 'change', target, selection: target.selection, ...task });
  }

  /** The watch fails while the directory is missing, so each successful build starts it again if needed. */
  async #followModFile(target: ModTarget): Promise<void> {
    if (target === this.#followedTarget) return;
    this.#followedTarget = target;
    const signal = AbortSignal.any([this.#openController.signal, this.#session.signal]);
    try {
      while (!signal.aborted) {
        const modChanged = this.#session.host.operations.waitForModChange({ mod: target.path }, { signal });
        this.#queue.add({ type: 'refresh', target });
        await modChanged;
      }
    } catch {
      // The next change reports a missing directory, and this error would replace its message.
    } finally {
      if (target === this.#followedTarget) this.#followedTarget = undefined;
    }
  }

  #mirrorHistory(): void {
    const { undo = [], redo = [] } = this.#target?.summary.history ?? {};
    this.#session.history.mirror(this.#historyStep, { undo: undo.length, redo: redo.length });
  }

  #publish(): void {
    const target = this.#target;
    const { unsavedChanges, isBusy } = this.#queue;
    if (unsavedChanges.length === 0) this.#mirrorHistory();
    const summary =
      target &&
      unsavedChanges
        .filter((task) => task.target === target)
        .reduce((predicted, { change }) => predictSummary(predicted, change), target.summary);
    this.state.update({
      unsavedCount: unsavedChanges.length,
      isBusy,
      ...(target && { summary, selectedId: findSelectedEdit(summary, target.selection.editId)?.id }),
    });
  }

  async #showBuild(target: ModTarget, result: RepaintResult | undefined): Promise<void> {
    if (target.path !== this.#target?.path) return;
    for (const problem of result?.problems ?? []) this.#session.state.get().terrain?.world.log.add(problem);
    // A coarse tier would blur the ground around a stroke, which has a preview of its own.
    const isProgressive = !result && !this.#hasNewStroke;
    this.#hasNewStroke = false;
    await this.setModHidden(false, isProgressive);
    if (target.path !== this.#target?.path) return;
    this.state.update({ result });
    void this.#followModFile(this.#target);
    void this.#session.runAction(() => this.#updateThumbnails(target.path));
  }

  async #updateThumbnails(path: string): Promise<void> {
    this.#thumbnailController.abort();
    this.#thumbnailController = new AbortController();
    const signal = AbortSignal.any([this.#thumbnailController.signal, this.#openController.signal]);
    const thumbnails = await this.#session.host.operations.renderThumbnails({ mod: path }, { signal });
    this.state.update({ thumbnails });
  }
}

/** Returns whether `direction` would apply the last of `steps`, which is the undo list as that step left it. */
function isNextStep({ history }: ModSummary, direction: HistoryDirection, steps: readonly string[]): boolean {
  const expectedUndoCount = direction === 'undo' ? steps.length : steps.length - 1;
  return history.undo.length === expectedUndoCount && history[direction].at(-1) === steps.at(-1);
}
