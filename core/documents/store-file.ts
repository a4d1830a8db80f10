/** `farfield-store.json`: the contents and world placement of a vtex that Farfield wrote. */
import * as z from 'zod';

import { MAX_BORDER, TILE_ORDERS } from '../streaming/clipmap/tiles.ts';
import { FINEST_TIER, SEASONS } from '../world/world.ts';
import { createEnumSchema, parseDocument, version1Schema, xzSchema } from './document.ts';

export const STORE_FILE = 'farfield-store.json';
/** The journal of a bake or a pack, which is deleted on completion. */
export const UNFINISHED_FILE = 'farfield-unfinished.jsonl';

/** What a store's layers mean: sRGB albedo in the first, or a mainmap, a submap and a gloss map. */
export const CHANNEL_LAYOUTS = ['colour', 'swatch'] as const;
export type ChannelLayout = (typeof CHANNEL_LAYOUTS)[number];

export const cellSchema = z.tuple([z.int(), z.int()]).readonly();

/** A terrain file may override any of these. */
export const placementSchema = z.strictObject({
  origin: xzSchema,
  texelMetres: z.number().min(1e-5).max(100),
  layout: createEnumSchema(CHANNEL_LAYOUTS),
  order: createEnumSchema(TILE_ORDERS),
  border: z.int().min(0).max(MAX_BORDER),
});

const storeSchema = placementSchema.extend({
  version: version1Schema,
  bounds: z.tuple([z.int(), z.int(), z.int(), z.int()]).readonly().optional(),
  /** If set, layer 0's alpha is opacity, and its colour is premultiplied in linear light. Otherwise tiles are opaque. */
  alpha: z.literal('premultiplied').optional(),
  /** The rest are a baked far field's. Above `submapTier`, the submap layer is only upsampled. */
  submapTier: z.int().min(1).max(FINEST_TIER).optional(),
  season: createEnumSchema(SEASONS).optional(),
  cells: z.array(cellSchema).readonly().optional(),
});

export type Placement = z.output<typeof placementSchema>;
export type StoreFile = z.output<typeof storeSchema>;

export function parseStoreFile(bytes: Uint8Array, file: string): StoreFile {
  return parseDocument(storeSchema, bytes, file);
}
