/** A cell or a region as the game's files: models at each LOD, maps at each tier, and roads' textures. */
import { PARAMETER_BY_MAP } from '../../core/games/forza/cell-maps.ts';
import type { ParameterValue } from '../../core/games/forza/material.ts';
import { formatCellLabel, getGamePath, hashTexturePath } from '../../core/games/forza/names.ts';
import type { Swatch } from '../../core/image/swatch.ts';
import type { Geometry } from '../../core/math/geometry.ts';
import { getTextureKind, type RoadSlot, type RoadTextureKind } from '../../core/shading/roads.ts';
import { type CellId, getCellCorner } from '../../core/world/cells.ts';
import { getStandardUvTransform, type UvTransform } from '../../core/world/uv-transform.ts';
import {
  getLodWidthMetres,
  MAP_KINDS,
  type MapKind,
  PROXY_LOD,
  REGION_LOD,
  SEASONS,
  type Season,
} from '../../core/world/world.ts';
import { type Family, TEXTURE_PARAMETERS, writeMaterialInstance } from './materials.ts';
import { writeModel } from './model.ts';
import { writeSwatch } from './swatch.ts';

export interface ClusterSpec {
  readonly family: Family;
  readonly geometry: Geometry;
  /** The same ground at LOD 1, then LOD 2. */
  readonly coarserLods?: readonly Geometry[];
  readonly hiddenIn?: readonly Season[];
  /** Each texture's tiers, from tier 1 up. Textures with the same name are one texture. */
  readonly textures?: Partial<Record<RoadSlot, { readonly name: string; readonly tiers: readonly Swatch[] }>>;
  /** The material's integers and switches, by name. */
  readonly integers?: Readonly<Record<string, number>>;
  /** The material's further vectors and floats, by name. */
  readonly floats?: Readonly<Record<string, readonly number[]>>;
}

export interface CellSpec {
  readonly id: CellId;
  readonly isRegion?: boolean;
  readonly clusters: readonly ClusterSpec[];
  readonly proxyClusters?: readonly ClusterSpec[];
  /** Each map's tiers, from tier 1 up. Seasons without maps use summer's. */
  readonly maps: Partial<Record<Season, Record<MapKind, readonly Swatch[]>>>;
  readonly uv?: UvTransform;
}

export interface GameFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  /** For a model: the instance that draws it, and in which distance band. */
  readonly instance?: { readonly name: string; readonly band: number; readonly hiddenSeasons: number };
}

/** A file whose bytes are generated on demand. */
export interface PlannedFile extends Omit<GameFile, 'bytes'> {
  write(): Uint8Array;
}

type ParameterValues = Record<string, ParameterValue>;

export function createCellFiles(spec: CellSpec): GameFile[] {
  return planCellFiles(spec).map(({ write, ...file }) => ({ ...file, bytes: write() }));
}

export function planCellFiles(spec: CellSpec): PlannedFile[] {
  const { id, isRegion = false, clusters, proxyClusters: standIn = [], maps } = spec;
  const label = formatCellLabel(id);
  const roadTextureFiles = clusters.flatMap(({ textures = {} }) =>
    Object.entries(textures).flatMap(([slot, { name, tiers }]) =>
      planTierFiles(tiers, (tier) => getRoadTexturePath(slot as RoadSlot, name, tier)),
    ),
  );
  return [
    ...(isRegion
      ? planModelFiles(spec, clusters, `autouberlod_${label}`, REGION_LOD)
      : planModelFiles(spec, clusters, `autoterrain_${label}`, 0)),
    ...planModelFiles(spec, standIn, `autoterrain_${label}_ul`, PROXY_LOD),
    ...SEASONS.flatMap((season) =>
      MAP_KINDS.flatMap((kind) =>
        planTierFiles(maps[season]?.[kind] ?? [], (tier) => getMapPath(spec, kind, season, tier)),
      ),
    ),
    ...roadTextureFiles,
  ];
}

function planTierFiles(tiers: readonly Swatch[], getPath: (tier: number) => string): PlannedFile[] {
  return tiers.map((swatch, index) => ({ path: getPath(index + 1), write: () => writeSwatch(swatch) }));
}

