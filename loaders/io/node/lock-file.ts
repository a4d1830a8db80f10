/** Mutual exclusion between processes. SQLite is used only for its file lock, which the OS releases when a process exits. */
import { hash } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { InputError } from '../../../core/io/errors.ts';
import { toDiskInputError } from './disk-directory.ts';

const SQLITE_BUSY = 5;

/** `operationName` and `protectedPath` are used in the error message if the lock is already held. */
export function lockFile(path: string, operationName: string, protectedPath: string): Disposable {
  const busyError = new InputError(
    `another ${operationName} is running; try again when it has ended`,
    protectedPath,
  );
  const getInode = (): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  using disposables = new DisposableStack();
  try {
    if (getInode() === undefined) writeFileSync(path, '', { flag: 'a' });
    const inodeBeforeLock = getInode();
    disposables.use(new DatabaseSync(path)).exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    // The previous holder may have removed the file between our open and our lock.
    if (getInode() !== inodeBeforeLock) throw busyError;
  } catch (error) {
    throw error === busyError || (error as { errcode?: number }).errcode === SQLITE_BUSY
      ? busyError
      : toDiskInputError(error, path);
  }
  const lock = disposables.move();
  return {
    [Symbol.dispose]() {
      // Windows cannot remove an open file, and so never removes one that the next process has already opened.
      if (process.platform === 'win32') lock.dispose();
      try {
        rmSync(path);
      } catch {
        // The file is empty, and the next holder removes it.
      }
      lock.dispose();
    },
  };
}

/** Locks a directory that need not exist yet, without writing in it. */
export function lockDirectory(directory: string, operationName: string): Disposable {
  const key = resolve(directory).toLowerCase();
  return lockFile(
    join(tmpdir(), `farfield-${hash('sha256', key).slice(0, 24)}.lock`),
    operationName,
    directory,
  );
}
