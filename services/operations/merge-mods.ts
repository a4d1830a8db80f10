import * as z from 'zod';
import { listEditFiles } from '../../core/mod/mod.ts';
import { mergeStacks } from '../../core/mod/stack.ts';
import { summariseMod } from '../../core/mod/summary.ts';
import { ModStore } from '../mod/mod-store.ts';
import { requireMod } from '../mod/open-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Stacks the edits of `mods` in order in the mod `out`, as one undo step. `out` may be new, or one of `mods`. */
export default defineOperation({
  input: (paths) => z.strictObject({ mods: z.array(paths.read).min(1), out: paths.write }),
  async run({ mods, out }, { signal }) {
    using store = await ModStore.open(out, { canCreate: true });
    const sources = await Array.fromAsync(mods, requireMod);
    for (const source of sources)
      for (const name of listEditFiles(source.edits)) {
        signal.throwIfAborted();
        await store.addFile(name, await source.readFile(name));
      }
    await store.commit(mergeStacks(store.mod, sources));
    return summariseMod(store.mod);
  },
});