function getMapPath({ id, isRegion = false }: CellSpec, kind: MapKind, season: Season, tier: number): string {
  const [prefix, suffix] =
    kind === 'gloss' ? [isRegion ? 'autouberglossmap' : 'autoglossf0', 'glos'] : [kind, 'diff'];
  return getGamePath(`${prefix}_${formatCellLabel(id)}_x${season}x_${suffix}_example_quality${tier}.pb`, {
    type: 'swatch',
    isRegion,
  });
}

/** The directory of each kind of road texture, and the word in its file name. */
const ROAD_TEXTURE_FILES: Record<RoadTextureKind, readonly [directory: string, word: string]> = {
  colour: ['road', 'bclr'],
  normal: ['road', 'nrml'],
  roughness: ['road', 'extra'],
  mask: ['road', 'mask'],
  weights: ['roadblend', 'diff'],
  overlay: ['roadblend', 'tint'],
  tint: ['roadblend', 'tint'],
};

function getRoadTexturePath(slot: RoadSlot, name: string, tier: number): string {
  const [directory, word] = ROAD_TEXTURE_FILES[getTextureKind(slot)];
  return `tracks\\brio\\textures\\${directory}\\swatches\\${name}_${word}_example_quality${tier}.pb`;
}

function planModelFiles(
  spec: CellSpec,
  clusters: readonly ClusterSpec[],
  prefix: string,
  firstBand: number,
): PlannedFile[] {
  const { id, isRegion = false, maps } = spec;
  const models = [0, 1, 2].flatMap((lod) =>
    clusters.flatMap((cluster, clusterIndex) => {
      const geometry = lod === 0 ? cluster.geometry : cluster.coarserLods?.[lod - 1];
      return geometry ? [{ cluster, clusterIndex, lod, geometry }] : [];
    }),
  );
  return models.map(({ cluster, clusterIndex, lod, geometry }, fileIndex) => ({
    path: getGamePath(`${prefix}_cluster${String(fileIndex).padStart(3, '0')}.i.modelbin`, {
      type: 'cluster',
      isRegion,
    }),
    instance: {
      name: `${prefix} ${clusterIndex}`,
      band: firstBand + lod,
      hiddenSeasons: (cluster.hiddenIn ?? []).reduce(
        (mask, season) => mask | (1 << SEASONS.indexOf(season)),
        0,
      ),
    },
    write: () =>
      writeModel(
        geometry,
        getCellCorner(id),
        SEASONS.map(
          (season) =>
            maps[season] && writeMaterialInstance(cluster.family, getParameterValues(spec, cluster, season)),
        ),
        { lod, uvSet: cluster.family === 'uber_megaroad' ? 2 : 0 },
      ),
  }));
}

function getParameterValues(
  spec: CellSpec,
  { family, textures = {}, floats = {}, integers = {} }: ClusterSpec,
  season: Season,
): ParameterValues {
  const { uv = getStandardUvTransform(spec.id, getLodWidthMetres(spec.isRegion ? REGION_LOD : 0)) } = spec;
  const parameters: ParameterValues = {};
  const isFarField = family === 'terr_mega' || family === 'uber_megaroad';
  for (const kind of isFarField ? MAP_KINDS : [])
    parameters[PARAMETER_BY_MAP[kind]] = { textureHash: hashTexturePath(getMapPath(spec, kind, season, 1)) };
  for (const [slot, { name }] of Object.entries(textures) as [RoadSlot, { name: string }][]) {
    const parameter = TEXTURE_PARAMETERS[family]?.[slot];
    if (!parameter) throw new Error(`family ${family} has no texture slot ${slot}`);
    parameters[parameter] = { textureHash: hashTexturePath(getRoadTexturePath(slot, name, 1)) };
  }
  for (const [name, integer] of Object.entries(integers)) parameters[name] = { integer };
  const vectors = { ...(isFarField && { BlendMapScale: uv.scale, BlendMapOffset: uv.offset }), ...floats };
  for (const [name, values] of Object.entries(vectors))
    parameters[name] = { floats: [...values, 0, 0, 0].slice(0, 4) };
  return parameters;
}
