/** Serves the page as any app would: bundled against the built package, with the island as static files. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { context } from 'esbuild';

process.chdir(import.meta.dirname);
const runFarfield = (...args: string[]): unknown =>
  execFileSync(process.execPath, ['../../dist/node/cli.js', ...args], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });

if (!existsSync('island')) runFarfield('example', '--out', 'island');
runFarfield('info', 'island/game', '--write-listing', 'island/game.listing.json');

const bundler = await context({
  entryPoints: ['main.ts'],
  bundle: true,
  format: 'esm',
  outdir: '.',
  write: false,
  tsconfigRaw: {},
});
const { port } = await bundler.serve({ host: '127.0.0.1', servedir: '.' });
console.log(`http://127.0.0.1:${port}/`);
