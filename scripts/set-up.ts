/**
 * Prepares a fresh clone: installs the dependencies if they are missing or stale, and builds.
 * With `--browser`, it also installs a browser if there is none. Until then it can import only Node itself.
 */
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

function runProgram(command: string, ...args: string[]): void {
  // The program's output goes to standard error, so that standard output is the product's alone.
  execFileSync(command, args, { stdio: ['inherit', process.stderr, process.stderr] });
}

const getModifiedTime = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json')) {
  // npm's own script, run by Node: on Windows `npm` is a batch file, which cannot be spawned without a shell.
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Run this through npm, for example with "npm start".');
  runProgram(process.execPath, npm, 'ci', '--ignore-scripts', '--include=dev');
}
await import('./build.ts');

if (process.argv.includes('--browser') && !(await import('../services/render/browser.ts')).findBrowser()) {
  if (process.getuid?.() === 0 && getModifiedTime('/etc/debian_version') > 0) {
    runProgram('apt-get', 'update');
    runProgram('apt-get', 'install', '--yes', '--no-install-recommends', 'chromium');
  } else {
    runProgram(process.execPath, 'node_modules/playwright-core/cli.js', 'install', '--no-shell', 'chromium');
  }
}
