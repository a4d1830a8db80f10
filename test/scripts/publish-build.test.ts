import assert from 'node:assert/strict';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { publishBuild } from '../../scripts/publish-build.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';

test("a build replaces the entry points, and keeps a running server's chunks until they expire", async () => {
  const createBuild = (files) =>
    writeFiles(
      createTemporaryDirectory(),
      Object.fromEntries(files.map(([path, text]) => [path, Buffer.from(text)])),
    );
  const output = createBuild([
    ['node/cli.js', 'old'],
    ['node/chunk-AAAAAAAA.js', 'a'],
    ['node/chunk-BBBBBBBB.js', 'b'],
  ]);
  utimesSync(join(output, 'node/chunk-AAAAAAAA.js'), 0, 0);
  await publishBuild(
    createBuild([
      ['node/cli.js', 'new'],
      ['node/chunk-CCCCCCCC.js', 'c'],
    ]),
    output,
    3_600_000,
  );
  assert.deepEqual(readdirSync(join(output, 'node')).sort(), [
    'chunk-BBBBBBBB.js',
    'chunk-CCCCCCCC.js',
    'cli.js',
  ]);
  assert.equal(readFileSync(join(output, 'node/cli.js'), 'utf8'), 'new');
  await publishBuild(createBuild([['node/cli.js', 'clean']]), output, 0);
  assert.deepEqual(readdirSync(join(output, 'node')), ['cli.js']);
});
