import { statfs } from 'node:fs/promises';
import { toDiskInputError } from './disk-directory.ts';

/** Returns the bytes that this user may still write to the disk that holds `path`. */
export async function readFreeBytes(path: string): Promise<number> {
  const { bavail, bsize } = await statfs(path).catch((error) =>
    Promise.reject(toDiskInputError(error, path)),
  );
  return bavail * bsize;
}
