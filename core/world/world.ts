/** What the rest of Farfield knows about a game: cells of geometry and maps, independent of file naming. */

import type { Swatch, SwatchRef } from '../image/swatch.ts';
import { InputError } from '../io/errors.ts';
import { type Box, type Geometry, getGeometryBounds, mergeGeometry } from '../math/geometry.ts';
import {
  CELL_METRES,
  type CellId,
  type CellRange,
  describeRange,
  filterCellsInRange,
  getBoundingRange,
  getCellCorner,
  REGION_CELLS,
} from './cells.ts';
import type { NearFieldReader } from './near-field-reader.ts';
import type { Surface } from './surface.ts';
import type { UvTransform } from './uv-transform.ts';

/** Observed, in the game's order. */
export const SEASONS = ['spring', 'summer', 'autumn', 'winter'] as const;
export type Season = (typeof SEASONS)[number];

/** A mainmap holds the normal and the luminance, a submap the chroma, and a gloss map the roughness. */
export const MAP_KINDS = ['mainmap', 'submap', 'gloss'] as const;
export type MapKind = (typeof MAP_KINDS)[number];

/** Observed: tier 1 is 128 texels wide, and each tier doubles the one before. */
export const FINEST_TIER = 5;

/**
 * A cell's LODs. 0 to 2 are levels of its own meshes, the next is a single proxy mesh for
 * distant viewing, and the last is the whole region that the id names.
 */
export const COARSEST_MESH_LOD = 2;
export const PROXY_LOD = 3;
export const REGION_LOD = 4;

export interface Cell {
  readonly id: CellId;
  /** Every LOD in this range has these same surfaces. */
  readonly details: readonly [finest: number, coarsest: number];
  /** The files that the surfaces came from. */
  readonly models: readonly string[];
  readonly surfaces: readonly Surface[];
  /** Each map's tiers, coarsest first. A map that could not be found has none. */
  readonly maps: Readonly<Record<MapKind, readonly SwatchRef[]>>;
  readonly uv: UvTransform;
}

/** A cell, with the seasons and tiers that its files are named for. */
export interface CellListing extends CellId {
  readonly seasons: readonly Season[];
  readonly tiers: readonly number[];
}

export interface WorldOptions {
  /** Reads the shipped bytes of every entry that an installed mod has replaced. */
  readonly shipped?: boolean | undefined;
}

export interface World {
  /** The `Game.id` of the game that opened it. */
  readonly gameId: string;
  readonly name: string;
  /** If set, two worlds with the same value read the same data. `decorateWorld` drops it. */
  readonly fingerprint?: string | undefined;
  /** Never empty. */
  readonly cells: readonly CellListing[];
  /** The regions that have a mesh of their own. One may have no cells. */
  readonly regions: readonly CellId[];
  /** The regions whose own maps no longer match their cells'. They must be drawn cell by cell. */
  readonly mixedRegions?: readonly CellId[] | undefined;
  /** Set if the world shows files that mods have installed. */
  readonly installed?: InstalledFiles | undefined;
  /**
   * What cannot be read is logged and left out; only a cell that the world lacks is an error. A coarse LOD
   * that is missing or damaged falls back to a finer one; such a region has no surfaces.
   */
  readCell(id: CellId, season: Season, options?: { detail?: number; signal?: AbortSignal }): Promise<Cell>;
  /** Returns the `maps` and `uv` that `readCell` would at LOD 0, without building surfaces. One read serves all seasons. */
  readMaps(id: CellId, season: Season, signal?: AbortSignal): Promise<Pick<Cell, 'maps' | 'uv'>>;
  /** Returns a cell's maps by file name alone, with no I/O. Its materials may reference others. */
  getMapsByName(id: CellId, season: Season): Cell['maps'];
  /** Returns `undefined` if the world has no near field of its own. The first call searches all its names. */
  getNearField(): NearFieldReader<Season> | undefined;
  /** Serialises a swatch that was read from this world, with its current blocks, as a replacement file. */
  encodeSwatchFile(swatch: Swatch): Uint8Array;
  decodeSwatchFile(bytes: Uint8Array): Swatch;
  /** Returns the cell or region that the map or splat file at `path` is named for, which the world may lack. */
  getMapOwner(path: string): MapOwner | undefined;
}

