/** The JSON file beside an exported image, which says what ground the image shows. */
import * as z from 'zod';
import { FINEST_TIER, SEASONS } from '../world/world.ts';
import { boundsSchema, createEnumSchema, parseDocument } from './document.ts';
import { EXPORTABLES, type Paintable } from './paintable-maps.ts';
import { cellSchema } from './store-file.ts';

/** Our limit, which is 8 cells at tier 5. */
export const MAX_EXPORT_SIZE = 16_384;

const sizeSchema = z.int().min(1).max(MAX_EXPORT_SIZE);

const version1Schema = z.strictObject({
  version: z.literal(1),
  map: createEnumSchema(EXPORTABLES),
  cells: z.tuple([cellSchema, cellSchema]).readonly(),
  season: createEnumSchema(SEASONS),
  tier: z.int().min(1).max(FINEST_TIER),
  /** Informational. A repaint recomputes it. */
  bounds: boundsSchema,
  size: z.tuple([sizeSchema, sizeSchema]).readonly(),
  /** CRC-32s: of each shipped swatch's blocks, and of the image file as exported. */
  sources: z.record(z.string(), z.int()),
  picture: z.int(),
});

const version2Schema = version1Schema.extend({
  version: z.literal(2),
  /** Random. With an image's file name and season, it identifies the image's edit in a mod. */
  id: z.uuid(),
  /** The CRC-32 of each tile's RGBA8 pixels as exported, in row-major order. */
  checksums: z.array(z.int()).readonly(),
  /** A guide's values at black and at white: metres for `height`, and degrees for `slope`. */
  range: z.tuple([z.number(), z.number()]).readonly().optional(),
  /** How the export differs from the shipped ground, if it shows a mod. */
  baseline: z
    .strictObject({
      /** In the sidecar's directory. */
      fileName: z.string().regex(/^[^\\/:]+\.baseline$/, 'must be a file name that ends in .baseline'),
      /** The length of each tile's difference in that file, or 0 if it has none. */
      byteLengths: z.array(z.int().min(0)).readonly(),
    })
    .optional(),
});

const sidecarSchema = z.discriminatedUnion('version', [version1Schema, version2Schema], {
  error: ({ code, input }) =>
    code === 'invalid_union'
      ? `${JSON.stringify((input as { version?: unknown }).version)} is unknown; 1 and 2 are supported`
      : undefined,
});

export type CurrentSidecar = z.output<typeof version2Schema>;
/** Version 1 has no `id`, `checksums` or `baseline`. */
export type Sidecar = Omit<z.output<typeof version1Schema>, 'version'> &
  Partial<Omit<CurrentSidecar, 'version'>>;

export type PaintableSidecar = Sidecar & { readonly map: Paintable };

export function parseSidecar(bytes: Uint8Array, file: string): Sidecar {
  return parseDocument(sidecarSchema, bytes, file);
}
