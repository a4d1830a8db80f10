import * as z from 'zod';
import { cellSchema, placementSchema } from '../../core/documents/store-file.ts';
import { COARSEST_LEVEL } from '../../core/streaming/clipmap/tiles.ts';
import { LAYER_COUNT } from '../../core/vtex/tile.ts';
import { TILE_CHANNELS } from '../../core/vtex/tile-channels.ts';
import { defineOperation } from '../protocol/operation.ts';
import { writeTileFile } from '../vtex/export-tiles.ts';

/** Writes one layer of a range of tiles as a `.png` or `.dds` file. */
export default defineOperation({
  input: (paths) =>
    placementSchema
      .pick({ order: true, border: true })
      .partial()
      .extend({
        vtex: paths.read,
        out: paths.write,
        level: z.int().min(0).max(COARSEST_LEVEL),
        layer: z.int().min(0).lt(LAYER_COUNT),
        channel: z.enum(TILE_CHANNELS).optional(),
        tiles: z.tuple([cellSchema, cellSchema]).readonly(),
      }),
  run: ({ out, ...selection }, { signal, trackProgress }) =>
    writeTileFile(out, selection, { signal, onProgress: trackProgress('Reading tiles') }),
});
