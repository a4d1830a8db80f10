/** Brings a mod's `tracks/` up to date with its edits, rebuilding only the targets whose inputs have changed. */
import { hash } from 'node:crypto';
import { getModSwatchPath, type TargetRecord } from '../../core/documents/build-file.ts';
import type { Problem } from '../../core/io/errors.ts';
import { applyBuildSettings, getVisibleLayers, type Mod } from '../../core/mod/mod.ts';
import { BuildCache } from '../../core/repaint/build-cache.ts';
import type { BuildTarget } from '../../core/repaint/build-target.ts';
import { createReport, type RepaintReport } from '../../core/repaint/report.ts';
import { listSeams, type Seam } from '../../core/repaint/seams.ts';
import {
  type BuiltTarget,
  SwatchBuilder,
  type SwatchBuilderOptions,
} from '../../core/repaint/swatch-builder.ts';
import type { World } from '../../core/world/world.ts';
import { type BuildJobs, createLocalJobs, runInOrder } from './build-jobs.ts';
import { chooseThreadCount, createPooledJobs } from './build-pool.ts';
import { requireBuildSpace, type SpaceCheckContext } from './build-space.ts';
import { SwatchFiles } from './swatch-files.ts';

/** Targets are cells and regions. The `seams` stage follows only in a build that uses workers. */
export type BuildProgressListener = (
  doneCount: number,
  totalCount: number,
  stage: 'targets' | 'seams',
) => void;

