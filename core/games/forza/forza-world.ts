/** Forza Horizon 6's terrain as a `World`. */

import type { Swatch } from '../../image/swatch.ts';
import { InputError, type ProblemLog } from '../../io/errors.ts';
import { createFlatSquare } from '../../math/geometry.ts';
import {
  CELL_METRES,
  type CellId,
  describeRange,
  getBoundingRange,
  SEA_LEVEL_METRES,
} from '../../world/cells.ts';
import type { NearFieldReader } from '../../world/near-field-reader.ts';
import type { Surface } from '../../world/surface.ts';
import {
  type Cell,
  type CellListing,
  COARSEST_MESH_LOD,
  type InstalledFiles,
  type MapOwner,
  PROXY_LOD,
  REGION_LOD,
  SEASONS,
  type Season,
  type World,
  type WorldOptions,
} from '../../world/world.ts';
import type { WorldFiles } from '../interface/game.ts';
import { type Catalogue, type CatalogueFile, type GameFile, openCatalogue } from './catalogue.ts';
import { CellMaps, type CellMaterial, formatOwnerName, type MapReferences } from './cell-maps.ts';
import { ClusterReader, type ClusterRequest } from './cluster-reader.ts';
import { computeFingerprint } from './fingerprint.ts';
import { type ModelMesh, parseModel } from './model.ts';
import { type ClusterName, parseTerrainName, type SwatchName } from './names.ts';
import { parseSplatCell } from './near-field-names.ts';
import { createNearFieldReader } from './near-field-reader.ts';
import { openShippedFiles, type ShippedFiles } from './shipped-files.ts';
import { decodeSurfacePart, isTerrainPart, mergeSurfaceParts, type SurfacePart } from './surfaces.ts';
import { parseSwatch, serialiseSwatch } from './swatch.ts';

export const FORZA_GAME_ID = 'forza-horizon-6';

interface CellPart extends SurfacePart {
  readonly modelPath: string;
  readonly material: CellMaterial;
}

/** Reads only names and archive directories. Whatever is skipped or guessed, now or later, goes to `log`. */
export async function openForzaWorld(
  files: WorldFiles,
  log: ProblemLog,
  { shipped = false }: WorldOptions = {},
): Promise<World> {
  const { directory } = files;
  // Taken first, so that a file that changes while the world opens gives another fingerprint next time.
  const fingerprint = await computeFingerprint(files);
  const catalogue = await openCatalogue(files, log);
  const shippedFiles = await openShippedFiles(catalogue, directory, shipped, log);
  const createShippedWorld = (): World =>
    new ForzaWorld(directory.name, shippedFiles?.catalogue ?? catalogue, log, { fingerprint });
  const world =
    shipped || !shippedFiles
      ? createShippedWorld()
      : new ForzaWorld(directory.name, catalogue, log, {
          installed: describeInstalledFiles(shippedFiles, createShippedWorld),
        });
  if (world.cells.length > 0) return world;
  const cause = log.all.find(({ kind }) => kind === 'unreadable');
  if (cause) throw new InputError(cause.reason, cause.file);
  throw new InputError(
    catalogue.isExtracted
      ? 'directory holds only distant proxy meshes, and no 512 m cell'
      : 'the archives hold no terrain',
    directory.name,
  );
}

/** Returns the cell or region that a swatch or a splat file is named for. */
export function parseMapOwner(path: string): MapOwner | undefined {
  const name = parseTerrainName(path);
  const cell = name?.cell ?? parseSplatCell(path);
  return cell && { cell, isRegion: name?.isRegion ?? false };
}

function describeInstalledFiles(
  { journal, catalogue }: ShippedFiles,
  createShippedWorld: () => World,
): InstalledFiles {
  const { entries } = journal;
  // Listing the near field searches every name.
  const nearFieldFiles = entries.keys().some(parseSplatCell) ? catalogue.listNearFieldFiles() : [];
  const filesByPath = new Map(
    [...catalogue.files, ...nearFieldFiles]
      .filter(({ path }) => entries.has(path))
      .map((file) => [file.path, file]),
  );
  return {
    isFromMod(path, identity) {
      const entry = entries.get(path);
      return entry !== undefined && filesByPath.has(path) && journal.isFromMod(entry, identity);
    },
    readShippedFile: (path, signal) => (filesByPath.get(path) as GameFile).read(signal),
    createShippedWorld,
  };
}

/** The terrain's own materials define the maps, largest mesh first. A road's apply only where those name none. */
function sortMaterialsByPrecedence(parts: readonly CellPart[]): CellMaterial[] {
  return parts
    .toSorted(
      (a, b) =>
        Number(isTerrainPart(b)) - Number(isTerrainPart(a)) ||
        b.geometry.indices.length - a.geometry.indices.length,
    )
    .map(({ material }) => material);
}

