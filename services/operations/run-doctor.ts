import * as z from 'zod';
import { SEASONS } from '../../core/world/world.ts';
import { runDoctor } from '../doctor.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Tests Farfield's assumptions against a world. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      world: paths.read,
      outputPath: paths.write.optional(),
      season: z.enum(SEASONS),
      shipped: z.boolean().optional(),
      all: z.boolean().optional(),
      farfieldVersion: z.string(),
    }),
  run: (request, { signal, trackProgress }) =>
    runDoctor({
      ...request,
      signal,
      onProgress: (stage, doneCount, totalCount) => trackProgress(`Checking ${stage}`)(doneCount, totalCount),
    }),
});
