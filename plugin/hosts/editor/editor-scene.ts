import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Scene } from '@babylonjs/core/scene.js';
import {
  type Editor,
  openSingleFileDialog,
  openSingleFolderDialog,
  registerUndoRedo,
  saveSingleFileDialog,
} from 'babylonjs-editor';
import { isTerrainPath } from '../../../core/documents/terrain-document.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { locations } from '../../../loaders/io/node/locations.ts';
import { findUnusedPath, writeOutput } from '../../../loaders/io/node/output-file.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { createOperationClient } from '../../../services/runners/client.ts';
import { createHostRunner } from '../../../services/runners/host-runner.ts';
import { ProcessRunner } from '../../../services/runners/process-runner.ts';
import { type DialogPurpose, FILE_DIALOGS, type FileDialogSpec } from '../../session/file-dialogs.ts';
import type { Host } from '../../session/host.ts';
import { TerrainSession } from '../../session/terrain-session.ts';
import { disposeClonedMeshes, markAsGenerated, removeDisposedMeshes } from './generated-meshes.ts';
import { serializeMaterialAsset } from './material-asset.ts';
import { adaptNearPlane } from './near-plane.ts';
import { describePublishedFiles, requireUnpublishedOutput } from './node/published-assets.ts';
import { getProjectPath } from './project.ts';
import {
  clearSettingsNode,
  createSettingsNode,
  findSettingsNode,
  hasUserChildren,
  readSettingsNode,
  restoreExposure,
  storeExposure,
  writeSettingsNode,
} from './settings-node.ts';

const OPERATION_WORKER_PATH = locations.resolveLocation('../node/operation-worker.js', __filename);

