/** Builds a mod's swatches one cell or region at a time, and verifies the records of earlier builds. */
import { sha256, sha256Text } from '../codecs/sha256.ts';
import { getModSwatchPath, type TargetRecord } from '../documents/build-file.ts';
import type { SwatchRef } from '../image/swatch.ts';
import type { ProblemLog } from '../io/errors.ts';
import type { CellId } from '../world/cells.ts';
import type { Tier } from '../world/mip-chain.ts';
import {
  createMapKindRecord,
  createMapKindRecordAsync,
  MAP_KINDS,
  SEASONS,
  type World,
} from '../world/world.ts';
import { BuildCache } from './build-cache.ts';
import { type BuildTarget, listBuildTargets } from './build-target.ts';
import type { Layer } from './layer.ts';
import { NearInputs } from './near-inputs.ts';
import { hasNearPaint, listSplatPaths, repaintNearField } from './repaint-near-field.ts';
import { type RepaintedTarget, repaintTarget } from './repaint-target.ts';
import { addSplatReports } from './report.ts';
import { bindRules } from './rule-layers.ts';
import { measureSeamError, type Seam, type SeamSide } from './seams.ts';
import { findSharingCells, getUserName } from './shared-maps.ts';
import type { TextureSet } from './texture-set.ts';

export interface SwatchBuilderOptions {
  readonly log: ProblemLog;
  /** Whether to lower the quality of a swatch that exceeds its slot until it fits. Default: `true`. */
  readonly fit?: boolean | undefined;
  /** Pass the same cache to successive builders, so that only the tiles that a change reaches are encoded. */
  readonly cache?: BuildCache | undefined;
}

export interface BuiltSwatch {
  /** The game path of the swatch or splat file that it replaces. */
  readonly path: string;
  /** The whole file: the shipped one, with only its changed blocks replaced. */
  readonly bytes: Uint8Array;
}

export interface BuiltTarget {
  /** A swatch that the paint does not change is left out. */
  readonly swatches: readonly BuiltSwatch[];
  readonly record: TargetRecord;
}

/** Returns the built file that replaces the swatch at `gamePath`, if there is one. */
export type BuiltFileReader = (gamePath: string) => Promise<Uint8Array | undefined>;

type BuildInputs = Pick<TargetRecord, 'dependencies' | 'sources'>;

export class SwatchBuilder {
  readonly fit: boolean;
  readonly cache: BuildCache;
  readonly #world: World;
  readonly #log: ProblemLog;

  constructor(shippedWorld: World, { log, fit = true, cache = new BuildCache() }: SwatchBuilderOptions) {
    this.fit = fit;
    this.cache = cache;
    this.#world = shippedWorld;
    this.#log = log;
  }

