import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createTemporaryDirectory, ROOT } from './files.ts';

const CLI = join(ROOT, 'dist/node/cli.js');

/** Runs the built command line. */
export function runFarfield(args, options = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
}

/** Starts `farfield view`, and returns its URL. The server stops when the test ends. */
export async function startView(t, args, options = {}) {
  const child = spawn(process.execPath, [CLI, 'view', '--no-open', ...args], {
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...process.env, FARFIELD_CACHE: createTemporaryDirectory() },
    ...options,
  });
  t.after(() => child.kill());
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), once(child, 'exit')]);
  return new URL(line).href;
}
