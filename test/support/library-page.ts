/** A page that uses the built library as an app would, over a directory of static files. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { build } from 'esbuild';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { startServer } from '../../services/pages/server.ts';
import { ROOT, writeFiles } from './files.ts';
import { decodeScreenshot, getBrowser } from './images.ts';

const APP = `
  import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
  import { Engine } from '@babylonjs/core/Engines/engine.js';
  import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
  import { ImportMeshAsync } from '@babylonjs/core/Loading/sceneLoader.js';
  import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
  import { Scene } from '@babylonjs/core/scene.js';
  import '@babylonjs/core/Materials/colorCurves.js';
  import * as farfield from 'farfield';

  globalThis.workers = new Set();
  globalThis.Worker = class extends Worker {
    constructor(...args) { super(...args); workers.add(this); }
    terminate() { workers.delete(this); super.terminate(); }
  };

  const canvas = Object.assign(document.createElement('canvas'), { width: 160, height: 120 });
  const engine = new Engine(canvas, false, { useExactSrgbConversions: true, useHighPrecisionMatrix: true });
  engine.setSize(160, 120);
  const scene = new Scene(engine);
  const light = new HemisphericLight('light', new Vector3(1, 1, 0), scene);

  Object.assign(globalThis, { engine, scene, light, farfield, Vector3,
    async load(options = {}, source = 'terrain.farfield') {
      const { transformNodes } = await ImportMeshAsync(source, scene, { pluginOptions: { farfield: { view: 'albedo', ...options } } });
      return globalThis.terrain = farfield.terrainOf(transformNodes[0]);
    },
    /** Babylon itself spends one frame on making its lighting table again. */
    async loseContext() {
      const extension = engine._gl.getExtension('WEBGL_lose_context');
      engine.onContextLostObservable.addOnce(() => setTimeout(() => extension.restoreContext()));
      extension.loseContext();
      await new Promise((done) => engine.onContextRestoredObservable.addOnce(done));
      await scene.whenReadyAsync();
      scene.render();
    },
    /** Looks from one point in game metres to another, wherever the root is. */
    async snap(from = [1, 123, -2], to = [2, 120, 2]) {
      const toWorld = terrain.root.computeWorldMatrix(true);
      scene.activeCamera?.dispose();
      const camera = new FreeCamera('camera', Vector3.TransformCoordinates(Vector3.FromArray(from), toWorld), scene);
      camera.setTarget(Vector3.TransformCoordinates(Vector3.FromArray(to), toWorld));
      camera.minZ = 0.1 * terrain.root.scaling.x;
      camera.maxZ = 2000 * terrain.root.scaling.x;
      await terrain.whenSettled();
      await scene.whenReadyAsync();
      scene.render();
      return canvas.toDataURL().split(',')[1];
    },
  });`;

export async function bundleApp(directory) {
  await build({
    stdin: { contents: APP, resolveDir: ROOT },
    bundle: true,
    format: 'esm',
    outfile: join(directory, 'app.js'),
    tsconfigRaw: {},
  });
  return writeFiles(directory, {
    'index.html': '<link rel="icon" href="data:,"><script type="module" src="app.js"></script>',
  });
}

/** Opens a page for one test, which fails if it logs an error, upsets WebGL or reaches for the network. */
export async function openPage(
  t,
  url,
  { viewport = { width: 640, height: 400 }, expected = /^$/, prepare } = {},
) {
  const context = await (await getBrowser()).newContext({ viewport });
  context.setDefaultTimeout(120_000);
  const errors = [];
  context.on('weberror', (error) => errors.push(error.error().message));
  context.on('console', (message) => {
    const text = message.text();
    if (/INVALID_|GL_[A-Z]/.test(text) || (message.type() === 'error' && !expected.test(text)))
      errors.push(text);
  });
  context.on(
    'request',
    (request) => /^https?:\/\/(?!127\.0\.0\.1)/.test(request.url()) && errors.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(url);
  return page;
}

export async function openApp(t, directory) {
  const files = await openDiskDirectory(directory);
  const server = await startServer({ openFile: (path) => files.open(path || 'index.html') }, [0]);
  // On the signal, because a failing `after` hook skips the later ones, and the server would keep the process alive.
  t.signal.addEventListener('abort', () => server[Symbol.asyncDispose]());
  // The loader finds out which level files there are by asking for them.
  const page = await openPage(t, server.url, { expected: /404/ });
  return {
    page,
    snap: async (...args) =>
      decodeScreenshot(
        Buffer.from(await page.evaluate((points) => globalThis.snap(...points), args), 'base64'),
      ),
  };
}
