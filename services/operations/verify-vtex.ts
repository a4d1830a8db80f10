import * as z from 'zod';
import { VtexStore } from '../../core/vtex/vtex-store.ts';
import { resolveDirectory } from '../../loaders/io/resolve-directory.ts';
import { defineOperation } from '../protocol/operation.ts';
import { verifyVtex } from '../vtex/verify-vtex.ts';

/** Decodes every tile of a vtex and checks its CRC. */
export default defineOperation({
  input: (paths) => z.strictObject({ vtex: paths.read, crossCheck: z.boolean().optional() }),
  async run({ vtex, crossCheck }, { signal, log, trackProgress }) {
    const store = await VtexStore.open(await resolveDirectory(vtex, 'vtex'));
    const report = await verifyVtex(store, log, {
      crossCheck,
      signal,
      onProgress: trackProgress('Checking tiles'),
    });
    const levelPaths = store.levels.map((file) => file?.name);
    return { ...report, levelPaths, missingLevels: store.missingLevels, problems: log.all };
  },
});
