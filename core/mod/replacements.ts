/** Mods and plain directories of swatches, laid over a world. A mod's swatches are read or built as cells ask for them. */
import { sha256 } from '../codecs/sha256.ts';
import type { SwatchOverride, SwatchRef } from '../image/swatch.ts';
import { InputError, type ProblemLog } from '../io/errors.ts';
import { findOwner, getUserName } from '../repaint/shared-maps.ts';
import type { CellId } from '../world/cells.ts';
import type { NearFieldReader, SplatFile, SplatRef } from '../world/near-field-reader.ts';
import type { ReplacementFile } from '../world/replacements.ts';
import { type Cell, createMapKindRecord, decorateWorld, type Season, type World } from '../world/world.ts';
import type { Mod } from './mod.ts';
import type { ModSwatches } from './mod-swatches.ts';

/** A mod, or a plain directory of swatches. */
export interface ReplacementSource {
  readonly name: string;
  readonly mod: Mod | undefined;
  /** Every swatch in its directory, including a mod's build output. */
  readonly files: readonly ReplacementFile[];
}

/** Bottom first. */
export interface ReplacementSet {
  readonly sources: readonly ReplacementSource[];
  /** Shows the ground without the sources, even where they are installed. */
  readonly isHidden?: boolean | undefined;
}

interface ResolvedSet {
  readonly sources: readonly ReplacementSource[];
  readonly swatches: ModSwatches | undefined;
  /** The swatches that no mod wrote. */
  readonly filesByTargetPath: ReadonlyMap<string, ReplacementFile>;
}

const EMPTY_SET: ResolvedSet = { sources: [], swatches: undefined, filesByTargetPath: new Map() };

/** A world with replacements. They are looked up on each read, so they can change while its maps are in use. */
export class ModdedWorld {
  readonly world: World;
  readonly #base: World;
  readonly #log: ProblemLog;
  #shippedWorld: World | undefined;
  #current: Promise<ResolvedSet> = Promise.resolve(EMPTY_SET);
  /** The last set that was valid, and the last swatches, which keep their cache while the mods are hidden. */
  #resolved = EMPTY_SET;
  #lastSwatches: ModSwatches | undefined;

  constructor(base: World, log: ProblemLog) {
    this.#base = base;
    this.#log = log;
    const replaceMaps = (maps: Cell['maps']): Cell['maps'] =>
      createMapKindRecord((kind) => maps[kind].map((ref) => this.#replaceSwatch(ref)));
    const replaceIn = async <T extends Pick<Cell, 'maps'>>(pending: Promise<T>): Promise<T> => {
      const [source] = await Promise.all([pending, this.#current]);
      return { ...source, maps: replaceMaps(source.maps) };
    };
    this.world = decorateWorld(base, {
      getMapsByName: (id, season) => replaceMaps(base.getMapsByName(id, season)),
      readMaps: (id, season, signal) => replaceIn(base.readMaps(id, season, signal)),
      readCell: (id, season, options) => replaceIn(base.readCell(id, season, options)),
      getNearField: () => {
        const reader = base.getNearField();
        return reader && this.#replaceSplats(reader);
      },
    });
  }

  /**
   * Replaces the whole set. Returns a predicate for the swatch and splat paths that may now read differently. If the set is
   * invalid, this and every read throw.
   */
  async setReplacements(set: ReplacementSet): Promise<(swatchPath: string) => boolean> {
    const resolveSet = (): Promise<ResolvedSet> => this.#resolveSet(set);
    this.#current = this.#current.then(resolveSet, resolveSet);
    const current = await this.#current;
    const previous = this.#resolved;
    this.#resolved = current;
    const isEditChanged =
      current.swatches?.findChangedPaths(previous.swatches) ?? previous.swatches?.findChangedPaths(undefined);
    return (path) =>
      isEditChanged?.(path) ||
      previous.filesByTargetPath.has(path) ||
      current.filesByTargetPath.has(path) ||
      this.#isInstalledFrom(previous, path) !== this.#isInstalledFrom(current, path);
  }

  /** The world without any mod, including those that are installed. */
  get shippedWorld(): World {
    return this.#getShippedWorld();
  }

  /** Returns the swatches of the current mods, or `undefined` if there is none or they are hidden. */
  async readSwatches(): Promise<ModSwatches | undefined> {
    return (await this.#current).swatches;
  }

  async #resolveSet({ sources, isHidden }: ReplacementSet): Promise<ResolvedSet> {
    if (isHidden) return { ...EMPTY_SET, sources };
    const mods = sources.flatMap(({ mod }) => mod ?? []);
    const swatches = mods.length > 0 ? await this.#openSwatches(mods) : undefined;
    const plainSources = sources.map(({ name, mod, files }) => ({
      name,
      mod,
      files: files.filter(({ path }) => !(mod && swatches?.isBuildOutput(mod, path.slice(name.length + 1)))),
    }));
    await this.#requireNoCollision(plainSources, swatches);
    const files = plainSources.flatMap((source) => source.files);
    return {
      sources,
      swatches,
      filesByTargetPath: new Map(
        files.flatMap((file) => file.targetPaths.map((path) => [path, file] as const)),
      ),
    };
  }

  async #openSwatches(mods: readonly Mod[]): Promise<ModSwatches> {
    const { openModSwatches } = await import('./mod-swatches.ts');
    this.#lastSwatches = await openModSwatches(this.#getShippedWorld(), mods, {
      log: this.#log,
      previous: this.#lastSwatches,
    });
    return this.#lastSwatches;
  }

  /** A plain swatch has no edits to compose, so no other source may change its cell or region. */
  async #requireNoCollision(
    sources: readonly ReplacementSource[],
    swatches: ModSwatches | undefined,
  ): Promise<void> {
    if (sources.length < 2 || sources.every(({ files }) => files.length === 0)) return;
    const areas = await Array.fromAsync(sources, async ({ name, mod, files }) => {
      const owners = files.flatMap(({ targetPaths }) => findOwner(this.#base, targetPaths[0]) ?? []);
      const plain = new Set(owners.map(getUserName));
      const painted = mod && swatches ? await swatches.listTargetNames(mod) : [];
      return { name, plain, changed: plain.union(new Set(painted)) };
    });
    for (const { name, plain } of areas)
      for (const other of areas) {
        const [collision] = other.name === name ? [] : plain.intersection(other.changed);
        if (collision)
          throw new InputError(
            `plain swatches cannot be composed with ${other.name}, which also changes the maps of ${collision}`,
            name,
          );
      }
  }

  /** An open world is assumed not to change, so a fingerprint of its own lets the builder read each swatch once. */
  #getShippedWorld(): World {
    const world = this.#shippedWorld ?? this.#base.installed?.createShippedWorld() ?? this.#base;
    this.#shippedWorld ??= decorateWorld(world, { fingerprint: world.fingerprint ?? crypto.randomUUID() });
    return this.#shippedWorld;
  }

  #isInstalledFrom({ sources }: ResolvedSet, path: string): boolean {
    return sources.some(({ name, mod }) =>
      this.#base.installed?.isFromMod(path, { id: mod?.id, path: name }),
    );
  }

