/** Keeps the meshes that the plugin generates out of the Editor's saves, exports, gizmos and clones. */
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';

/** The Editor reads the first three: to skip a mesh in exports, to skip it in saves, and to attach no gizmo. */
const METADATA = { doNotSerialize: true, notVisibleInGraph: true, isLocked: true, isFarfieldMesh: true };

const originalMeshes = new WeakSet<Node>();

export function markAsGenerated(mesh: Mesh): void {
  const metadata = { ...METADATA };
  // `dispose` assigns null to `metadata`, and undoing a deletion adds disposed meshes back to the scene.
  Object.defineProperty(mesh, 'metadata', { get: () => metadata, set() {} });
  originalMeshes.add(mesh);
  mesh.receiveShadows = true;
  if (mesh.material) Object.assign(mesh.material, { doNotSerialize: true, maxSimultaneousLights: 8 });
}

/** Also true of a generated mesh's clones, which share its metadata. */
export function isGenerated({ metadata }: Node): boolean {
  return metadata?.isFarfieldMesh === true;
}

/** Removes the disposed meshes that the Editor's undo has added back. */
export function removeDisposedMeshes(scene: Scene): void {
  for (const mesh of scene.meshes.filter((mesh) => isGenerated(mesh) && mesh.isDisposed()))
    scene.removeMesh(mesh);
}

/** Disposes the clones of generated meshes, whose textures nothing retains. Returns their former parents. */
export function disposeClonedMeshes(scene: Scene): Set<Node> {
  const clones = scene.meshes.filter((mesh) => isGenerated(mesh) && !originalMeshes.has(mesh));
  const parents = new Set(clones.flatMap(({ parent }) => parent ?? []));
  for (const clone of clones) clone.dispose();
  return parents;
}
