/** Adds painted images and a rule to a mod, and builds the mod's swatches from the shipped ones and all its edits. */

import { join } from 'node:path';
import { MOD_FILE, type ModState } from '../../core/documents/mod-file.ts';
import { findReplacementFiles } from '../../core/games/find-game.ts';
import { InputError, ProblemLog } from '../../core/io/errors.ts';
import { getBaseName } from '../../core/io/folder.ts';
import { createLayer, getVisibleLayers, type Mod } from '../../core/mod/mod.ts';
import {
  findEdit,
  type ImportedPaint,
  importPaint,
  putRule,
  type StackChange,
} from '../../core/mod/stack.ts';
import { summariseMod } from '../../core/mod/summary.ts';
import { listBuildTargets } from '../../core/repaint/build-target.ts';
import { hasSelection } from '../../core/repaint/rule-selection.ts';
import { findOwner, getUserName } from '../../core/repaint/shared-maps.ts';
import { encodeEdit, getTileFileName } from '../../core/repaint/stored-edit.ts';
import type { World } from '../../core/world/world.ts';
import { findOnDisk, openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import type { RepaintRequest, RepaintResult } from '../protocol/requests.ts';
import { type BuildProgressListener, buildMod } from './build-mod.ts';
import { importImage } from './import-image.ts';
import { loadRule } from './load-rule.ts';
import { ModStore } from './mod-store.ts';
import { FOREIGN_FILE_REASON } from './swatch-files.ts';
import { WorldCache } from './world-cache.ts';

const threadWorlds = new WorldCache();

export async function repaintMod(
  request: RepaintRequest,
  onProgress?: BuildProgressListener,
  signal?: AbortSignal,
): Promise<RepaintResult> {
  const { world: worldPath, out, modId, fit, near, threads } = request;
  const imagePaths = [request.picture ?? []].flat();
  using store = await ModStore.open(out, { canCreate: true, modId });
  if (store.isNew && imagePaths.length === 0 && !request.rule && !request.preset)
    throw new InputError(
      `directory has no ${MOD_FILE} to rebuild from; specify a painted image or a rule`,
      out,
    );
  const log = new ProblemLog();
  return await threadWorlds.withWorld(worldPath, log, async (world) => {
    const ruleId = await importEdits(store, world, imagePaths, request, log);
    if (ruleId) await reportEmptySelection(store.mod, ruleId, world, log, signal);
    const built = await buildMod(store.mod, store.path, world, {
      log,
      fit,
      near,
      worldPath,
      threads,
      onProgress,
      signal,
    });
    return { out, edits: summariseMod(store.mod).edits, ...built };
  });
}

/** Reads every image and the rule before the first write, and saves them as one undo step. Returns the rule's id. */
export async function importEdits(
  store: ModStore,
  world: World,
  imagePaths: readonly string[],
  request: RepaintRequest,
  log: ProblemLog,
): Promise<string | undefined> {
  let change: StackChange = { state: store.mod, label: '' };
  const files = new Map<string, Uint8Array>();
  const pathsByEditId = new Map<string, string>();
  for (const path of imagePaths) {
    const { edit, exportId, ...imported } = await importImage(world, path, request, log);
    const stored = edit && (await encodeEdit(edit));
    const paint: ImportedPaint = {
      ...imported,
      flatten: request.flatten,
      source: { exportId, fileName: getBaseName(path) },
      image: stored?.entry,
    };
    change = importPaint(change.state, paint);
    if (!stored || !change.editId) continue;
    const duplicatePath = pathsByEditId.get(change.editId);
    if (duplicatePath)
      throw new InputError(
        `image has the same name and export as ${duplicatePath}, and would replace it; rename one`,
        path,
      );
    pathsByEditId.set(change.editId, path);
    for (const [hash, bytes] of Object.entries(stored.files)) files.set(getTileFileName(hash), bytes);
    if (!findEdit(change.state, change.editId).visible)
      log.notice(path, `edit ${change.editId} is hidden; "farfield mod set" with --visible true shows it`);
  }
  const loaded = await loadRule(request);
  if (loaded) change = putRule(change.state, loaded);
  if (store.isNew) await requireNoForeignSwatch(store, change.state, world);
  for (const [name, bytes] of [...files, ...(loaded?.files ?? [])]) await store.addFile(name, bytes);
  const editCount = imagePaths.length + (loaded ? 1 : 0);
  await store.commit(editCount > 1 ? { ...change, label: `Import ${editCount} edits` } : change);
  return loaded && change.editId;
}

async function reportEmptySelection(
  mod: Mod,
  ruleId: string,
  world: World,
  log: ProblemLog,
  signal: AbortSignal | undefined,
): Promise<void> {
  const edit = findEdit(mod, ruleId);
  const layersBelow = getVisibleLayers([{ ...mod, edits: mod.edits.slice(0, mod.edits.indexOf(edit)) }]);
  if (await hasSelection(world, layersBelow, createLayer(mod, edit), signal)) return;
  const cause = edit.rule?.apply.deband ? 'finds no bands' : 'selects nothing';
  log.notice(
    mod.directory.name,
    `rule "${edit.name}" ${cause} in ${edit.season === 'all' ? 'any season' : edit.season}, so it changes no swatch`,
  );
}

/** Another tool's directory must not become a mod whose build would then be refused. */
async function requireNoForeignSwatch(
  { mod, path }: ModStore,
  { edits }: ModState,
  world: World,
): Promise<void> {
  if (!(await findOnDisk(join(path, 'tracks')))) return;
  const targets = await listBuildTargets(world, getVisibleLayers([{ ...mod, edits }]));
  for (const { path: filePath, targetPaths } of await findReplacementFiles(
    await openDiskDirectory(path),
    new ProblemLog(),
  )) {
    const owner = findOwner(world, targetPaths[0]);
    if (owner && targets.some(({ name }) => name === getUserName(owner)))
      throw new InputError(FOREIGN_FILE_REASON, filePath);
  }
}
