import * as z from 'zod';
import { defineOperation } from '../protocol/operation.ts';
import { bakeVtex } from '../vtex/bake-vtex.ts';

/** Packs a terrain's far field into a vtex. */
export default defineOperation({
  input: (paths) => z.strictObject({ terrain: paths.terrain, out: paths.write }),
  async run({ terrain, out }, { signal, log, trackProgress }) {
    const store = await bakeVtex(out, terrain, log, { signal, onProgress: trackProgress('Packing tiles') });
    return { ...store, problems: log.all };
  },
});