/** A mod's `id`, if it has a mod file, and the name of its directory. */
export interface ModIdentity {
  readonly id?: string | undefined;
  readonly path: string;
}

export interface InstalledFiles {
  /** Returns whether the file at `gamePath` was installed from the mod, alone or composed with others. */
  isFromMod(gamePath: string, identity: ModIdentity): boolean;
  /** `gamePath` must be that of an installed file. */
  readShippedFile(gamePath: string, signal?: AbortSignal): Promise<Uint8Array>;
  createShippedWorld(): World;
}

export interface MapOwner {
  readonly cell: CellId;
  readonly isRegion: boolean;
}

/** Returns a world that delegates to `world` for every member that `overrides` lacks. */
export function decorateWorld(world: World, overrides: Partial<World>): World {
  return {
    gameId: world.gameId,
    name: world.name,
    cells: world.cells,
    regions: world.regions,
    mixedRegions: world.mixedRegions,
    installed: world.installed,
    readCell: (id, season, options) => world.readCell(id, season, options),
    readMaps: (id, season, signal) => world.readMaps(id, season, signal),
    getMapsByName: (id, season) => world.getMapsByName(id, season),
    getNearField: () => world.getNearField(),
    encodeSwatchFile: (swatch) => world.encodeSwatchFile(swatch),
    decodeSwatchFile: (bytes) => world.decodeSwatchFile(bytes),
    getMapOwner: (path) => world.getMapOwner(path),
    ...overrides,
  };
}

/** Returns `world` with each tier of each far-field map passed through `decorateRef`. */
export function decorateMaps(
  world: World,
  decorateRef: (ref: SwatchRef, kind: MapKind, season: Season) => SwatchRef,
): World {
  const decorate = <T extends Pick<Cell, 'maps'>>(source: T, season: Season): T => ({
    ...source,
    maps: createMapKindRecord((kind) => source.maps[kind].map((ref) => decorateRef(ref, kind, season))),
  });
  return decorateWorld(world, {
    getMapsByName: (id, season) => decorate({ maps: world.getMapsByName(id, season) }, season).maps,
    readMaps: async (id, season, signal) => decorate(await world.readMaps(id, season, signal), season),
    readCell: async (id, season, options) => decorate(await world.readCell(id, season, options), season),
  });
}

export function mergeCellSurfaces(cell: Cell, role: Surface['role']): Geometry {
  return mergeGeometry(
    cell.surfaces.filter((surface) => surface.role === role).map(({ geometry }) => geometry),
  );
}

export function createMapKindRecord<T>(create: (kind: MapKind) => T): Record<MapKind, T> {
  return { mainmap: create('mainmap'), submap: create('submap'), gloss: create('gloss') };
}

export async function createMapKindRecordAsync<T>(
  create: (kind: MapKind) => Promise<T>,
): Promise<Record<MapKind, T>> {
  const values = await Promise.all(MAP_KINDS.map(create));
  return createMapKindRecord((kind) => values[MAP_KINDS.indexOf(kind)]);
}

export function getLodWidthMetres(lod: number): number {
  return CELL_METRES * (lod === REGION_LOD ? REGION_CELLS : 1);
}

/** Returns the width of a far-field map. */
export function getTierTexels(tier: number): number {
  return 64 << tier;
}

/** In world metres. `null` if it has no triangles. */
export function getCellWorldBounds({ id, surfaces }: Cell): Box | null {
  const [x, z] = getCellCorner(id);
  const { min, max } = getGeometryBounds(surfaces.map(({ geometry }) => geometry));
  return min[0] > max[0]
    ? null
    : { min: [min[0] + x, min[1], min[2] + z], max: [max[0] + x, max[1], max[2] + z] };
}

/** Returns the world's cells in `range`. Throws `InputError` if there is none. */
export function requireCellsInRange(
  { name, cells }: Pick<World, 'name' | 'cells'>,
  range: CellRange,
): CellListing[] {
  const matches = filterCellsInRange(cells, range);
  if (matches.length > 0) return matches;
  throw new InputError(
    `world has no cells from ${describeRange(range)}; its cells run from ${describeRange(getBoundingRange(cells))}`,
    name,
  );
}
