import * as z from 'zod';
import { installMod } from '../install/install-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Installs `mod`, or else uninstalls. It is a transaction, and ignores cancellation. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      world: paths.write,
      mod: paths.read.optional(),
      uninstall: z.string().optional(),
      uninstallPath: paths.read.optional(),
      dryRun: z.boolean().optional(),
    }),
  run: (request, context) => installMod(request, context),
});
