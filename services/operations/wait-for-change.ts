import { watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { toDiskInputError } from '../../loaders/io/node/disk-directory.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Programs save a file in several steps. */
const DEBOUNCE_MILLISECONDS = 150;

/** Resolves once a file has been saved again, in place or by a rename over it. */
export default defineOperation({
  input: (paths) => z.strictObject({ path: paths.read }),
  run: ({ path }, { signal }) =>
    new Promise<void>((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      // A watcher on the file itself would stay with the inode that a rename replaces.
      const watcher = watch(dirname(path), { signal }, (_, name) => {
        if (name?.toLowerCase() !== basename(path).toLowerCase()) return;
        clearTimeout(timer);
        timer = setTimeout(() => watcher.close(), DEBOUNCE_MILLISECONDS);
      });
      watcher.on('close', () => (signal.aborted ? reject(signal.reason) : resolve())).on('error', reject);
    }).catch((error) => Promise.reject(signal.aborted ? error : toDiskInputError(error, path))),
});
