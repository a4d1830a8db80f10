/** `*.farfield`: the description of a terrain. It holds paths and settings, never game data. */
import * as z from 'zod';
import { DEFAULT_RINGS } from '../shading/rings.ts';
import { FINEST_TIER, SEASONS } from '../world/world.ts';
import {
  createEnumSchema,
  parseDocument,
  pathSchema,
  validateSchema,
  version1Schema,
  xzSchema,
} from './document.ts';
import { cellSchema, placementSchema } from './store-file.ts';

export const ringsSchema = z.strictObject({
  texels: z.int().min(64).max(4096).default(DEFAULT_RINGS.texels),
  fade: z.number().min(0).max(0.5).default(DEFAULT_RINGS.fade),
  centre: xzSchema.optional(),
});

export const NEAR_FIELD_SOURCES = ['game', 'vtex'] as const;

/** The placement applies to a vtex. Omitted fields come from the store file, or are detected from the tiles. */
const nearFieldSchema = z
  .strictObject({
    enabled: z.boolean().optional(),
    /** Default: the vtex if one is named, and otherwise the game's own files. */
    source: createEnumSchema(NEAR_FIELD_SOURCES).optional(),
    vtex: pathSchema.optional(),
    /** Stores that override `vtex` in certain seasons. */
    seasons: z.partialRecord(z.enum(SEASONS), pathSchema).optional(),
    ...placementSchema.partial().shape,
    rings: ringsSchema.prefault({}),
  })
  .refine(({ source, vtex }) => source !== 'vtex' || vtex !== undefined, {
    path: ['vtex'],
    error: 'is missing, but source is "vtex"',
  });

const farFieldSchema = z.strictObject({ vtex: pathSchema, enabled: z.boolean().optional() });

/** Our choice: enough for the whole map at 1080p, on a GPU of 2 GB. */
export const DEFAULT_BUDGET = { gpuMegabytes: 1000, cpuMegabytes: 500 };
export const megabytesSchema = z.number().min(1).max(1e6);

const budgetSchema = z.strictObject({
  gpuMegabytes: megabytesSchema.default(DEFAULT_BUDGET.gpuMegabytes),
  cpuMegabytes: megabytesSchema.default(DEFAULT_BUDGET.cpuMegabytes),
});

export const terrainSchema = z.strictObject({
  version: version1Schema,
  world: pathSchema,
  cells: z.tuple([cellSchema, cellSchema]).readonly().optional(),
  season: createEnumSchema(SEASONS).default('summer'),
  tier: z.int().min(1).max(FINEST_TIER).default(FINEST_TIER),
  /** One mod or directory of swatches, or several, bottom first. */
  replacements: z.union([pathSchema, z.array(pathSchema).readonly()]).optional(),
  shipped: z.boolean().optional(),
  nearField: nearFieldSchema.optional(),
  farField: farFieldSchema.optional(),
  budget: budgetSchema.optional(),
});

/** With every default filled in. */
export type TerrainDocument = z.output<typeof terrainSchema>;
export type NearFieldSettings = z.output<typeof nearFieldSchema>;
export type NearFieldInput = z.input<typeof nearFieldSchema>;

export function parseTerrainDocument(bytes: Uint8Array, file: string): TerrainDocument {
  return parseDocument(terrainSchema, bytes, file);
}

export interface TerrainOverrides extends Partial<Pick<TerrainDocument, 'season' | 'tier' | 'shipped'>> {
  /** `false` shows the originals. */
  readonly replacements?: string | readonly string[] | false | undefined;
  /** `false` streams the whole world. */
  readonly cells?: TerrainDocument['cells'] | false;
  /** Fields to change, or `false` for the far field alone. */
  readonly nearField?: Partial<NearFieldInput> | false;
  /** Fields to change. */
  readonly farField?: Partial<z.input<typeof farFieldSchema>>;
  readonly budget?: z.input<typeof budgetSchema>;
}

/** Merges `overrides` into `terrain`, and validates the result against the same schema. */
export function overrideTerrain(terrain: TerrainDocument, overrides: TerrainOverrides): TerrainDocument {
  const { season = terrain.season, tier = terrain.tier, cells = terrain.cells } = overrides;
  const merged = (['farField', 'budget'] as const).flatMap((field) =>
    overrides[field] ? [[field, { ...terrain[field], ...overrides[field] }]] : [],
  );
  const paths = [(overrides.replacements ?? terrain.replacements) || []].flat();
  return validateSchema(terrainSchema, {
    ...terrain,
    season,
    tier,
    replacements: paths.length > 1 ? paths : paths[0],
    shipped: (overrides.shipped ?? terrain.shipped) || undefined,
    cells: cells || undefined,
    nearField: overrideNearField(terrain.nearField, overrides.nearField),
    ...Object.fromEntries(merged),
  });
}

function overrideNearField(
  settings: NearFieldSettings | undefined,
  changes: TerrainOverrides['nearField'],
): Partial<NearFieldInput> | undefined {
  if (changes === undefined) return settings;
  if (changes === false) return { ...settings, enabled: false };
  // Naming a vtex selects it.
  const selection = changes.vtex && { enabled: undefined, source: undefined };
  return { ...settings, ...selection, ...changes, rings: { ...settings?.rings, ...changes.rings } };
}

/** Returns the terrain's mods, bottom first. The last is the one that the panel paints. */
export function listReplacementPaths(terrain: TerrainDocument | undefined): string[] {
  return [terrain?.replacements ?? []].flat();
}

export function isTerrainPath(path: string): boolean {
  return /\.farfield$/i.test(path);
}

/** The vtex that the terrain names for its season, whether or not it is shown. */
export function getSeasonVtex({ nearField, season }: TerrainDocument): string | undefined {
  return nearField?.seasons?.[season] ?? nearField?.vtex;
}

/** Where the rings are to be filled from. A world may lack the files for `game`. */
export function getNearFieldSource(terrain: TerrainDocument): (typeof NEAR_FIELD_SOURCES)[number] | 'off' {
  const { enabled, source } = terrain.nearField ?? {};
  return enabled === false ? 'off' : (source ?? (getSeasonVtex(terrain) ? 'vtex' : 'game'));
}

/** The vtex that fills the rings, if one does. */
export function getActiveVtex(terrain: TerrainDocument): string | undefined {
  return getNearFieldSource(terrain) === 'vtex' ? getSeasonVtex(terrain) : undefined;
}

/** The store that the far field comes from, if it is not to come from the world's swatches. */
export function getFarFieldVtex({ farField }: TerrainDocument): string | undefined {
  return farField?.enabled === false ? undefined : farField?.vtex;
}

/** Returns a copy of `terrain` with `mapPath` applied to each path. */
export function mapTerrainPaths(
  terrain: TerrainDocument,
  mapPath: (path: string) => string,
): TerrainDocument {
  const mapped = structuredClone(terrain);
  const { nearField, farField } = mapped;
  mapped.world = mapPath(mapped.world);
  const { replacements } = mapped;
  if (replacements)
    mapped.replacements =
      typeof replacements === 'string' ? mapPath(replacements) : replacements.map((path) => mapPath(path));
  for (const field of [nearField, farField]) if (field?.vtex) field.vtex = mapPath(field.vtex);
  for (const season of SEASONS) {
    if (nearField?.seasons?.[season]) nearField.seasons[season] = mapPath(nearField.seasons[season]);
  }
  return mapped;
}