/** The desktop Editor as a host, for as long as one scene is open in it. */
export class EditorScene implements Host, Disposable {
  readonly editor: Editor;
  readonly scene: Scene;
  readonly canvas: HTMLCanvasElement;
  /** For the operations that need Node.js 26 or native modules, which the Editor's own Node lacks. */
  readonly #jobProcess = new ProcessRunner(OPERATION_WORKER_PATH);
  readonly #modProcess = new ProcessRunner(OPERATION_WORKER_PATH);
  readonly operations = createOperationClient(createHostRunner(this.#modProcess.run, this.#jobProcess.run));
  readonly openDirectory = locations.openDirectory;
  readonly session: TerrainSession;
  readonly #lifetime = new AbortController();
  readonly #disposables = new DisposableStack();
  /** Retained when it leaves the scene, so that undo restores its transform. */
  #settingsNode: TransformNode | undefined;
  /** The settings node that was in the scene at the last `sync` or `onTerrain`. */
  #lastSyncedNode: TransformNode | undefined;
  #lastPublishWarning: string | undefined;

  constructor(editor: Editor, scene: Scene, canvas: HTMLCanvasElement, onDrop: () => void) {
    this.editor = editor;
    this.scene = scene;
    this.canvas = canvas;
    const savedNode = findSettingsNode(scene);
    if (savedNode) restoreExposure(savedNode);
    this.session = new TerrainSession(this);
    this.#disposables.use(adaptNearPlane(scene, () => this.session.state.get().terrain));
    this.#disposables.adopt(
      scene.imageProcessingConfiguration.onUpdateParameters.add(
        () => this.#lastSyncedNode?.metadata && storeExposure(this.#lastSyncedNode),
      ),
      (observer) => observer.remove(),
    );

    // The Editor's own drop handling knows only a fixed list of extensions.
    const handleDrop = ({ dataTransfer }: DragEvent): Promise<boolean> =>
      this.session.runAction(async () => {
        const path = (JSON.parse(dataTransfer?.getData('assets') || '[]') as string[]).find(isTerrainPath);
        if (!path) return;
        onDrop();
        await this.session.open(path);
      });
    canvas.addEventListener('drop', handleDrop, { signal: this.#lifetime.signal });
  }

  /** The camera that the preview shows. Choosing one in the Editor's toolbar changes only `activeCamera`. */
  get camera(): TargetCamera {
    const { activeCamera } = this.scene;
    return activeCamera instanceof TargetCamera ? activeCamera : this.editor.layout.preview.camera;
  }

  /** Polls for the Editor loading, cloning, deleting or restoring the settings node, for which it has no event. */
  sync(): void {
    removeDisposedMeshes(this.scene);
    this.#emptyClonedNodes();
    const node = findSettingsNode(this.scene, this.#lastSyncedNode);
    if (node === this.#lastSyncedNode) return;
    this.#lastSyncedNode = node;
    this.#settingsNode = node ?? this.#settingsNode;
    void this.session.runAction(async () => {
      const source = node && {
        path: node.name,
        settings: readSettingsNode(node, getProjectPath(this.editor)),
      };
      await this.session.loadSource(source, { isUndoable: false });
    });
  }

  getTerrainRoot(): TransformNode {
    if (!this.#settingsNode || this.#settingsNode.isDisposed())
      this.#settingsNode = createSettingsNode(this.scene);
    return this.#settingsNode;
  }

  onTerrain(terrain: Terrain | undefined): void {
    if (terrain) {
      for (const material of terrain.materials) material.doNotSerialize = true;
      writeSettingsNode(terrain.root, terrain.settings, getProjectPath(this.editor));
      storeExposure(terrain.root);
      if (!this.scene.transformNodes.includes(terrain.root)) this.scene.addTransformNode(terrain.root);
      void this.session.runAction(() => this.#warnOfPublishedFiles());
    } else if (this.#settingsNode) {
      // Removing the parent of the user's nodes would leave them a dangling `parentId`.
      if (hasUserChildren(this.#settingsNode)) clearSettingsNode(this.#settingsNode);
      else this.scene.removeTransformNode(this.#settingsNode);
    }
    this.#lastSyncedNode = terrain?.root;
    void this.editor.layout.graph.refresh();
  }

  onMeshGenerated(mesh: Mesh): void {
    markAsGenerated(mesh);
  }

  /** The undo stack outlives a hot reload, so a step recorded by a disposed host must do nothing. */
  recordUndo({ undo, redo }: { undo(): void; redo(): void }): void {
    const { signal } = this.#lifetime;
    registerUndoRedo({ undo: () => signal.aborted || undo(), redo: () => signal.aborted || redo() });
  }

  onError(message: string): void {
    this.editor.layout.console.error(`Farfield: ${message}`);
  }

  async choosePath(choice: DialogPurpose): Promise<string | undefined> {
    const { title, kind, extensions }: FileDialogSpec = FILE_DIALOGS[choice];
    if (kind === 'directory') return openSingleFolderDialog(title) || undefined;
    const filters =
      extensions.length > 0 ? [{ name: extensions.join(', '), extensions: [...extensions] }] : [];
    const path = (kind === 'open' ? openSingleFileDialog : saveSingleFileDialog)({ title, filters });
    if (!path) return undefined;
    const isAllowed = await this.session.runAction(async () =>
      requireUnpublishedOutput(choice, path, getProjectPath(this.editor)),
    );
    return isAllowed ? path : undefined;
  }

  /** The Editor's node editor opens only materials that are assets, so the graph is saved as one. */
  async editMaterial(material: NodeMaterial): Promise<string> {
    const path = await findUnusedPath(
      locations.resolveLocation('assets/farfield/terrain.material', getProjectPath(this.editor)),
    );
    await writeOutput(path, serializeMaterialAsset(material));
    this.editor.layout.assets.refresh();
    return `A copy of the graph is in the assets browser, as farfield/${getBaseName(path)}. Double-click it there. Edits to it do not change the terrain.`;
  }

  [Symbol.dispose](): void {
    this.#lifetime.abort();
    this.#disposables.dispose();
    this.session[Symbol.dispose]();
    this.#jobProcess[Symbol.dispose]();
    this.#modProcess[Symbol.dispose]();
  }

  /** A scene holds one terrain, so a clone of its node keeps only the transform and the user's children. */
  #emptyClonedNodes(): void {
    for (const node of disposeClonedMeshes(this.scene)) {
      if (node === this.#settingsNode || !node.metadata?.farfield) continue;
      clearSettingsNode(node);
      this.#showWarning(`A scene holds one terrain, so "${node.name}" has none. Bake cells to make copies.`);
    }
  }

  /** Warns once for each set of files. */
  async #warnOfPublishedFiles(): Promise<void> {
    const warning = await describePublishedFiles(getProjectPath(this.editor));
    if (warning && warning !== this.#lastPublishWarning) this.#showWarning(warning);
    this.#lastPublishWarning = warning;
  }

  #showWarning(message: string): void {
    this.session.messages.showNote(message);
    this.editor.layout.console.warn(`Farfield: ${message}`);
  }
}
