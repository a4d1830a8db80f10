import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const CLI_PATH = join(import.meta.dirname, '../dist/node/cli.js');

/** Returns a function that runs a `farfield` command in `cwd` and returns its standard output. */
export function createCliRunner(cwd: string, env = process.env): (...args: string[]) => string {
  return (...args) =>
    execFileSync(process.execPath, [CLI_PATH, ...args], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
}

const PRINT_PEAK_RSS_MODULE =
  'data:text/javascript,process.on("exit", () => console.error(1024 * process.resourceUsage().maxRSS))';
/**
 * On Linux a process inherits its parent's peak RSS, so a small intermediate process spawns the measured one.
 */
const SPAWN_CHILD_SCRIPT =
  'child_process.spawnSync(process.execPath, process.argv.slice(1), { stdio: "inherit" })';

/** Returns the peak RSS of Node run with `args`. */
export function measurePeakRssBytes(args: readonly string[]): number {
  const { stderr } = spawnSync(
    process.execPath,
    ['-e', SPAWN_CHILD_SCRIPT, '--', '--import', PRINT_PEAK_RSS_MODULE, ...args],
    {
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  return Number(String(stderr).trim().split('\n').at(-1));
}
