/** Installs the package as a user would, from a tarball and from a git URL, and uses every part of it. The git URL gives the last commit. */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import sharp from 'sharp';
import { openDiskDirectory } from '../loaders/io/node/disk-directory.ts';
import { startServer } from '../services/pages/server.ts';
import { launchBrowser } from '../services/render/browser.ts';

const ROOT = join(import.meta.dirname, '..');
const TOOLS = ['esbuild', 'vite', 'typescript'];
const TSC_ARGUMENTS = [
  '--noEmit',
  '--strict',
  '--skipLibCheck',
  '--module',
  'preserve',
  '--target',
  'esnext',
  'main.ts',
];

const runNode = (cwd: string, ...args: string[]): string =>
  execFileSync(process.execPath, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
const runNpm = (cwd: string, ...args: string[]): string =>
  runNode(cwd, process.env.npm_execpath ?? '', '--loglevel=error', ...args);

/** The island is green in the middle of every image that is taken here. */
async function assertShowsIsland(image: string | Buffer): Promise<void> {
  const { width, height } = await sharp(image).metadata();
  const middle = await sharp(image)
    .extract({ left: width >> 2, top: height >> 1, width: width >> 2, height: height >> 3 })
    .toBuffer();
  const [red, green, blue] = (await sharp(middle).stats()).channels;
  assert.ok(
    green.mean > blue.mean + 20 && green.mean > red.mean - 20 && green.stdev > 2,
    'the image does not show the island',
  );
}

async function checkPage(browser: Browser, url: string, readySelector: string): Promise<void> {
  await using page = await browser.newPage({ viewport: { width: 800, height: 500 } });
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(url);
  await page.waitForSelector(readySelector, { timeout: 120_000 });
  assert.deepEqual(errors, []);
  assert.ok(page.workers().length > 0, 'no worker started');
  await assertShowsIsland(await page.screenshot({ timeout: 120_000 }));
}

async function checkInstall(browser: Browser, app: string, source: string): Promise<void> {
  const logPassed = (checkName: string): void => console.log(`  ${checkName}`);
  console.log(source);
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  runNpm(app, 'install', source, ...TOOLS);
  const installed = join(app, 'node_modules/farfield');
  assert.deepEqual(readdirSync(installed).sort(), [
    'CHANGELOG.md',
    'LICENSE',
    'README.md',
    'dist',
    'package.json',
  ]);
  assert.ok(!existsSync(join(app, 'node_modules/@babylonjs/inspector')));
  const runFarfield = (...args: string[]): string => runNpm(app, 'exec', '--no', '--', 'farfield', ...args);

  runFarfield('example', '--out', 'public/island');
  runFarfield('render', 'public/island/synthetic.shot.json', '--out', 'shot.png');
  await assertShowsIsland(join(app, 'shot.png'));
  logPassed('render');

  const view = spawn(
    process.execPath,
    [join(installed, 'dist/node/cli.js'), 'view', '--no-open', '--port', '0'],
    { cwd: app },
  );
  using _ = { [Symbol.dispose]: () => void view.kill() };
  await checkPage(browser, String((await once(view.stdout, 'data'))[0]).trim(), 'canvas[aria-busy=false]');
  logPassed('view');

  // As the Editor does, with its own modules injected.
  const require = createRequire(join(ROOT, 'package.json'));
  const editorModules: Record<string, string> = {
    react: 'react-18',
    'react/jsx-runtime': 'react-18/jsx-runtime',
    'babylonjs-editor': 'node:util',
  };
  const [plugin, module] = [
    createRequire(join(app, 'package.json')).resolve(installed),
    { exports: {} as { main?: unknown } },
  ];
  new Function('module', 'exports', 'require', '__filename', readFileSync(plugin, 'utf8'))(
    module,
    module.exports,
    (name: string) => require(editorModules[name] ?? name),
    plugin,
  );
  assert.equal(typeof module.exports.main, 'function');
  logPassed('the Editor bundle');

  for (const name of ['index.html', 'main.ts'])
    cpSync(join(ROOT, 'examples/plain-page', name), join(app, name));
  runFarfield('info', 'public/island/game', '--write-listing', 'public/island/game.listing.json');
  runNpm(app, 'exec', '--no', '--', 'tsc', ...TSC_ARGUMENTS);
  logPassed('types');
  cpSync(join(app, 'index.html'), join(app, 'public/esbuild.html'));
  runNpm(
    app,
    'exec',
    '--no',
    '--',
    'esbuild',
    'main.ts',
    '--bundle',
    '--format=esm',
    '--outdir=public',
    '--log-level=warning',
  );
  writeFileSync(
    join(app, 'index.html'),
    readFileSync(join(app, 'index.html'), 'utf8').replace('main.js', '/main.ts'),
  );
  runNpm(app, 'exec', '--no', '--', 'vite', 'build', '--base=./', '--logLevel=error');
  const site = await openDiskDirectory(join(app, 'dist'));
  await using server = await startServer({ openFile: (path) => site.open(path) }, [0]);
  for (const [bundler, page] of [
    ['esbuild', 'esbuild.html'],
    ['Vite', 'index.html'],
  ]) {
    await checkPage(browser, server.url + page, 'canvas[aria-busy=false]');
    logPassed(`an app under ${bundler}`);
  }
}

using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'farfield-package-'));
process.env.FARFIELD_CACHE = join(temporaryDirectory.path, 'cache');
await using browser = await launchBrowser();
const tarball =
  runNpm(ROOT, 'pack', '--pack-destination', temporaryDirectory.path).trim().split('\n').at(-1) ?? '';
await checkInstall(
  browser,
  join(temporaryDirectory.path, 'from tarball'),
  join(temporaryDirectory.path, tarball),
);
await checkInstall(browser, join(temporaryDirectory.path, 'from git'), `git+${pathToFileURL(ROOT)}`);