  /** Returns each cell, then each region, that `layers` reach. Reads no file. */
  listTargets(layers: readonly Layer[]): Promise<BuildTarget[]> {
    return listBuildTargets(this.#world, layers);
  }

  async buildTarget(target: BuildTarget, signal?: AbortSignal): Promise<BuiltTarget> {
    const inputs: BuildInputs = { dependencies: {}, sources: {} };
    const farField = await this.#repaint(target, inputs, [], signal);
    const { splats, nearSources } = await this.#repaintSplats(target, inputs, signal);
    const swatches = [
      ...farField.tiers.map(({ path, swatch }) => ({ path, bytes: this.#world.encodeSwatchFile(swatch) })),
      ...splats.flatMap(({ path, bytes }) => (bytes ? [{ path, bytes }] : [])),
    ];
    const report = addSplatReports(
      farField.report,
      splats.map((splat) => splat.report),
    );
    const hashes = await Promise.all(swatches.map(({ bytes }) => sha256(bytes)));
    for (const { file, reason } of report.notices) this.#log.notice(file, reason);
    const record = {
      key: target.key,
      fit: this.fit,
      dependencies: inputs.dependencies,
      layout: await this.#hashLayout(target, await this.#readInputSets(target, inputs, signal)),
      // The reads finish in any order.
      sources: Object.fromEntries(Object.entries(inputs.sources).sort()),
      nearSources,
      worldFingerprint: this.#world.fingerprint,
      swatches: Object.fromEntries(
        swatches.map(({ path }, index) => [getModSwatchPath(path), hashes[index]]),
      ),
      report,
    };
    return { swatches, record };
  }

  /**
   * Returns whether `record` was built from the paint and the shipped swatches that `target` now has. It reads no
   * file while the world's fingerprint is unchanged.
   */
  async isCurrent(target: BuildTarget, record: TargetRecord, signal?: AbortSignal): Promise<boolean> {
    const hasSamePaint =
      record.key === target.key &&
      Object.entries(record.dependencies).every(
        ([name, key]) => (target.targetsByName.get(name)?.key ?? null) === key,
      );
    if (!hasSamePaint) return false;
    const sourceHashes = [...Object.values(record.sources), ...record.nearSources.map(({ hash }) => hash)];
    if (this.hasSameWorld(record) && !sourceHashes.includes(null)) return true;
    const textureSets = await this.#readInputSets(target, record, signal);
    if ((await this.#hashLayout(target, textureSets)) !== record.layout) return false;
    const refsByPath = new Map(
      textureSets.flatMap(({ refs }) => Object.values(refs).flat()).map((ref) => [ref.path, ref]),
    );
    for (const [path, hash] of Object.entries(record.sources)) {
      const ref = refsByPath.get(path);
      if (!ref || ((await this.#readSource(ref, signal))?.hash ?? null) !== hash) return false;
    }
    const nearInputs = this.#openNearInputs(target);
    return nearInputs ? nearInputs.verifySources(record.nearSources) : record.nearSources.length === 0;
  }

  /** Returns whether the world's files are known to be those that `record` was built from. */
  hasSameWorld({ worldFingerprint }: TargetRecord): boolean {
    return worldFingerprint !== undefined && worldFingerprint === this.#world.fingerprint;
  }

  /** Returns the other cells that use a swatch of each record, by the name of its target. */
  async findSharingCells(
    writers: readonly { target: BuildTarget; record: TargetRecord }[],
    signal?: AbortSignal,
  ): Promise<Map<string, CellId[]>> {
    const changes = await Array.fromAsync(writers, async ({ target, record }) =>
      (await this.readTextureSets(target, signal)).flatMap(({ refs }) =>
        MAP_KINDS.flatMap((kind) =>
          refs[kind]
            .filter(({ path }) => getModSwatchPath(path) in record.swatches)
            .map(({ path }) => [path, { kind, writer: target }] as const),
        ),
      ),
    );
    return findSharingCells(this.#world, changes.flat(), signal);
  }

  /** Returns the largest error of `seam` in any season and tier, in 255ths of sRGB. */
  async measureSeam(seam: Seam, readBuiltFile: BuiltFileReader, signal?: AbortSignal): Promise<number> {
    const setsBySide = await Promise.all(seam.targets.map((target) => this.readTextureSets(target, signal)));
    const indicesBySeason = SEASONS.map((season) =>
      setsBySide.map((sets) => sets.findIndex(({ seasons }) => seasons.includes(season))),
    );
    let maxError = 0;
    for (const indices of new Map(indicesBySeason.map((pair) => [pair.join(), pair])).values()) {
      const textureSets = indices.map((index, side) => setsBySide[side][index]);
      const refs = textureSets.flatMap(({ refs: { mainmap, submap } }) => [...mainmap, ...submap]);
      const files = new Map(
        await Array.fromAsync(refs, async ({ path }) => [path, await readBuiltFile(path)] as const),
      );
      if (!files.values().some(Boolean)) continue;
      const sides = await Array.fromAsync(textureSets, (textureSet) =>
        this.#readSeamSide(textureSet, files, signal),
      );
      maxError = Math.max(maxError, measureSeamError(seam, sides));
    }
    return maxError;
  }

  readTextureSets(target: BuildTarget, signal?: AbortSignal): Promise<TextureSet[]> {
    return this.cache.readTextureSets(this.#world, target, signal);
  }

  /** @param dependentNames The targets that wait for this one. Two cells that use each other's maps see the shipped ones. */
  async #repaint(
    target: BuildTarget,
    inputs: BuildInputs,
    dependentNames: readonly string[],
    signal: AbortSignal | undefined,
  ): Promise<RepaintedTarget> {
    return repaintTarget(target, await this.readTextureSets(target, signal), {
      world: this.#world,
      fit: this.fit,
      cache: this.cache,
      signal,
      readTiers: (refs) => this.#readTiers(refs, inputs.sources, signal),
      repaintOwner: async (user) => {
        const name = getUserName(user);
        const owner = target.targetsByName.get(name);
        inputs.dependencies[name] = owner?.key ?? null;
        if (!owner || dependentNames.includes(name)) return [];
        return (await this.#repaint(owner, inputs, [...dependentNames, target.name], signal)).tiers;
      },
    });
  }

  async #repaintSplats(target: BuildTarget, { sources }: BuildInputs, signal: AbortSignal | undefined) {
    const inputs = this.#openNearInputs(target);
    if (!inputs) return { splats: [], nearSources: [] };
    const splats = await repaintNearField(target, await this.readTextureSets(target, signal), {
      world: this.#world,
      fit: this.fit,
      cache: this.cache,
      signal,
      inputs,
      readTiers: (refs) => this.#readTiers(refs, sources, signal),
    });
    return { splats, nearSources: inputs.listSources() };
  }

  #openNearInputs(target: BuildTarget): NearInputs | undefined {
    return hasNearPaint(target) ? NearInputs.open(this.#world, this.cache) : undefined;
  }

  /** Returns the texture sets of `target` and of its painted dependencies. */
  async #readInputSets(
    target: BuildTarget,
    { dependencies }: BuildInputs,
    signal?: AbortSignal,
  ): Promise<TextureSet[]> {
    const owners = Object.keys(dependencies).flatMap((name) => target.targetsByName.get(name) ?? []);
    return (await Array.fromAsync([target, ...owners], (user) => this.readTextureSets(user, signal))).flat();
  }

  /** Covers the maps' paths and slots, and the meshes and splats that rules read. */
  async #hashLayout(target: BuildTarget, textureSets: readonly TextureSet[]): Promise<string> {
    const { targetsByName } = target;
    const layout = await Array.fromAsync(textureSets, async (textureSet) => {
      const { uv, seasons, refs } = textureSet;
      const { stack = [] } = targetsByName.get(getUserName(textureSet)) ?? {};
      const layers = await bindRules(stack, textureSet, this.cache.getRuleInputs(this.#world));
      const slots = MAP_KINDS.map((kind) => refs[kind].map(({ path, slot }) => [path, slot]));
      return [uv, seasons, slots, layers.flatMap(({ binding }) => binding?.key ?? [])];
    });
    return sha256Text(JSON.stringify([layout, await listSplatPaths(this.#world, target)]));
  }

  /** Adds each hash to `sources`. An unreadable tier is logged and omitted, so it is not repainted. */
  async #readTiers(
    refs: readonly SwatchRef[],
    sources: BuildInputs['sources'],
    signal?: AbortSignal,
  ): Promise<Tier[]> {
    const results = await Promise.all(refs.map((ref) => this.#readSource(ref, signal)));
    for (const [index, { path }] of refs.entries()) sources[path] = results[index]?.hash ?? null;
    return results.flatMap((result) => result?.tier ?? []);
  }

  #readSource(
    { path, tier, read }: SwatchRef,
    signal?: AbortSignal,
  ): Promise<{ tier: Tier; hash: string } | undefined> {
    const readAndHash = async () => {
      const swatch = await read(signal);
      return { tier: { path, tier, swatch }, hash: await sha256(this.#world.encodeSwatchFile(swatch)) };
    };
    const { fingerprint } = this.#world;
    return this.#log.attempt(path, () =>
      fingerprint === undefined
        ? readAndHash()
        : this.cache.memoise(
            `source ${fingerprint} ${path}`,
            readAndHash,
            (source) => source.tier.swatch.data.length,
          ),
    );
  }

  async #readSeamSide(
    { uv, refs }: TextureSet,
    builtFiles: ReadonlyMap<string, Uint8Array | undefined>,
    signal?: AbortSignal,
  ): Promise<SeamSide> {
    const before = await createMapKindRecordAsync((kind) =>
      this.#readTiers(kind === 'gloss' ? [] : refs[kind], {}, signal),
    );
    const replaceBlocks = (tier: Tier): Tier => {
      const { swatch } = tier;
      const start = swatch.container?.dataOffset ?? 0;
      const data = builtFiles.get(tier.path)?.subarray(start, start + swatch.data.length);
      return data ? { ...tier, swatch: { ...swatch, data } } : tier;
    };
    return { uv, before, after: createMapKindRecord((kind) => before[kind].map(replaceBlocks)) };
  }
}
