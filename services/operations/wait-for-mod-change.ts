import { join } from 'node:path';
import * as z from 'zod';
import { MOD_FILE } from '../../core/documents/mod-file.ts';
import { defineOperation } from '../protocol/operation.ts';
import waitForChange from './wait-for-change.ts';

/** Resolves once any program has committed a change to the mod. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.read }),
  run: ({ mod }, { signal }) => waitForChange.run({ path: join(mod, MOD_FILE) }, { signal }),
});
