/**
 * A fake of the Babylon.js Editor 5's window: its `require`, the part of its API that the plugin uses,
 * and its rules for saving. It runs on the real UMD Babylon and React that the Editor has.
 */
const { BABYLON, MATERIALS, React, ReactDOM } = globalThis;
const record = { errors: [], warnings: [], undo: [], redo: [], workers: new Set(), dialogAnswer: '' };
const fetchSource = async (path) => (await fetch(path)).text();

function evaluateModule(source) {
  const module = { exports: {} };
  new Function('module', 'exports', 'require', 'process', '__filename', source)(
    module,
    module.exports,
    require,
    modules['node:process'],
    globalThis.pluginPath,
  );
  return module.exports;
}

/** Calls Node's file system in the test's process. */
async function requestFileSystem(name, ...args) {
  const { value, error } = await globalThis.callFileSystem(name, ...args);
  if (error) throw Object.assign(new Error(error.message), error);
  return value;
}
const addTypePredicates = (entry) => ({
  ...entry,
  isFile: () => !entry.isDirectory,
  isDirectory: () => entry.isDirectory,
  isSymbolicLink: () => false,
});
const forwardedCalls = ['realpath', 'mkdir', 'rename', 'rm', 'readFile'].map((name) => [
  name,
  (...args) => requestFileSystem(name, ...args),
]);

/** The handlers of each child process, by its index. The test spawns it and forwards its events. */
const childHandlers = [];
globalThis.onChildEvent = (index, event, args) => childHandlers[index][event]?.(...args);

function spawn(program, args, { stdio }) {
  const handlers = {};
  const index = childHandlers.push(handlers) - 1;
  const createEmitter = (prefix) => ({
    on(event, handler) {
      handlers[prefix + event] = handler;
      return this;
    },
    setEncoding() {
      return this;
    },
  });
  void globalThis.spawnChild(index, program, args, stdio);
  return {
    ...createEmitter(''),
    stdout: createEmitter('stdout '),
    stderr: createEmitter('stderr '),
    connected: true,
    send: (message) => globalThis.callChild(index, 'send', message),
    disconnect: () => globalThis.callChild(index, 'disconnect'),
  };
}

const modules = {
  babylonjs: BABYLON,
  'babylonjs-materials': MATERIALS,
  react: React,
  'babylonjs-editor': {
    registerUndoRedo: (step) => record.undo.push(step),
    openSingleFileDialog: () => record.dialogAnswer,
    openSingleFolderDialog: () => record.dialogAnswer,
    saveSingleFileDialog: () => record.dialogAnswer,
    UniqueNumber: { Get: () => Math.floor(1e12 + 1e12 * Math.random()) },
  },
  'node:process': {
    env: { FARFIELD_CACHE: globalThis.cacheDirectory },
    platform: 'linux',
    versions: { electron: '39.0.0' },
  },
  'node:os': { homedir: () => '/', tmpdir: () => '/' },
  'node:url': {},
  'node:child_process': { spawn },
  'node:fs': {
    watch: () => ({
      on() {
        return this;
      },
    }),
  },
  'node:fs/promises': {
    ...Object.fromEntries(forwardedCalls),
    stat: async (path) => addTypePredicates(await requestFileSystem('stat', path)),
    readdir: async (path, options) =>
      (await requestFileSystem('readdir', path)).map((entry) =>
        options ? addTypePredicates(entry) : entry.name,
      ),
    writeFile: (path, data) =>
      requestFileSystem(
        'writeFile',
        path,
        (typeof data === 'string' ? new TextEncoder().encode(data) : data).toBase64(),
      ),
    open: async (path) => ({
      async read(buffer, _, length, offset) {
        return {
          buffer,
          bytesRead: buffer.setFromBase64(await requestFileSystem('read', path, offset, length)).written,
        };
      },
      async [Symbol.asyncDispose]() {},
    }),
  },
};

function require(name) {
  if (!modules[name]) throw new Error(`the Editor has no module "${name}"`);
  return modules[name];
}

globalThis.process = modules['node:process'];
globalThis.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    record.workers.add(this);
  }
  terminate() {
    record.workers.delete(this);
    super.terminate();
  }
};

