import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../core/io/errors.ts';
import { compareShots } from '../compare/compare-shots.ts';
import { getCacheDirectory } from '../documents/cache-directory.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Compares one shot as `compareShots` does, and returns the report's HTML without leaving any file. */
export default defineOperation({
  input: (paths) => z.strictObject({ shot: paths.read }),
  async run({ shot }, context) {
    const out = join(getCacheDirectory(), `report-${crypto.randomUUID()}`);
    try {
      const { report, shots } = await compareShots({ shots: [shot], out, overrides: {} }, context);
      for (const result of shots) if ('error' in result) throw new InputError(result.error);
      return await readFile(report, 'utf8');
    } finally {
      await rm(out, { recursive: true, force: true });
    }
  },
});
