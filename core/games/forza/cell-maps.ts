/** Decides which swatches colour a cell: those that its materials name, or failing that, those named for it. */
import type { ProblemLog } from '../../io/errors.ts';
import { type CellId, formatCellKey } from '../../world/cells.ts';
import { getStandardUvTransform, type UvTransform } from '../../world/uv-transform.ts';
import {
  type Cell,
  createMapKindRecord,
  getLodWidthMetres,
  MAP_KINDS,
  type MapKind,
  type MapOwner,
  REGION_LOD,
  type Season,
} from '../../world/world.ts';
import type { CatalogueFile } from './catalogue.ts';
import type { MaterialLayer, ParameterValue } from './material.ts';
import { getFloatParameter, type ResolvedMaterial } from './material-library.ts';
import { getTextureStem, hashTexturePath, type SwatchName } from './names.ts';
import { createSwatchRefs } from './swatch.ts';

export interface CellMaterial {
  readonly instance: MaterialLayer;
  readonly resolved: ResolvedMaterial | undefined;
}

/** The tiers of one map. */
type MapFiles = CatalogueFile<SwatchName>[];

/** What a cell's materials specify. A member is `undefined` if none does. */
export interface MapReferences {
  readonly files: Record<MapKind, MapFiles | undefined>;
  readonly uv: UvTransform | undefined;
}

/** Observed. The names look swapped: the "Colour" slot holds the normal, and the "Normal" slot the colour. */
export const PARAMETER_BY_MAP: Record<MapKind, string> = {
  mainmap: 'TerrainColourTexture',
  submap: 'TerrainNormalTexture',
  gloss: 'TerrainGlossTexture',
};

/** Returns the name that messages use, such as `cell 1,2`. */
export function formatOwnerName({ cell, isRegion }: MapOwner): string {
  return `${isRegion ? 'region' : 'cell'} ${formatCellKey(cell)}`;
}

export class CellMaps {
  /** The maps that are named for each cell or region, by its name in messages. */
  readonly byOwner: ReadonlyMap<string, MapFiles[]>;
  readonly #log: ProblemLog;
  #byHash: Map<number, MapFiles> | undefined;

  constructor(files: MapFiles, log: ProblemLog) {
    const maps = [...Map.groupBy(files, ({ path }) => getTextureStem(path)).values()];
    this.byOwner = Map.groupBy(maps, ([{ name }]) => formatOwnerName(name));
    this.#log = log;
    for (const tiers of maps) {
      const finestTier = Math.max(...tiers.map(({ name }) => name.tier));
      for (let tier = 1; tiers.length < finestTier && tier < finestTier; tier++) {
        if (tiers.some(({ name }) => name.tier === tier)) continue;
        log.absent(
          `${getTextureStem(tiers[0].path)}_quality${tier}.pb`,
          'tier is missing, so it is downsampled from a finer one',
        );
      }
    }
  }

  getMapsByName(cell: CellId, season: Season): Cell['maps'] {
    return createMapKindRecord((kind) =>
      createSwatchRefs(this.#findFilesByName({ cell, isRegion: false }, season, kind)),
    );
  }

  /** @param materials In order of precedence. */
  findReferences(materials: readonly CellMaterial[]): MapReferences {
    return {
      files: createMapKindRecord((kind) =>
        findFirstResult(materials, (material) => this.#findReferencedFiles(material, kind)),
      ),
      uv: findFirstResult(
        materials,
        (material) => this.#findReferencedFiles(material, 'mainmap') && getUvTransform(material),
      ),
    };
  }

  /** Whether `findReferences` depends on the order of `materials`. */
  hasConflict(materials: readonly CellMaterial[]): boolean {
    const references = materials.map((material) => this.findReferences([material]));
    const isAmbiguous = (values: unknown[]): boolean => new Set(values.filter(Boolean)).size > 1;
    return (
      MAP_KINDS.some((kind) => isAmbiguous(references.map(({ files }) => files[kind]))) ||
      isAmbiguous(references.map(({ uv }) => uv && JSON.stringify(uv)))
    );
  }

  /** Completes `references` from file names and the standard UV transform, and logs each guess. */
  resolveMaps(owner: MapOwner, season: Season, { files, uv }: MapReferences): Pick<Cell, 'maps' | 'uv'> {
    return {
      maps: createMapKindRecord((kind) =>
        createSwatchRefs(files[kind] ?? this.#guessFiles(owner, season, kind)),
      ),
      uv: uv ?? getStandardUvTransform(owner.cell, getLodWidthMetres(owner.isRegion ? REGION_LOD : 0)),
    };
  }

  #findReferencedFiles({ instance, resolved }: CellMaterial, kind: MapKind): MapFiles | undefined {
    this.#byHash ??= new Map(
      [...this.byOwner.values()].flat().map((tiers) => [hashTexturePath(tiers[0].path), tiers]),
    );
    const getFiles = (value: ParameterValue | undefined): MapFiles | undefined =>
      value && 'textureHash' in value ? this.#byHash?.get(value.textureHash) : undefined;
    // Without the shader the keys have no names, but a map's file name gives its kind.
    return (
      getFiles(resolved?.parameters.get(PARAMETER_BY_MAP[kind])) ??
      [...instance.parameters.values()].map(getFiles).find((files) => files?.[0].name.kind === kind)
    );
  }

  #findFilesByName(owner: MapOwner, season: Season, kind: MapKind): MapFiles {
    const candidates = (this.byOwner.get(formatOwnerName(owner)) ?? []).filter(
      ([{ name }]) => name.kind === kind,
    );
    return (
      findFirstResult([season, 'summer'], (candidateSeason) =>
        candidates.find(([{ name }]) => name.season === candidateSeason),
      ) ??
      candidates.at(0) ??
      []
    );
  }

  #guessFiles(owner: MapOwner, season: Season, kind: MapKind): MapFiles {
    const files = this.#findFilesByName(owner, season, kind);
    // Observed in Horizon 5: 20 of 719 cells have no submap. A damaged file is reported when it is read.
    if (files.length === 0) this.#log.absent(formatOwnerName(owner), `no ${kind} file for ${season}`);
    else
      this.#log.guess(
        formatOwnerName(owner),
        `no material references its ${season} ${kind}, so the one named ${files[0].name.season} is used`,
      );
    return files;
  }
}

function findFirstResult<T, R>(items: readonly T[], find: (item: T) => R | undefined): R | undefined {
  return items
    .values()
    .map(find)
    .find((result) => result !== undefined);
}

function getUvTransform({ resolved }: CellMaterial): UvTransform | undefined {
  const [scale, offset] = ['BlendMapScale', 'BlendMapOffset'].map((name) =>
    getFloatParameter(resolved, name, 2),
  );
  return scale && offset && { scale: [scale[0], scale[1]], offset: [offset[0], offset[1]] };
}
