/** The only code that writes in a game's directory. */
import { existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { TrackDisk } from '../../core/install/transaction.ts';
import { InputError } from '../../core/io/errors.ts';
import { toDiskInputError } from '../../loaders/io/node/disk-directory.ts';
import { readFreeBytes } from '../../loaders/io/node/free-space.ts';
import { lockFile } from '../../loaders/io/node/lock-file.ts';
import { renameWithRetry } from '../../loaders/io/node/rename.ts';

const OWNER_MAY_WRITE = 0o200;

/** Runs `operation` on `path`, and converts a system error to an `InputError` that names it. */
function runOnPath<T>(path: string, operation: (path: string) => Promise<T>): Promise<T> {
  return operation(path).catch((error) =>
    Promise.reject(error instanceof InputError ? error : toDiskInputError(error, path)),
  );
}

async function flushDirectory(path: string): Promise<void> {
  // Windows cannot open a directory, and NTFS journals renames in order.
  if (process.platform === 'win32') return;
  await using directory = await open(path);
  await directory.sync();
}

async function flushFile(path: string): Promise<void> {
  await using file = await open(path, 'r+');
  await file.sync();
}

async function openForWriting(path: string): Promise<FileHandle> {
  if (((await stat(path)).mode & OWNER_MAY_WRITE) === 0) throw new InputError('file is read-only', path);
  return open(path, 'r+');
}

/**
 * Holds the track's lock until it is disposed, and then removes the journal's directory if that is empty.
 *
 * If the lock file cannot be created, as on a full disk, no other run holds it. This run then continues without the
 * lock, but `create` throws, so all that it can do is to finish an interrupted run or restore the shipped bytes.
 */
export async function openTrackDisk(journalPath: string): Promise<TrackDisk & AsyncDisposable> {
  await using setup = new AsyncDisposableStack();
  setup.defer(() => rmdir(journalPath).catch(() => {}));
  const lockPath = join(journalPath, 'lock');
  let lockError: InputError | undefined;
  try {
    await runOnPath(journalPath, (path) => mkdir(path, { recursive: true }));
    setup.use(lockFile(lockPath, 'install or uninstall', dirname(journalPath)));
  } catch (error) {
    // An error about the track directory means that another run holds the lock.
    if (!(error instanceof InputError) || error.file === dirname(journalPath) || existsSync(lockPath))
      throw error;
    lockError = error;
  }
  const disposables = setup.move();
  const archives = new Map<string, FileHandle>();
  return {
    async create(name, bytes) {
      if (lockError) throw lockError;
      await runOnPath(join(journalPath, name), (path) => writeFile(path, bytes));
    },
    rename: (from, to) =>
      runOnPath(join(journalPath, to), (path) => renameWithRetry(join(journalPath, from), path)),
    remove: (name) => runOnPath(join(journalPath, name), (path) => rm(path, { force: true })),
    async flush(name) {
      if (name !== '') return runOnPath(join(journalPath, name), flushFile);
      for (const path of [journalPath, dirname(journalPath)].filter(existsSync))
        await runOnPath(path, flushDirectory);
    },
    getFreeBytes: () => readFreeBytes(dirname(journalPath)),
    async openArchive(name) {
      const path = join(dirname(journalPath), name);
      const file = archives.get(name) ?? disposables.use(await runOnPath(path, openForWriting));
      archives.set(name, file);
      return {
        write: (offset, bytes) =>
          runOnPath(path, async () => {
            for (let writtenBytes = 0; writtenBytes < bytes.length; )
              writtenBytes += (
                await file.write(bytes, writtenBytes, bytes.length - writtenBytes, offset + writtenBytes)
              ).bytesWritten;
          }),
        flush: () => runOnPath(path, () => file.sync()),
      };
    },
    [Symbol.asyncDispose]: () => disposables.disposeAsync(),
  };
}
