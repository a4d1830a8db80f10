/**
 * A mod's directory, locked for changing. Tiles and history patches are immutable, and are written before the mod
 * file that names them. Replacing that file commits a change, so a crash leaves either the old state or the new.
 */

import { readdir, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { BUILD_FILE } from '../../core/documents/build-file.ts';
import { formatDocument } from '../../core/documents/document.ts';
import {
  EMPTY_HISTORY,
  type HistoryStep,
  MOD_FILE,
  type ModHistory,
  type ModState,
} from '../../core/documents/mod-file.ts';
import { type Patch, parsePatchFile } from '../../core/documents/patch-file.ts';
import { MAX_NAME_LENGTH } from '../../core/documents/rule-file.ts';
import { InputError, withFileContext } from '../../core/io/errors.ts';
import { listedFolder, readRequiredFile } from '../../core/io/folder.ts';
import { applyPatch, createPatch, EMPTY_STATE, findUndoneEdits, isEqual } from '../../core/mod/history.ts';
import { createModReader, getEditFilePath, listEditFiles, type Mod, openMod } from '../../core/mod/mod.ts';
import { isZipPath } from '../../core/mod/open-mod-archive.ts';
import { createShortId, putEdit, type StackChange } from '../../core/mod/stack.ts';
import {
  findOnDisk,
  openDiskDirectory,
  readFileIfExists,
  toDiskInputError,
} from '../../loaders/io/node/disk-directory.ts';
import { lockDirectory } from '../../loaders/io/node/lock-file.ts';
import { replaceFile, requireOutsideGames } from '../../loaders/io/node/output-file.ts';

export interface ModStoreOptions {
  /** Whether a directory with no mod gets one at the first `commit`. Otherwise it is an error. */
  readonly canCreate?: boolean | undefined;
  /** If set, any other mod is an error, as is none. */
  readonly modId?: string | undefined;
}

/** The names that the store gives its files, and their temporary files. No other file is ever deleted. */
const STORED_FILE = /^(edits\/[\da-f]{64}\.(png|cube)|history\/[\da-f]{12}\.json)(\.[\da-f-]{36}\.tmp)?$/;

const getPatchPath = (patchId: string): string => `history/${patchId}.json`;

export class ModStore implements Disposable {
  readonly path: string;
  readonly #lock: Disposable;
  #mod: Mod;
  #isNew: boolean;

  static async open(path: string, { canCreate, modId }: ModStoreOptions = {}): Promise<ModStore> {
    if (isZipPath(path))
      throw new InputError(
        'a packed mod cannot be changed; "farfield mod merge ZIP --out DIR" unpacks it',
        path,
      );
    await requireOutsideGames(path);
    const actualPath = await findOnDisk(resolve(path));
    using disposables = new DisposableStack();
    disposables.use(lockDirectory(actualPath ?? path, 'repaint or change of this mod'));
    const mod = actualPath ? await openMod(await openDiskDirectory(actualPath)) : undefined;
    if (!mod && (!canCreate || modId))
      throw new InputError(
        actualPath
          ? `directory is not a mod: it has no ${MOD_FILE}`
          : 'mod directory does not exist; it may have been moved or renamed',
        path,
      );
    if (mod && modId && mod.id !== modId)
      throw new InputError(`directory now holds another mod, "${mod.info.name}"; open it again`, path);
    return new ModStore(actualPath ?? resolve(path), mod, disposables.move());
  }

  private constructor(path: string, mod: Mod | undefined, lock: Disposable) {
    this.path = path;
    this.#lock = lock;
    this.#isNew = !mod;
    this.#mod =
      mod ??
      createModReader(
        listedFolder(path, [], async () => undefined),
        {
          id: crypto.randomUUID(),
          info: { name: basename(path).slice(0, MAX_NAME_LENGTH), author: '', version: '1.0' },
          edits: [],
          history: EMPTY_HISTORY,
        },
      );
  }

  get mod(): Mod {
    return this.#mod;
  }

  /** Whether the directory has no mod file yet. */
  get isNew(): boolean {
    return this.#isNew;
  }

  /** Stores a file that an edit is about to name. A damaged copy is replaced. */
  async addFile(name: string, bytes: Uint8Array): Promise<void> {
    const path = join(this.path, getEditFilePath(name));
    const existing = await readFileIfExists(path);
    if (!existing || Buffer.compare(existing, bytes) !== 0) await replaceFile(path, bytes);
  }

  /** Makes `change` the current state, as one undo step. Edits that only redo could reach become discarded edits. */
  async commit({ state, label }: StackChange): Promise<void> {
    const { info, edits, history } = this.#mod;
    const current = { info, edits };
    if (isEqual(current, { info: state.info, edits: state.edits })) return this.save();
    const redoPatches = await Array.fromAsync(history.redo.toReversed(), (step) => this.#readPatch(step));
    const undoneEdits = withFileContext(this.path, () => findUndoneEdits(current, redoPatches));
    const discarded = await Array.fromAsync(undoneEdits, (edit) =>
      this.#writeStep(edit.name, EMPTY_STATE, { ...EMPTY_STATE, edits: [edit] }),
    );
    await this.#writeModFile(state, {
      undo: [...history.undo, await this.#writeStep(label, state, current)],
      redo: [],
      discarded: [...history.discarded, ...discarded],
    });
    await this.#removePatches(history.redo);
  }

  /** Writes the mod file if it is missing, or of version 1. */
  async save(): Promise<void> {
    if (this.#isNew || this.#mod.version1) await this.#writeModFile(this.#mod, this.#mod.history);
  }

  /** Undoes or redoes one step, and returns its label. */
  async traverse(direction: 'undo' | 'redo'): Promise<string> {
    const { history } = this.#mod;
    const step = history[direction].at(-1);
    if (!step) throw new InputError(`there is nothing to ${direction}`, this.path);
    const state = await this.#applyStep(this.#mod, step);
    const opposite = direction === 'undo' ? 'redo' : 'undo';
    await this.#writeModFile(state, {
      ...history,
      [direction]: history[direction].slice(0, -1),
      [opposite]: [...history[opposite], await this.#writeStep(step.label, state, this.#mod)],
    });
    await this.#removePatches([step]);
    return step.label;
  }

  /** Returns the change that adds a copy of a discarded edit to the top of the stack. */
  async restore(id: string): Promise<StackChange> {
    const step = this.#mod.history.discarded.find(({ patchId }) => patchId === id);
    if (!step)
      throw new InputError(
        `no discarded edit has the id "${id}"; "farfield mod history" lists them`,
        this.path,
      );
    const [edit] = (await this.#applyStep(EMPTY_STATE, step)).edits;
    const editId = createShortId();
    return { state: putEdit(this.#mod, { ...edit, id: editId }), label: `Restore ${edit.name}`, editId };
  }

  /** Deletes the history, and every tile that only the history needs. */
  async clearHistory(): Promise<void> {
    await this.#writeModFile(this.#mod, EMPTY_HISTORY);
    const usedPaths = new Set(listEditFiles(this.#mod.edits).map(getEditFilePath));
    for (const directory of ['edits', 'history'])
      for (const name of await readdir(join(this.path, directory)).catch(() => [])) {
        const path = `${directory}/${name}`;
        if (STORED_FILE.test(path) && !usedPaths.has(path)) await this.#removeFile(path);
      }
  }

  [Symbol.dispose](): void {
    this.#lock[Symbol.dispose]();
  }

  async #writeModFile({ info, edits }: ModState, history: ModHistory): Promise<void> {
    const { id, version1 } = this.#mod;
    for (const name of version1?.namesByPath.values() ?? [])
      await this.addFile(name, await this.#mod.readFile(name));
    if (version1 && !(await findOnDisk(join(this.path, BUILD_FILE))))
      await replaceFile(
        join(this.path, BUILD_FILE),
        formatDocument({ version: 1, swatches: version1.swatches }),
      );
    await replaceFile(join(this.path, MOD_FILE), formatDocument({ version: 2, id, info, edits, history }));
    for (const [path, name] of version1?.namesByPath ?? [])
      if (path !== getEditFilePath(name)) await this.#removeFile(path);
    this.#mod = createModReader(await openDiskDirectory(this.path), { id, info, edits, history });
    this.#isNew = false;
  }

  async #writeStep(label: string, from: ModState, to: ModState): Promise<HistoryStep> {
    const patchId = crypto.getRandomValues(new Uint8Array(6)).toHex();
    await replaceFile(join(this.path, getPatchPath(patchId)), JSON.stringify(createPatch(from, to)));
    return { label, patchId };
  }

  async #readPatch({ patchId }: HistoryStep): Promise<Patch> {
    const path = getPatchPath(patchId);
    return parsePatchFile(await readRequiredFile(this.#mod.directory, path), join(this.path, path));
  }

  async #applyStep(state: ModState, step: HistoryStep): Promise<ModState> {
    const patch = await this.#readPatch(step);
    return withFileContext(this.path, () => applyPatch(state, patch));
  }

  async #removePatches(steps: readonly HistoryStep[]): Promise<void> {
    for (const { patchId } of steps) await this.#removeFile(getPatchPath(patchId));
  }

  async #removeFile(name: string): Promise<void> {
    const path = join(this.path, name);
    await rm(path, { force: true }).catch((error) => Promise.reject(toDiskInputError(error, path)));
  }
}
