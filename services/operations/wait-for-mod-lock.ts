import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { InputError } from '../../core/io/errors.ts';
import { findOnDisk } from '../../loaders/io/node/disk-directory.ts';
import { lockDirectory } from '../../loaders/io/node/lock-file.ts';
import { defineOperation } from '../protocol/operation.ts';

const POLL_INTERVAL_MILLISECONDS = 50;
const TIMEOUT_MILLISECONDS = 60_000;

/** Waits until a mod is unlocked. A cancelled build rejects at once, but holds the lock until its worker has stopped. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.write }),
  async run({ mod }, { signal }) {
    const directory = (await findOnDisk(resolve(mod))) ?? mod;
    for (const deadline = Date.now() + TIMEOUT_MILLISECONDS; ; ) {
      try {
        return lockDirectory(directory, 'build of this mod')[Symbol.dispose]();
      } catch (error) {
        if (!(error instanceof InputError) || Date.now() > deadline) throw error;
      }
      await setTimeout(POLL_INTERVAL_MILLISECONDS, undefined, { signal });
    }
  },
});
