/** The swatches of several mods, composed by their edits. They are read or built on demand, and nothing is written. */
import { LRUCache } from 'lru-cache';
import { sha256 } from '../codecs/sha256.ts';
import {
  BUILD_FILE,
  type BuildFile,
  createBuildFile,
  getModSwatchPath,
  readBuildFile,
  type TargetRecord,
} from '../documents/build-file.ts';
import { readAllBytes } from '../io/byte-source.ts';
import type { ProblemLog } from '../io/errors.ts';
import type { BuildTarget } from '../repaint/build-target.ts';
import { listSplatPaths } from '../repaint/repaint-near-field.ts';
import { findOwner, getUserName } from '../repaint/shared-maps.ts';
import { type BuiltSwatch, SwatchBuilder } from '../repaint/swatch-builder.ts';
import { MAP_KINDS, type World } from '../world/world.ts';
import { applyBuildSettings, getVisibleLayers, type Mod } from './mod.ts';

export interface ModSwatchesOptions {
  readonly log: ProblemLog;
  /** If set, swatches that were built with the other setting are not used. Default: as the mods were last built. */
  readonly fit?: boolean | undefined;
  /** The swatches of the same world that these replace. Their cache of encoded blocks is reused. */
  readonly previous?: ModSwatches | undefined;
}

export interface ModSwatch extends BuiltSwatch {
  /** The SHA-256 of `bytes`. */
  readonly hash: string;
}

interface ModBuild {
  readonly mod: Mod;
  readonly build: BuildFile;
}

/** Our choice: about eight tier 5 cells. */
const MAX_CACHED_BYTES = 64 * 2 ** 20;

/** Reads only the mods' build files. `mods` is bottom first. */
export async function openModSwatches(
  shippedWorld: World,
  mods: readonly Mod[],
  options: ModSwatchesOptions,
): Promise<ModSwatches> {
  const { log } = options;
  const builds = await Array.fromAsync(mods, async (mod) => ({
    mod,
    build:
      (await log.attempt(BUILD_FILE, () => readBuildFile(mod.directory, mod.version1?.swatches))) ??
      createBuildFile(),
  }));
  const fit = options.fit ?? builds.every(({ build }) => build.fit);
  const builder = new SwatchBuilder(shippedWorld, { log, fit, cache: options.previous?.builder.cache });
  const targets = await builder.listTargets(
    getVisibleLayers(builds.map(({ mod, build }) => applyBuildSettings(mod, build))),
  );
  return new ModSwatches(shippedWorld, builds, builder, targets, options);
}