class ForzaWorld implements World {
  readonly gameId = FORZA_GAME_ID;
  readonly name: string;
  readonly fingerprint: string | undefined;
  readonly installed: InstalledFiles | undefined;
  readonly cells: readonly CellListing[];
  readonly regions: readonly CellId[];
  readonly #catalogue: Catalogue;
  readonly #log: ProblemLog;
  readonly #clusters: ClusterReader;
  readonly #maps: CellMaps;
  /** An extraction with swatches and no models. */
  readonly #isFlat: boolean;
  /** By owner name, in the order of `SEASONS`. Holds promises, so that concurrent calls share one read. */
  readonly #mapReferences = new Map<string, Promise<MapReferences[]>>();
  #nearField: { readonly reader: NearFieldReader<Season> | undefined } | undefined;

  constructor(
    name: string,
    catalogue: Catalogue,
    log: ProblemLog,
    { fingerprint, installed }: Pick<World, 'fingerprint' | 'installed'>,
  ) {
    this.name = name;
    this.fingerprint = fingerprint;
    this.installed = installed;
    this.#catalogue = catalogue;
    this.#log = log;
    const { cluster = [], swatch = [] } = Object.groupBy(catalogue.files, (file) => file.name.type);
    this.#clusters = new ClusterReader(name, cluster as CatalogueFile<ClusterName>[], catalogue, log);
    this.#maps = new CellMaps(swatch as CatalogueFile<SwatchName>[], log);

    const { groups } = this.#clusters;
    const cellsWithMeshes = groups.filter(({ isRegion, isProxy }) => !isRegion && !isProxy);
    const cellsWithMaps = [...this.#maps.byOwner.values()]
      .map(([[file]]) => file.name)
      .filter(({ isRegion }) => !isRegion);
    this.#isFlat = cellsWithMeshes.length === 0 && catalogue.isExtracted;
    if (this.#isFlat)
      log.guess(name, 'no terrain models were found, so the swatches lie on flat ground at sea level');
    else {
      for (const owner of cellsWithMaps)
        if (!this.#clusters.hasGroup({ ...owner, isProxy: false }))
          log.absent(formatOwnerName(owner), 'map files exist, but no mesh');
    }
    this.regions = groups.filter(({ isRegion }) => isRegion).map(({ cell }) => cell);
    this.cells = (this.#isFlat ? cellsWithMaps : cellsWithMeshes)
      .map((owner) => this.#createListing(owner))
      .sort((a, b) => a.i - b.i || a.j - b.j);
  }

  async readCell(
    { i, j }: CellId,
    season: Season,
    { detail: lod = 0, signal }: { detail?: number; signal?: AbortSignal } = {},
  ): Promise<Cell> {
    const owner = { cell: { i, j }, isRegion: lod === REGION_LOD };
    this.#requireListed(owner);
    const resolveMaps = (materials: readonly CellMaterial[]): Pick<Cell, 'maps' | 'uv'> =>
      this.#maps.resolveMaps(owner, season, this.#maps.findReferences(materials));
    if (this.#isFlat && !owner.isRegion) {
      const surfaces: Surface[] = [
        { family: 'flat', role: 'ground', geometry: createFlatSquare(CELL_METRES, SEA_LEVEL_METRES) },
      ];
      return { id: owner.cell, details: [0, PROXY_LOD], models: [], surfaces, ...resolveMaps([]) };
    }
    const { parts, lodRange } = await this.#readLod(owner, season, lod, signal);
    if (parts.length === 0 && !owner.isRegion)
      this.#log.absent(formatOwnerName(owner), `no mesh in ${season}`);
    return {
      id: owner.cell,
      details: lodRange,
      models: [...new Set(parts.map(({ modelPath }) => modelPath))].sort(),
      surfaces: mergeSurfaceParts(parts),
      ...resolveMaps(sortMaterialsByPrecedence(parts)),
    };
  }

  async readMaps({ i, j }: CellId, season: Season, signal?: AbortSignal): Promise<Pick<Cell, 'maps' | 'uv'>> {
    const owner = { cell: { i, j }, isRegion: false };
    this.#requireListed(owner);
    signal?.throwIfAborted();
    if (this.#isFlat) return this.#maps.resolveMaps(owner, season, this.#maps.findReferences([]));
    // The read is shared between callers, so `signal` does not cancel it.
    const pending = this.#mapReferences.get(formatOwnerName(owner)) ?? this.#readMapReferences(owner);
    this.#mapReferences.set(formatOwnerName(owner), pending);
    const references = await pending;
    signal?.throwIfAborted();
    return this.#maps.resolveMaps(owner, season, references[SEASONS.indexOf(season)]);
  }

  getMapsByName(id: CellId, season: Season): Cell['maps'] {
    return this.#maps.getMapsByName(id, season);
  }

  getNearField(): NearFieldReader<Season> | undefined {
    const readMapKey = async (id: CellId, season: Season): Promise<string> => {
      const { mainmap, submap } = this.#isListed({ cell: id, isRegion: false })
        ? (await this.readMaps(id, season)).maps
        : this.getMapsByName(id, season);
      return [mainmap, submap].map((tiers) => tiers.at(0)?.path).join();
    };
    this.#nearField ??= {
      reader: createNearFieldReader(this.#catalogue.listNearFieldFiles(), readMapKey, this.#log),
    };
    return this.#nearField.reader;
  }

  encodeSwatchFile(swatch: Swatch): Uint8Array {
    return serialiseSwatch(swatch);
  }

  decodeSwatchFile(bytes: Uint8Array): Swatch {
    return parseSwatch(bytes);
  }

  getMapOwner(path: string): MapOwner | undefined {
    return parseMapOwner(path);
  }

  #isListed({ cell, isRegion }: MapOwner): boolean {
    return (isRegion ? this.regions : this.cells).some(({ i, j }) => cell.i === i && cell.j === j);
  }

  #requireListed(owner: MapOwner): void {
    if (this.#isListed(owner)) return;
    throw new InputError(
      `world has no ${formatOwnerName(owner)}; its cells run from ${describeRange(getBoundingRange(this.cells))}`,
      this.name,
    );
  }

  #createListing(owner: MapOwner): CellListing {
    const maps = this.#maps.byOwner.get(formatOwnerName(owner)) ?? [];
    const tiers = new Set<number>();
    for (const files of maps) for (const { name } of files) tiers.add(name.tier);
    const seasons = SEASONS.filter((season) => maps.some(([{ name }]) => name.season === season));
    return { ...owner.cell, seasons, tiers: [...tiers].sort() };
  }

  /** A coarse LOD is used only if it is complete, since a hole in it would hide ground that a finer one has. */
  async #readLod(
    owner: MapOwner,
    season: Season,
    lod: number,
    signal?: AbortSignal,
  ): Promise<{ parts: readonly CellPart[]; lodRange: Cell['details'] }> {
    const isDistant = lod > COARSEST_MESH_LOD;
    const { parts, isComplete, ...selection } = await this.#readParts({
      group: { ...owner, isProxy: lod === PROXY_LOD },
      season,
      lod: isDistant ? 0 : lod,
      readModel: async (file) => parseModel(await file.read(signal)),
    });
    const lodRange = isDistant ? ([lod, lod] as const) : selection.lodRange;
    if (lodRange[0] === 0 || (isComplete && parts.length > 0)) return { parts, lodRange };
    if (owner.isRegion) return { parts: [], lodRange };
    const finer = await this.#readLod(owner, season, lodRange[0] - 1, signal);
    return { parts: finer.parts, lodRange: [finer.lodRange[0], lodRange[1]] };
  }

  #readParts(request: ClusterRequest) {
    return this.#clusters.readParts(
      request,
      (mesh, material, modelPath): CellPart => ({
        ...decodeSurfacePart(mesh, material, request.group.cell, this.#catalogue),
        modelPath,
        material,
      }),
    );
  }