/** `fit` defaults to that of the last build, and `cache` to one that this thread shares. */
export interface BuildModOptions extends SwatchBuilderOptions {
  /** Whether colour edits also change the splat files. Default: as in the last build. */
  readonly near?: boolean | undefined;
  /** Where a worker can open the world. Without it, every target is built on the calling thread. */
  readonly worldPath?: string | undefined;
  /** The most threads that a large build uses. Default: one per core, as far as memory allows. */
  readonly threads?: number | undefined;
  readonly onProgress?: BuildProgressListener | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface BuiltMod extends RepaintReport {
  /** Swatch paths in the mod: those that it now has, and those that were deleted. */
  readonly files: readonly string[];
  readonly removed: readonly string[];
  /** The log, without entries about unpainted cells that were read only to find those that share a map. */
  readonly problems: readonly Problem[];
}

interface BuildContext extends SpaceCheckContext {
  readonly files: SwatchFiles;
  readonly onProgress: BuildProgressListener | undefined;
}

const threadCache = new BuildCache();

/** The caller holds the mod's lock. Targets are saved as they finish, so an interrupted build resumes. */
export async function buildMod(
  mod: Mod,
  directory: string,
  world: World,
  { log, cache = threadCache, near, worldPath, threads, onProgress, signal, ...options }: BuildModOptions,
): Promise<BuiltMod> {
  const files = await SwatchFiles.open(directory, mod.version1?.swatches);
  const { build } = files;
  await files.removeTemporaryFiles();
  build.fit = options.fit ?? build.fit;
  build.near = near ?? build.near;
  const builtMod = applyBuildSettings(mod, build);
  const builderOptions = { ...options, fit: build.fit };
  const builder = new SwatchBuilder(world, { ...builderOptions, log, cache });
  const context = { directory, world, build, builder, files, onProgress, signal };
  const targets = await builder.listTargets(getVisibleLayers([builtMod]));
  const staleTargets = await findStaleTargets(targets, context);
  await requireBuildSpace(staleTargets, context);

  const { directory: _directory, readFile: _readFile, ...modState } = builtMod;
  const settings = { worldFingerprint: world.fingerprint, directory, mod: modState, builderOptions };
  const threadCount = chooseThreadCount(staleTargets.length, threads);
  using pool =
    worldPath !== undefined && threadCount > 1
      ? createPooledJobs(threadCount, { ...settings, worldPath }, log)
      : undefined;
  const jobs = pool ?? createLocalJobs(builder, directory);

  const usedNames = await buildTargets(targets, staleTargets, jobs, context);
  build.targets = Object.fromEntries(targets.map(({ name }) => [name, build.targets[name]]));
  for (const { report } of Object.values(build.targets))
    for (const { file, reason } of report.notices) log.notice(file, reason);
  const removed = await files.removeUnused(usedNames, log);
  await measureSeams(targets, jobs, { ...context, onProgress: pool && onProgress });

  const problemCount = log.all.length;
  await findSharingCells(targets, context);
  await files.finish();
  return {
    files: [...usedNames],
    removed,
    ...createReport(Object.values(build.targets), Object.values(build.seamErrors)),
    // An unreadable mesh is relevant, since it may hide a cell that shares a map.
    problems: log.all.filter(({ kind }, index) => index < problemCount || kind === 'unreadable'),
  };
}

/** Returns the targets that must be built, and brings the records of the others up to date. */
async function findStaleTargets(
  targets: readonly BuildTarget[],
  context: BuildContext,
): Promise<BuildTarget[]> {
  const { world, build, builder, signal } = context;
  const staleTargets: BuildTarget[] = [];
  const verifiedNames = new Set<string>();
  for (const target of targets) {
    signal?.throwIfAborted();
    const record: TargetRecord | undefined = build.targets[target.name];
    if (record && !builder.hasSameWorld(record)) delete record.sharingCells;
    if (record && (await isUpToDate(target, record, verifiedNames, context))) {
      record.worldFingerprint = world.fingerprint;
      for (const name of Object.keys(record.swatches)) verifiedNames.add(name);
    } else staleTargets.push(target);
  }
  return staleTargets;
}

/** @param verifiedNames The swatches of earlier targets. */
async function isUpToDate(
  target: BuildTarget,
  record: TargetRecord,
  verifiedNames: ReadonlySet<string>,
  { builder, files, signal }: BuildContext,
): Promise<boolean> {
  if (record.fit !== builder.fit || !(await builder.isCurrent(target, record, signal))) return false;
  for (const [name, expectedHash] of Object.entries(record.swatches))
    if (!verifiedNames.has(name) && !(await files.hasHash(name, expectedHash))) return false;
  return true;
}

/**
 * Builds and saves `staleTargets`, and returns the swatches of all `targets`. If two targets can write one map, the
 * first does, so results are saved in order whichever thread finishes first.
 */
async function buildTargets(
  targets: readonly BuildTarget[],
  staleTargets: readonly BuildTarget[],
  jobs: BuildJobs,
  context: BuildContext,
): Promise<Set<string>> {
  const { build, files, onProgress, signal } = context;
  const usedNames = new Set<string>();
  const staleSet = new Set(staleTargets);
  const results = runInOrder(staleTargets, jobs.concurrency, (target) => jobs.buildTarget(target, signal));
  // Current targets count from the start, so that the rate of progress gives the remaining time.
  let doneCount = targets.length - staleTargets.length;
  for (const target of targets) {
    if (staleSet.has(target)) {
      onProgress?.(doneCount++, targets.length, 'targets');
      signal?.throwIfAborted();
      const { value: built } = await results.next();
      await saveTarget(target, built as BuiltTarget, usedNames, context);
    }
    for (const name of Object.keys(build.targets[target.name].swatches)) usedNames.add(name);
  }
  await files.flush();
  onProgress?.(targets.length, targets.length, 'targets');
  return usedNames;
}

async function saveTarget(
  { name: targetName }: BuildTarget,
  { swatches, record }: BuiltTarget,
  usedNames: ReadonlySet<string>,
  { build, files }: BuildContext,
): Promise<void> {
  for (const { path, bytes } of swatches) {
    const name = getModSwatchPath(path);
    if (!usedNames.has(name)) await files.queueWrite(name, bytes, record.swatches[name]);
  }
  const previous: TargetRecord | undefined = build.targets[targetName];
  const hasSameNames = Object.keys(record.swatches).join() === Object.keys(previous?.swatches ?? {}).join();
  build.targets[targetName] = { ...record, sharingCells: hasSameNames ? previous?.sharingCells : undefined };
  await files.flushIfDue();
}

/** Sets the error of each changed seam, by the hash of its inputs. Only a seam with new inputs is measured. */
async function measureSeams(
  targets: readonly BuildTarget[],
  jobs: BuildJobs,
  { build, files, onProgress, signal }: BuildContext,
): Promise<void> {
  const seamsByKey = new Map<string, Seam>();
  for (const seam of listSeams(targets)) {
    const sides = seam.targets.map(({ name }, side) => {
      const { layout, sources, dependencies, report } = build.targets[name];
      return { layout, sources, dependencies, edgeHash: report.edgeHashes[seam.edgeIndices[side]] };
    });
    if (sides.some(({ edgeHash }) => edgeHash !== null))
      seamsByKey.set(hash('sha256', JSON.stringify(sides)), seam);
  }
  const listBuiltNames = ({ name }: BuildTarget): string[] =>
    [name, ...Object.keys(build.targets[name].dependencies)].flatMap((user) =>
      Object.keys(build.targets[user]?.swatches ?? {}),
    );
  const newSeams = [...seamsByKey].filter(([key]) => !(key in build.seamErrors));
  const errors = runInOrder(newSeams, jobs.concurrency, ([, seam]) =>
    jobs.measureSeam(seam, seam.targets.flatMap(listBuiltNames), signal),
  );
  for (const [index, [key]] of newSeams.entries()) {
    signal?.throwIfAborted();
    build.seamErrors[key] = (await errors.next()).value as number;
    onProgress?.(index + 1, newSeams.length, 'seams');
    await files.flushIfDue();
  }
  build.seamErrors = Object.fromEntries(seamsByKey.keys().map((key) => [key, build.seamErrors[key]]));
}

/** Sets `sharingCells` in each record that lacks it, with one search for them all. */
async function findSharingCells(
  targets: readonly BuildTarget[],
  { build, builder, signal }: BuildContext,
): Promise<void> {
  const writers = targets
    .map((target) => ({ target, record: build.targets[target.name] }))
    .filter(({ record }) => !record.sharingCells);
  const cellsByWriter = await builder.findSharingCells(writers, signal);
  for (const { target, record } of writers)
    record.sharingCells = (cellsByWriter.get(target.name) ?? []).map(({ i, j }) => [i, j]);
}
