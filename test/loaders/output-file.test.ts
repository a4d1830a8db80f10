import assert from 'node:assert/strict';
import { promises as fs, readdirSync, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { createDirectoryAtomically, writeOutput } from '../../loaders/io/node/output-file.ts';
import { MAX_RENAME_ATTEMPTS } from '../../loaders/io/node/rename.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';

/** Makes the first `failureCount` renames fail with `code`. Backoff delays are recorded and skipped. */
function mockRenameFailures(t, code, failureCount) {
  const { rename } = fs;
  const state = { attemptCount: 0, delays: [] };
  t.mock.method(fs, 'rename', async (...paths) => {
    if (++state.attemptCount > failureCount) return rename(...paths);
    throw Object.assign(new Error(code), { code, syscall: 'rename' });
  });
  t.mock.method(globalThis, 'setTimeout', (callback, delay) => {
    state.delays.push(delay);
    return setImmediate(callback);
  });
  syncBuiltinESMExports();
  t.after(() => {
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });
  return state;
}

for (const code of ['EPERM', 'EBUSY', 'EACCES']) {
  test(`an atomic write retries a rename that fails with ${code}`, async (t) => {
    const directory = writeFiles(createTemporaryDirectory(), { 'a.txt': 'old' });
    const { delays } = mockRenameFailures(t, code, 3);
    await writeOutput(join(directory, 'a.txt'), 'new');
    assert.deepEqual(
      [readFileSync(join(directory, 'a.txt'), 'utf8'), readdirSync(directory), delays],
      ['new', ['a.txt'], [10, 20, 40]],
    );
  });
}

test('creating a directory retries its rename', async (t) => {
  const parent = createTemporaryDirectory();
  const state = mockRenameFailures(t, 'EPERM', 2);
  await createDirectoryAtomically(join(parent, 'out'), async (path) => writeFiles(path, { 'a.txt': 'new' }));
  assert.deepEqual(
    [readdirSync(parent), readdirSync(join(parent, 'out')), state.attemptCount],
    [['out'], ['a.txt'], 3],
  );
});

for (const [code, expectedAttempts, message] of [
  ['EBUSY', MAX_RENAME_ATTEMPTS, /a\.txt: the file is locked by another program/],
  ['ENOSPC', 1, /a\.txt: the disk is full/],
]) {
  test(`a persistent ${code} fails on attempt ${expectedAttempts}, and leaves only the old file`, async (t) => {
    const directory = writeFiles(createTemporaryDirectory(), { 'a.txt': 'old' });
    const state = mockRenameFailures(t, code, Number.POSITIVE_INFINITY);
    await assert.rejects(writeOutput(join(directory, 'a.txt'), 'new'), { name: 'InputError', message });
    assert.deepEqual(
      [readFileSync(join(directory, 'a.txt'), 'utf8'), readdirSync(directory), state.attemptCount],
      ['old', ['a.txt'], expectedAttempts],
    );
  });
}
