import * as z from 'zod';
import { summariseMod } from '../../core/mod/summary.ts';
import { ModStore } from '../mod/mod-store.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Creates an empty mod, unless the directory already holds one. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.write }),
  async run({ mod }) {
    using store = await ModStore.open(mod, { canCreate: true });
    await store.save();
    return summariseMod(store.mod);
  },
});
