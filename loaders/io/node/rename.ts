import { rename } from 'node:fs/promises';

/** Windows reports these while a virus scanner or the search indexer has a new file open. */
const TRANSIENT_ERROR_CODES = new Set(['EPERM', 'EBUSY', 'EACCES']);
/** Our choices: the delay doubles after each attempt, and totals about 5 s. */
export const MAX_RENAME_ATTEMPTS = 10;
const INITIAL_DELAY_MILLISECONDS = 10;

/** Renames a file or directory, and retries with exponential backoff while another process has it locked. */
export async function renameWithRetry(oldPath: string, newPath: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rename(oldPath, newPath);
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (attempt === MAX_RENAME_ATTEMPTS || !TRANSIENT_ERROR_CODES.has(code)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, INITIAL_DELAY_MILLISECONDS * 2 ** (attempt - 1)));
  }
}
