/** A mod's `farfield-mod.json`: its stack of edits, and the index of its history. It holds no path. */
import * as z from 'zod';
import { boundsSchema, createEnumSchema, parseDocument, xzSchema } from './document.ts';
import { PAINTABLES } from './paintable-maps.ts';
import { createRuleSchema, EDIT_SEASONS, fractionSchema, MAX_NAME_LENGTH } from './rule-file.ts';

export const MOD_FILE = 'farfield-mod.json';

/** Matches no path that could escape the mod's directory. */
export const SWATCH_PATH = /^tracks(\/[\w-]+)+\.(pb|swatchbin|mtxmoddxt)$/;

/** Our limit. A tile is this large only if it was migrated from version 1. */
const MAX_TILE_SIZE = 16_384;

const idSchema = z.string().regex(/^[\w-]{1,64}$/);
export const hashSchema = z.string().regex(/^[\da-f]{64}$/);
const textSchema = z.string().trim().max(MAX_NAME_LENGTH);
const texelMetresSchema = z.number().min(1e-3).max(1e4);
const tileSizeSchema = z.int().min(1).max(MAX_TILE_SIZE);

/** A rectangle of an image's grid. The tiles of one image do not overlap. */
const tileEntrySchema = z.strictObject({
  x: z.int().min(0),
  y: z.int().min(0),
  width: tileSizeSchema,
  height: tileSizeSchema,
  /** The SHA-256 of `edits/<hash>.png`. Its alpha is the coverage, unless there is a mask. */
  hash: hashSchema,
  /** The coverage of a raw map, whose alpha is data. */
  maskHash: hashSchema.optional(),
});

const placementShape = {
  origin: xzSchema,
  texelMetres: z.tuple([texelMetresSchema, texelMetresSchema]).readonly(),
  /** Whether the image paints the shipped ground instead of its own colours. */
  restores: z.boolean().optional(),
};

/** A sparse raster in world space: one imported image, or one brush stroke. */
export const imageEntrySchema = z.strictObject({
  ...placementShape,
  /** The bounds of the export that was painted on. */
  exportBounds: boundsSchema.optional(),
  tiles: z.array(tileEntrySchema).readonly(),
});

/** Its image or LUT is the name of a file in `edits/`. */
export const storedRuleSchema = createRuleSchema(z.string().regex(/^[\da-f]{64}\.(png|cube)$/));

export const editEntrySchema = z.strictObject({
  id: idSchema,
  name: textSchema.min(1),
  kind: z.enum(['image', 'strokes', 'rule']),
  map: createEnumSchema(PAINTABLES),
  season: createEnumSchema(EDIT_SEASONS),
  visible: z.boolean(),
  opacity: fractionSchema,
  /** How far the stored normals under the edit are turned towards the mesh's own. Default: 0. */
  flatten: fractionSchema.optional(),
  /** With the season, the identity of an imported image. A version 1 sidecar has no `exportId`. */
  source: z.strictObject({ exportId: z.string().optional(), fileName: z.string() }).optional(),
  /** The fraction of an imported image's paint that is derived from the game's art. Version 1 did not measure it. */
  gameArtFraction: fractionSchema.optional(),
  /** Set if `kind` is `rule`, which has no images. */
  rule: storedRuleSchema.optional(),
  images: z.array(imageEntrySchema).readonly(),
});

export const modInfoSchema = z.strictObject({ name: textSchema, author: textSchema, version: textSchema });

/** `history/<patchId>.json` holds the patch that reverts or repeats the step. */
const historyStepSchema = z.strictObject({ label: z.string(), patchId: idSchema });

const historySchema = z.strictObject({
  /** Oldest first, so the last of each is the next to be applied. */
  undo: z.array(historyStepSchema).readonly(),
  redo: z.array(historyStepSchema).readonly(),
  /** Edits that were undone, and that a later change made unreachable by redo. */
  discarded: z.array(historyStepSchema).readonly(),
});

export const EMPTY_HISTORY: ModHistory = { undo: [], redo: [], discarded: [] };

const version2Schema = z.strictObject({
  version: z.literal(2),
  id: idSchema,
  info: modInfoSchema,
  edits: z
    .array(editEntrySchema)
    .refine((edits) => new Set(edits.map(({ id }) => id)).size === edits.length, 'two edits have the same id')
    .readonly(),
  history: historySchema.default(EMPTY_HISTORY),
});

const version1Schema = z.strictObject({
  version: z.literal(1),
  edits: z.array(
    z.strictObject({
      /** The edit's image is `edits/<id>.png`, and a raw map's coverage `edits/<id>.mask.png`. */
      id: idSchema,
      /** The path of the painted image. A stroke has none. */
      from: z.string().optional(),
      map: createEnumSchema(PAINTABLES),
      season: createEnumSchema(EDIT_SEASONS),
      ...placementShape,
      canvas: boundsSchema.optional(),
    }),
  ),
  /** The files that the mod wrote, each with its SHA-256, or with two while it was being replaced. */
  swatches: z.record(z.string().regex(SWATCH_PATH), z.array(z.string())).default({}),
  /** The SHA-256 of the shipped file that each was built from. */
  originals: z.record(z.string(), z.string()).optional(),
});

const modFileSchema = z.discriminatedUnion('version', [version2Schema, version1Schema], {
  error: ({ code, input }) =>
    code === 'invalid_union'
      ? `${JSON.stringify((input as { version?: unknown }).version)} is unknown; 1 and 2 are supported`
      : undefined,
});

export type TileEntry = z.output<typeof tileEntrySchema>;
export type ImageEntry = z.output<typeof imageEntrySchema>;
export type EditEntry = z.output<typeof editEntrySchema>;
export type ModInfo = z.output<typeof modInfoSchema>;
export type HistoryStep = z.output<typeof historyStepSchema>;
export type ModHistory = z.output<typeof historySchema>;
export type ModFile = z.output<typeof version2Schema>;
export type Version1ModFile = z.output<typeof version1Schema>;

/** The part of a mod that its history records. */
export type ModState = Pick<ModFile, 'info' | 'edits'>;

export function parseModFile(bytes: Uint8Array, file: string): ModFile | Version1ModFile {
  return parseDocument(modFileSchema, bytes, file);
}
