import * as z from 'zod';
import { EDIT_SEASONS, fractionSchema } from '../../core/documents/rule-file.ts';
import { PRESET_NAMES } from '../../core/rules/presets.ts';
import { repaintMod } from '../mod/repaint-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

const STAGE_LABELS = { targets: 'Repainting cells', seams: 'Measuring seams' };

/** Adds painted exports to a mod, and builds its swatches. A cancelled build keeps the edits, and resumes. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      world: paths.read,
      out: paths.write,
      modId: z.string().optional(),
      picture: z.union([paths.read, z.array(paths.read)]).optional(),
      rule: paths.read.optional(),
      preset: z.enum(PRESET_NAMES).optional(),
      flatten: fractionSchema.optional(),
      from: paths.read.optional(),
      season: z.enum(EDIT_SEASONS).optional(),
      tier: z.int().optional(),
      threads: z.int().min(1).optional(),
      fit: z.boolean().optional(),
      near: z.boolean().optional(),
    }),
  run: (request, { trackProgress, signal }) =>
    repaintMod(
      request,
      (doneCount, totalCount, stage) => trackProgress(STAGE_LABELS[stage])(doneCount, totalCount),
      signal,
    ),
});
