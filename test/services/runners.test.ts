import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../core/io/errors.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { findNode } from '../../services/runners/find-node.ts';
import { createHostRunner } from '../../services/runners/host-runner.ts';
import { ProcessRunner } from '../../services/runners/process-runner.ts';
import { ThreadRunner } from '../../services/runners/thread-runner.ts';
import { createTemporaryDirectory, ROOT, writeFiles } from '../support/files.ts';
import { createWorldFiles } from '../support/worlds.ts';

const WORKER_PATH = join(ROOT, 'dist/node/operation-worker.js');
const directory = createTemporaryDirectory();
const world = writeFiles(join(directory, 'game'), writeInstall(createWorldFiles({ side: 1 })));
const posixOnly = { skip: process.platform === 'win32' };
// The tester's own shell profile must not run.
delete process.env.SHELL;

/** Returns the directory of a new shell script. */
function writeScript(name, body) {
  const scriptDirectory = writeFiles(createTemporaryDirectory(), { [name]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(scriptDirectory, name), 0o755);
  return scriptDirectory;
}

test("findNode prefers the login shell's PATH, and falls back to the process's", posixOnly, async () => {
  const [oldPath, newPath] = ['22.1.0', '26.0.0'].map((version) => writeScript('node', `echo v${version}`));
  const createShell = (path) =>
    join(writeScript('shell', `printf Welcome; export PATH='${path}'; eval "$4"`), 'shell');
  assert.equal((await findNode({ SHELL: createShell(newPath), PATH: oldPath })).PATH, newPath);
  assert.equal((await findNode({ SHELL: createShell(oldPath), PATH: newPath })).PATH, newPath);
  assert.equal((await findNode({ SHELL: join(directory, 'absent'), PATH: newPath })).PATH, newPath);
});

test('findNode names the required and the found version', posixOnly, async () => {
  await assert.rejects(
    findNode({ PATH: writeScript('node', 'echo v22.1.0') }),
    /needs Node\.js 26 or later, but the PATH has v22\.1\.0/,
  );
  await assert.rejects(findNode({ PATH: directory }), /but the PATH has no "node"/);
});

test('the child process reports input errors, cancels an operation, and then runs another', async () => {
  using runner = new ProcessRunner(WORKER_PATH);
  const terrain = { version: 1, world, tier: 1 };
  await assert.rejects(
    runner.run('bakeVtex', { terrain, out: join(world, 'vtex') }),
    (error) => error instanceof InputError && error.file.startsWith(world),
  );

  const controller = new AbortController();
  const cancelledPath = join(directory, 'cancelled');
  await assert.rejects(
    runner.run(
      'bakeVtex',
      { terrain, out: cancelledPath },
      { signal: controller.signal, onEvent: () => controller.abort() },
    ),
    { name: 'AbortError' },
  );

  const out = join(directory, 'finished');
  assert.ok((await runner.run('bakeVtex', { terrain, out })).tiles > 0);
  assert.deepEqual(
    [cancelledPath, out].map((path) => existsSync(join(path, 'static.vtex_idx'))),
    [false, true],
  );
});

test("a crash rejects with the child's standard error, and the next call starts a new child", async () => {
  const scriptPath = join(
    writeFiles(directory, {
      'crash.js': 'process.on("message", () => { throw new Error("pid " + process.pid); });',
    }),
    'crash.js',
  );
  using runner = new ProcessRunner(scriptPath);
  const getCrashedPid = () =>
    runner
      .run('installMod', { world })
      .catch(({ message }) => /exited with code 1.*Error: pid (\d+)/s.exec(message)[1]);
  assert.notEqual(await getCrashedPid(), await getCrashedPid());
});

test('a thread serves consecutive calls, and the call after a crash starts a new thread', async () => {
  const serverUrl = pathToFileURL(join(ROOT, 'services/runners/remote-runner.ts'));
  writeFiles(directory, {
    'thread.mjs': `
      import { threadId, workerData as port } from 'node:worker_threads';
      import { serveOperations } from '${serverUrl}';
      serveOperations(
        { post: (message) => port.postMessage(message), listen: (onMessage) => port.on('message', onMessage) },
        async (name) => (name === 'crash' ? process.exit(3) : threadId),
      );`,
  });
  using runner = new ThreadRunner(pathToFileURL(join(directory, 'thread.mjs')));
  const threadId = await runner.run('getThreadId');
  assert.equal(await runner.run('getThreadId'), threadId);
  await assert.rejects(runner.run('crash'), /thread exited with code 3/);
  assert.notEqual(await runner.run('getThreadId'), threadId);
});

test('a host runs mod operations apart from long jobs', async () => {
  const run = createHostRunner(
    async () => 'mod',
    async () => 'job',
  );
  assert.deepEqual(await Promise.all(['changeMod', 'repaintMod', 'bakeVtex'].map((name) => run(name, {}))), [
    'mod',
    'mod',
    'job',
  ]);
});