  #replaceSwatch(ref: SwatchRef): SwatchRef {
    const findOverride = async (signal?: AbortSignal): Promise<SwatchOverride | undefined> => {
      const override = await this.#findOverride(
        ref.path,
        (bytes, file) => file?.parse(bytes) ?? this.#base.decodeSwatchFile(bytes),
        signal,
      );
      return override && { swatch: override.value, version: override.version };
    };
    return {
      ...ref,
      findOverride,
      read: async (signal) => (await findOverride(signal))?.swatch ?? ref.read(signal),
    };
  }

  #replaceSplats(reader: NearFieldReader<Season>): NearFieldReader<Season> {
    const decodeFile = (bytes: Uint8Array): SplatFile => ({ bytes, splat: reader.decodeSplatFile(bytes) });
    const findSplatFile = async (cell: CellId, season: Season): Promise<SplatRef | undefined> => {
      const ref = await reader.findSplatFile(cell, season);
      return (
        ref && {
          ...ref,
          read: async () => (await this.#findOverride(ref.path, decodeFile))?.value ?? ref.read(),
        }
      );
    };
    return {
      layerNames: reader.layerNames,
      findSplatFile,
      readSplat: async (cell, season) => (await (await findSplatFile(cell, season))?.read())?.splat,
      readLayerRecord: (layer, ring) => reader.readLayerRecord(layer, ring),
      decodeSplatFile: (bytes) => reader.decodeSplatFile(bytes),
    };
  }

  /** An unreadable plain file is logged, and the original is used. */
  async #findOverride<T>(
    path: string,
    decode: (bytes: Uint8Array, plainFile?: ReplacementFile) => T,
    signal?: AbortSignal,
  ): Promise<{ value: T; version: string } | undefined> {
    const current = await this.#current;
    const built = await current.swatches?.readSwatch(path, signal);
    // The bytes are cached, and a worker transfers those that it returns.
    if (built) return { value: decode(built.bytes.slice()), version: built.hash };
    const file = current.filesByTargetPath.get(path);
    const plain = await (file &&
      this.#log.attempt(file.path, async () => {
        const bytes = await file.read(signal);
        return { value: decode(bytes, file), version: await sha256(bytes) };
      }));
    if (plain || !this.#base.installed || !this.#isInstalledFrom(current, path)) return plain;
    return { value: decode(await this.#base.installed.readShippedFile(path, signal)), version: 'shipped' };
  }
}
