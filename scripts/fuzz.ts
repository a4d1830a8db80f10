/** Runs every property test with more iterations and a new seed: `npm run fuzz -- [multiplier] [seed]`. */
import { spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));
const [multiplier = '30', seed = String(Date.now() % 2 ** 31)] = process.argv.slice(2);
const files = globSync('test/**/*.test.ts').filter((file) =>
  /checkProperty|assertRefusesCleanly/.test(readFileSync(file, 'utf8')),
);
console.log(`${files.length} files, ${multiplier} times the iterations, seed ${seed}`);
// The heap limit turns an allocation sized by a corrupt count into a test failure.
const { status } = spawnSync(process.execPath, ['--max-old-space-size=1024', '--test', ...files], {
  stdio: 'inherit',
  env: { ...process.env, FARFIELD_RUNS: multiplier, FARFIELD_SEED: seed },
});
process.exitCode = status ?? 1;