export class ModSwatches {
  /** Each cell and region that the mods' paint reaches. */
  readonly targets: readonly BuildTarget[];
  readonly builder: SwatchBuilder;
  readonly #world: World;
  readonly #builds: readonly ModBuild[];
  readonly #log: ProblemLog;
  readonly #requiredFit: boolean | undefined;
  readonly #targetsByName: ReadonlyMap<string, BuildTarget>;
  /** For each target that has been read, the names of those whose maps it uses. */
  readonly #dependenciesByName = new Map<string, string[]>();
  readonly #swatchesByName = new LRUCache<string, ModSwatch[], BuildTarget>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: (swatches) => swatches.reduce((sum, { bytes }) => sum + bytes.length, 1),
    ignoreFetchAbort: true,
    fetchMethod: (_name, _stale, { context }) => this.#loadTarget(context),
  });

  constructor(
    world: World,
    builds: readonly ModBuild[],
    builder: SwatchBuilder,
    targets: readonly BuildTarget[],
    { log, fit }: ModSwatchesOptions,
  ) {
    this.targets = targets;
    this.builder = builder;
    this.#world = world;
    this.#builds = builds;
    this.#log = log;
    this.#requiredFit = fit;
    this.#targetsByName = new Map(targets.map((target) => [target.name, target]));
  }

  /** Returns the swatches that differ from the shipped ones. Concurrent calls share one read, which `signal` does not cancel. */
  async readTarget(target: BuildTarget, signal?: AbortSignal): Promise<readonly ModSwatch[]> {
    signal?.throwIfAborted();
    const swatches = await this.#swatchesByName.forceFetch(target.name, { context: target });
    signal?.throwIfAborted();
    return swatches;
  }

  /** Returns the replacement for the swatch or splat file at `gamePath`, or `undefined` if the mods leave it as shipped. */
  async readSwatch(gamePath: string, signal?: AbortSignal): Promise<ModSwatch | undefined> {
    for (const target of this.#findWriters(gamePath)) {
      if (!(await this.listGamePaths(target)).includes(gamePath)) continue;
      const swatch = (await this.readTarget(target, signal)).find(({ path }) => path === gamePath);
      if (swatch) return swatch;
    }
    return undefined;
  }

  /** Returns the names of the targets whose swatches may differ from those read from `previous`. Reads no file. */
  findChangedTargets(previous: ModSwatches | undefined): Set<string> {
    const previousTargets = previous ? previous.#targetsByName : new Map<string, BuildTarget>();
    const isFitChanged = previous !== undefined && previous.builder.fit !== this.builder.fit;
    const names = new Set(
      [...this.#targetsByName.keys(), ...previousTargets.keys()].filter(
        (name) => isFitChanged || this.#targetsByName.get(name)?.key !== previousTargets.get(name)?.key,
      ),
    );
    for (const [name, dependencies] of previous ? previous.#dependenciesByName : []) {
      if (dependencies.some((dependency) => names.has(dependency))) names.add(name);
      else if (!names.has(name)) this.#dependenciesByName.set(name, dependencies);
    }
    return names;
  }

  /** Returns a predicate for the game paths whose swatches may differ from those read from `previous`. */
  findChangedPaths(previous: ModSwatches | undefined): (gamePath: string) => boolean {
    const names = this.findChangedTargets(previous);
    return (gamePath) => {
      const owner = findOwner(this.#world, gamePath);
      return owner ? names.has(getUserName(owner)) : names.size > 0;
    };
  }

  /** Bottom first. */
  get mods(): Mod[] {
    return this.#builds.map(({ mod, build }) => applyBuildSettings(mod, build));
  }

  /** Returns the mods' build records that have the key of `target`. Reads no file. */
  listRecords({ name, key }: BuildTarget): TargetRecord[] {
    return this.#builds
      .flatMap(({ build }) => build.targets[name] ?? [])
      .filter((record) => record.key === key);
  }

  /** Returns whether a mod has a current build of `target`. */
  async isBuilt(target: BuildTarget): Promise<boolean> {
    for (const record of this.listRecords(target))
      if (await this.builder.isCurrent(target, record)) return true;
    return false;
  }

  /** Returns the names of the targets that one mod's paint reaches. */
  async listTargetNames(mod: Mod): Promise<string[]> {
    return (await this.builder.listTargets(getVisibleLayers([mod]))).map(({ name }) => name);
  }

  /** Returns whether `mod` wrote the file at `path` in its directory. Any other swatch there is a plain replacement. */
  isBuildOutput(mod: Mod, path: string): boolean {
    return this.#builds.some(
      (entry) => entry.mod === mod && Object.hasOwn(entry.build.swatches, path.toLowerCase()),
    );
  }

  /** A map that is named for no cell of the world is written by the first target that changes it. */
  #findWriters(gamePath: string): readonly BuildTarget[] {
    const owner = findOwner(this.#world, gamePath);
    if (!owner) return this.#world.getMapOwner(gamePath) ? this.targets : [];
    const target = this.#targetsByName.get(getUserName(owner));
    return target ? [target] : [];
  }

  /** Returns the game path of every file that `target` may replace. */
  async listGamePaths(target: BuildTarget): Promise<string[]> {
    const textureSets = await this.builder.readTextureSets(target);
    const refs = textureSets.flatMap((textureSet) => MAP_KINDS.flatMap((kind) => textureSet.refs[kind]));
    return [...refs.map(({ path }) => path), ...(await listSplatPaths(this.#world, target))];
  }

  async #loadTarget(target: BuildTarget): Promise<ModSwatch[]> {
    for (const { mod, build } of this.#builds) {
      const record = build.targets[target.name];
      if (!record || (this.#requiredFit ?? record.fit) !== record.fit) continue;
      if (!(await this.builder.isCurrent(target, record))) continue;
      const swatches = await Promise.all(
        Object.entries(record.swatches).map(([path, hash]) => this.#readBuiltFile(mod, path, hash)),
      );
      if (!swatches.every((swatch) => swatch !== undefined)) continue;
      this.#dependenciesByName.set(target.name, Object.keys(record.dependencies));
      return swatches;
    }
    const { swatches, record } = await this.builder.buildTarget(target);
    this.#dependenciesByName.set(target.name, Object.keys(record.dependencies));
    return swatches.map((swatch) => ({ ...swatch, hash: record.swatches[getModSwatchPath(swatch.path)] }));
  }

  /** Returns `undefined` if the file is missing, unreadable or has another hash. */
  async #readBuiltFile({ directory }: Mod, path: string, hash: string): Promise<ModSwatch | undefined> {
    const bytes = await this.#log.attempt(`${directory.name}/${path}`, async () => {
      const source = await directory.open(path);
      return source && readAllBytes(source);
    });
    return bytes && (await sha256(bytes)) === hash
      ? { path: path.replaceAll('/', '\\'), bytes, hash }
      : undefined;
  }
}
