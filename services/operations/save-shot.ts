import * as z from 'zod';
import { partialShotSchema } from '../../core/documents/shot-file.ts';
import { terrainSchema } from '../../core/documents/terrain-document.ts';
import { saveShotFiles } from '../documents/shot-files.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Writes a shot, with its screenshot and mask beside it. The terrain's paths are stored, not read. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      path: paths.write,
      shot: partialShotSchema.omit({ terrain: true, screenshot: true, mask: true }),
      terrain: terrainSchema,
      terrainPath: z.string().optional(),
      screenshot: z.string().optional(),
      mask: z.string().optional(),
    }),
  run: ({ path, ...files }) => saveShotFiles(path, files),
});
