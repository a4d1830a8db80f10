import * as z from 'zod';
import { EDIT_SEASONS } from '../../core/documents/rule-file.ts';
import { summariseMod } from '../../core/mod/summary.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { ModStore } from '../mod/mod-store.ts';
import { importEdits } from '../mod/repaint-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Adds a painted export or a rule file to a mod, as `repaintMod` does, but builds nothing. `editId` is the rule's. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      world: paths.read,
      out: paths.write,
      modId: z.string().optional(),
      picture: paths.read.optional(),
      rule: paths.read.optional(),
      season: z.enum(EDIT_SEASONS).optional(),
    }),
  async run(request, { log }) {
    using store = await ModStore.open(request.out, { modId: request.modId });
    const world = await openWorld(request.world, log, { shipped: true });
    const editId = await importEdits(store, world, [request.picture ?? []].flat(), request, log);
    return { ...summariseMod(store.mod), editId, problems: log.all };
  },
});
