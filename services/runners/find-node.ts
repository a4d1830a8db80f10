/** A desktop application does not inherit the PATH that nvm, fnm or Homebrew set up in a shell's profile. */
import { spawn } from 'node:child_process';
import { InputError } from '../../core/io/errors.ts';

const MIN_NODE_MAJOR_VERSION = 26;
/** Our limit, for a shell profile that waits for input. */
const TIMEOUT_MILLISECONDS = 10_000;

/** Returns a program's standard output, which is empty if it could not start. */
function readOutput(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
      // An interactive shell would otherwise take over the terminal that started this process.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    let output = '';
    const finish = (): void => {
      clearTimeout(timer);
      resolve(output);
    };
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      finish();
    }, TIMEOUT_MILLISECONDS);
    child.stdout.setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
    });
    child.on('error', finish).on('close', finish);
  });
}

async function readLoginShellPath(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (process.platform === 'win32' || !env.SHELL) return undefined;
  // `env` prints the same in every shell, and `echo` ends any line that the profile left open.
  const output = await readOutput(env.SHELL, ['-i', '-l', '-c', 'echo; /usr/bin/env'], env);
  return output
    .split('\n')
    .findLast((line) => line.startsWith('PATH='))
    ?.slice('PATH='.length);
}

/** Returns an environment in which `node` is recent enough: with the login shell's PATH, or else `env` itself. */
export async function findNode(env = process.env): Promise<NodeJS.ProcessEnv> {
  const loginPath = await readLoginShellPath(env);
  let foundVersion: string | undefined;
  for (const candidate of loginPath ? [{ ...env, PATH: loginPath }, env] : [env]) {
    const [version, major] = /^v(\d+)\S*/.exec(await readOutput('node', ['--version'], candidate)) ?? [];
    if (Number(major) >= MIN_NODE_MAJOR_VERSION) return candidate;
    foundVersion ??= version;
  }
  throw new InputError(
    `this operation needs Node.js ${MIN_NODE_MAJOR_VERSION} or later, but the PATH has ${foundVersion ?? 'no "node"'}; install it from https://nodejs.org`,
  );
}