  /** Reads each of the cell's models once, for all seasons. A result that a failed read may have changed is not cached. */
  async #readMapReferences(owner: MapOwner): Promise<MapReferences[]> {
    const models = new Map<CatalogueFile, Promise<ModelMesh[]>>();
    const readModel = (file: CatalogueFile): Promise<ModelMesh[]> => {
      const pending = models.get(file) ?? file.read().then(parseModel);
      models.set(file, pending);
      return pending;
    };
    const readSeason = async (season: Season) => {
      const request = { group: { ...owner, isProxy: false }, season, lod: 0, readModel };
      const { parts, isComplete } = await this.#clusters.readParts(request, (_mesh, material) => material);
      // Only materials that disagree need geometry, whose size decides between them.
      const materials = this.#maps.hasConflict(parts)
        ? sortMaterialsByPrecedence((await this.#readParts(request)).parts)
        : parts;
      return { references: this.#maps.findReferences(materials), isComplete };
    };
    let isCacheable = false;
    try {
      const results = await Promise.all(SEASONS.map(readSeason));
      isCacheable = results.every(({ isComplete }) => isComplete);
      return results.map(({ references }) => references);
    } finally {
      if (!isCacheable) this.#mapReferences.delete(formatOwnerName(owner));
    }
  }
}
