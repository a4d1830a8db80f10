import type { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Terrain } from '../../loaders/scene/terrain.ts';
import type { Platform } from '../../loaders/workers/thread.ts';
import type { OperationClient } from '../../services/runners/client.ts';
import type { DialogPurpose } from './file-dialogs.ts';

/** All that differs between the desktop Editor and the workbench. A host lasts as long as its scene. */
export interface Host {
  readonly scene: Scene;
  /** The canvas that the user sees and clicks, which in the Editor is not the engine's. */
  readonly canvas: HTMLCanvasElement;
  readonly camera: TargetCamera;
  /** Every path in an input or a result is absolute. */
  readonly operations: OperationClient;
  readonly openDirectory: Platform['openDirectory'];
  /** Shows a file dialog. Returns `undefined` if the user cancels. */
  choosePath(choice: DialogPurpose): Promise<string | undefined>;
  /** Opens the material's graph, or returns instructions for opening it. */
  editMaterial(material: NodeMaterial): Promise<string | undefined>;

  /** The node to build terrain under, if the host keeps one. */
  getTerrainRoot?(): TransformNode;
  /** Called for each generated mesh, so that the host can exclude it from saved projects. */
  onMeshGenerated?(mesh: Mesh): void;
  onTerrain?(terrain: Terrain | undefined): void;
  recordUndo?(step: { undo(): void; redo(): void }): void;
  /** For a host that draws only when something has changed. A `frameCount` of 1 suits a change that is complete. */
  requestFrame?(frameCount?: number): void;
  onError?(message: string): void;
}
