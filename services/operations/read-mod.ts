import * as z from 'zod';
import { summariseMod } from '../../core/mod/summary.ts';
import { requireMod } from '../mod/open-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Returns the details, the stack and the history of a mod's directory or zip. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.read }),
  run: async ({ mod }) => summariseMod(await requireMod(mod)),
});