const tabs = new Map();
const tabRoot = ReactDOM.createRoot(document.querySelector('#tabs'));
const canvas = document.querySelector('canvas');
const preview = { scene: null, camera: null, canvas, renderScene: false };
const editor = {
  state: { projectPath: globalThis.projectPath },
  layout: {
    addLayoutTab: (node, { id }) => tabRoot.render(tabs.set(id, node).get(id)),
    removeLayoutTab: (id) => tabs.delete(id) && tabRoot.render(null),
    selectTab() {},
    console: {
      warn: (message) => record.warnings.push(message),
      error: (message) => record.errors.push(message),
    },
    graph: { refresh: async () => {} },
    assets: { refresh() {} },
    preview,
  },
};

const isExcludedFromSave = ({ metadata }) => metadata?.doNotSerialize && metadata.notVisibleInGraph;

globalThis.fake = {
  editor,
  modules,
  record,
  tabs,

  /** Each call makes a new copy of the module, as a hot reload does. */
  async requirePlugin() {
    modules['node:path'] ??= evaluateModule(await fetchSource('/modules/path-browserify/index.js'));
    modules['react/jsx-runtime'] ??= evaluateModule(
      await fetchSource('/modules/react-18/cjs/react-jsx-runtime.production.min.js'),
    );
    this.plugin = evaluateModule(await fetchSource('/plugin.cjs'));
  },

  /** Disposes the scene and its engine, and makes new ones that draw off screen. */
  async openScene(saved) {
    preview.scene?.getEngine().dispose();
    Object.assign(preview, { scene: null, renderScene: false });
    const offScreen = Object.assign(document.createElement('canvas'), {
      width: canvas.width,
      height: canvas.height,
    });
    const engine = new BABYLON.Engine(offScreen, false, {
      useExactSrgbConversions: true,
      useHighPrecisionMatrix: true,
    });
    const scene = new BABYLON.Scene(engine);
    const camera = Object.assign(new BABYLON.FreeCamera('camera', BABYLON.Vector3.Zero(), scene), {
      minZ: 1,
      maxZ: 1_500_000,
    });
    new BABYLON.ClusteredLightContainer('clustered', [], scene);
    new BABYLON.DirectionalLight('light', new BABYLON.Vector3(-1, -2, 1), scene).intensity = 3;
    Object.assign(preview, { scene, camera });
    record.undo.length = record.redo.length = 0;
    if (saved)
      await BABYLON.AppendSceneAsync(`data:${JSON.stringify(saved)}`, scene, {
        rootUrl: globalThis.projectPath.replace(/[^/]*$/, ''),
      });
    preview.renderScene = true;
  },

  /** Every transform node is saved, and every mesh that lacks either flag, with its material. */
  save() {
    const { transformNodes, meshes } = preview.scene;
    const savedMeshes = meshes.filter((mesh) => !isExcludedFromSave(mesh));
    const materials = [...new Set(savedMeshes.flatMap(({ material }) => material ?? []))];
    const serializeAll = (items) => items.map((item) => item.serialize({}));
    const geometries = {
      vertexData: savedMeshes.flatMap(({ geometry }) => geometry?.serializeVerticeData() ?? []),
    };
    return JSON.parse(
      JSON.stringify({
        transformNodes: serializeAll(transformNodes),
        meshes: serializeAll(savedMeshes),
        materials: materials.map((material) => material.serialize()),
        geometries,
      }),
    );
  },

  applyStep(from, to, action) {
    to.push(from.pop());
    to.at(-1)[action]();
  },
  undo: () => globalThis.fake.applyStep(record.undo, record.redo, 'undo'),
  redo: () => globalThis.fake.applyStep(record.redo, record.undo, 'redo'),

  drop(path) {
    const dataTransfer = new DataTransfer();
    dataTransfer.setData('assets', JSON.stringify([path]));
    canvas.dispatchEvent(new DragEvent('drop', { dataTransfer }));
  },

  getSession: () => tabs.get('farfield')?.props.session,

  /** Resolves when the terrain has loaded all that the camera needs. */
  async settle() {
    await this.getSession()?.state.get().terrain?.whenSettled();
  },

  async snap() {
    const { scene } = preview;
    await this.settle();
    await scene.whenReadyAsync();
    scene.render();
    canvas.getContext('2d').drawImage(scene.getEngine().getRenderingCanvas(), 0, 0);
    return canvas.toDataURL().split(',')[1];
  },
};
