import * as z from 'zod';
import { shotSchema } from '../../core/documents/shot-file.ts';
import { compareShots } from '../compare/compare-shots.ts';
import { createOverridesSchema } from '../documents/terrain-inputs.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Renders shots, scores each against its screenshot, and writes a report and images to the directory `out`. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      shots: z.array(paths.read).readonly(),
      out: paths.write,
      overrides: createOverridesSchema(paths.read),
      include: shotSchema.shape.include,
      suggestedMask: z.boolean().optional(),
      maxFlip: z.number().optional(),
      maxRawFlip: z.number().optional(),
    }),
  run: compareShots,
});
