import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { VertexData } from '@babylonjs/core/Meshes/mesh.vertexData.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Geometry } from '../../core/math/geometry.ts';
import type { XZ } from '../../core/math/vectors.ts';

/** Creates the node under which the game's axes apply. A right-handed scene gets north along -Z, so nothing is mirrored. */
export function createRoot(scene: Scene, name: string): TransformNode {
  const root = new TransformNode(name, scene);
  if (scene.useRightHandedSystem) root.scaling.z = -1;
  return root;
}

/** @param geometry Already `reversed`, since Babylon's picking, normals and exporters assume the opposite winding to the game's. */
export function createMesh(name: string, root: TransformNode, corner: XZ, geometry: Geometry): Mesh {
  const mesh = new Mesh(name, root.getScene(), { parent: root });
  Object.assign(new VertexData(), geometry).applyToMesh(mesh);
  mesh.position.set(corner[0], 0, corner[1]);
  return mesh;
}
