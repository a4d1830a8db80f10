import { spawn } from 'node:child_process';
import * as fs from 'node:fs/promises';
import { basename, join } from 'node:path';
import { createTemporaryDirectory, ROOT } from './files.ts';
import { decodeScreenshot } from './images.ts';
import { openPage } from './library-page.ts';
import { createPanelDriver } from './panel.ts';

const ORIGIN = 'http://127.0.0.1:5120';
const SCRIPTS = [
  'modules/babylonjs/babylon.js',
  'modules/babylonjs-materials/babylonjs.materials.min.js',
  'modules/react-18/umd/react.development.js',
  'modules/react-dom-18/umd/react-dom.development.js',
  'fake-editor.js',
  'fake-editor-commands.js',
];
const PAGE = `<link rel="icon" href="data:,"><body style="display: flex; margin: 0; background: #222; color: #eee; color-scheme: dark">
  <canvas width="320" height="240" style="height: 240px"></canvas><div id="tabs" style="width: 380px"></div>
  ${SCRIPTS.map((path) => `<script src="/${path}"></script>`).join('')}`;

/** The page uses POSIX paths, which on Windows map to those on the current drive. */
export const toPagePath = (path) => path.replace(/^\w:/, '').replaceAll('\\', '/');

const FILE_SYSTEM_CALLS = {
  ...fs,
  realpath: async (path) => toPagePath(await fs.realpath(path)),
  stat: (path) => fs.stat(path).then((stats) => ({ size: stats.size, isDirectory: stats.isDirectory() })),
  readdir: async (path) =>
    (await fs.readdir(path, { withFileTypes: true })).map((entry) => ({
      name: entry.name,
      isDirectory: entry.isDirectory(),
    })),
  writeFile: (path, base64) => fs.writeFile(path, base64, 'base64'),
  read: async (path, offset, length) => (await fs.readFile(path)).toString('base64', offset, offset + length),
};

/** Lets the page spawn child processes, and forwards their events to it. */
async function exposeChildProcesses(t, page) {
  const children = new Map();
  await page.exposeFunction('spawnChild', (index, program, args, stdio) => {
    const child = spawn(program, args, { stdio });
    children.set(index, child);
    t.after(() => child.kill());
    // The page may have closed by the time that the child does.
    const forward = (event, ...values) =>
      page.evaluate((call) => globalThis.onChildEvent(...call), [index, event, values]).catch(() => {});
    for (const event of ['message', 'error', 'close']) child.on(event, (value) => forward(event, value));
    for (const stream of ['stdout', 'stderr'])
      child[stream]?.on('data', (chunk) => forward(`${stream} data`, String(chunk)));
  });
  await page.exposeFunction('callChild', (index, method, ...args) => children.get(index)[method](...args));
}

function resolveRequestPath(path) {
  if (path === '/plugin.cjs') return join(ROOT, 'dist/editor/plugin.cjs');
  if (path.startsWith('/fake-editor')) return join(import.meta.dirname, path);
  return path.startsWith('/modules/') ? join(ROOT, 'node_modules', path.slice('/modules/'.length)) : path;
}

/** Opens the fake Editor, with a project open but no scene, and the plugin required but not started. No request leaves the browser. */
export async function openEditor(t, project) {
  const prepare = async (page) => {
    await page.route(`${ORIGIN}/**`, (route) => {
      const path = decodeURIComponent(new URL(route.request().url()).pathname);
      return route.fulfill(
        path === '/' ? { contentType: 'text/html', body: PAGE } : { path: resolveRequestPath(path) },
      );
    });
    await page.exposeFunction('callFileSystem', (name, ...args) =>
      FILE_SYSTEM_CALLS[name](...args).then(
        (value) => ({ value }),
        ({ message, code, syscall }) => ({ error: { message, code, syscall } }),
      ),
    );
    await exposeChildProcesses(t, page);
    await page.addInitScript((globals) => Object.assign(globalThis, globals), {
      projectPath: toPagePath(join(project, 'project.bjseditor')),
      pluginPath: toPagePath(resolveRequestPath('/plugin.cjs')),
      cacheDirectory: toPagePath(createTemporaryDirectory()),
    });
  };
  const page = await openPage(t, ORIGIN, { viewport: { width: 700, height: 760 }, prepare });
  await page.evaluate('fake.requirePlugin()');
  const panel = createPanelDriver(page);
  const run = (code) =>
    page.evaluate(`(async () => { const { scene, camera } = fake.editor.layout.preview; ${code} })()`);
  return {
    page,
    panel,
    run,
    /** Opens a new scene, starts the plugin, and drops the file at `path`, which is relative to the project. */
    async openTerrain(path) {
      const pathLiteral = JSON.stringify(toPagePath(join(project, path)));
      await run(`await fake.openScene(); fake.plugin.main(fake.editor); fake.drop(${pathLiteral});`);
      await panel.title(basename(path));
    },
    /** Saves the scene and loads it again, and waits until the plugin has attached to it. */
    async reopenScene() {
      await run('await fake.openScene(fake.save())');
      await page.waitForFunction('fake.getSession()?.host.scene === fake.editor.layout.preview.scene');
    },
    waitForTerrain: () => page.waitForFunction('Boolean(fake.getSession()?.state.get().terrain)'),
    snap: async () => decodeScreenshot(Buffer.from(await page.evaluate('fake.snap()'), 'base64')),
  };
}
