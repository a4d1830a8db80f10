/** Converts cells into stock meshes, materials and image files, which Play and export can use without the plugin. */
import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { addTangentHandedness, type BakedCell } from '../../../core/export/baked-cell.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { type Geometry, reverseWinding } from '../../../core/math/geometry.ts';
import { WATER_ROUGHNESS } from '../../../core/shading/water.ts';
import { MAX_ANISOTROPY } from '../../../core/streaming/clipmap/clipmap.ts';
import { type CellId, formatCellKey, getCellCorner } from '../../../core/world/cells.ts';
import { locations } from '../../../loaders/io/node/locations.ts';
import {
  createDirectoryAtomically,
  findUnusedPath,
  writeOutput,
} from '../../../loaders/io/node/output-file.ts';
import { createMesh } from '../../../loaders/scene/meshes.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { bakeCells } from '../../../loaders/world/bake-cells.ts';
import type { CellJob } from '../../ui/cell-job.tsx';
import { assignUniqueIds } from './project.ts';

/** The baked cells, and the directory of their images, relative to the project. */
export interface BakedFiles {
  readonly directory: string;
  readonly cells: readonly BakedCell[];
}

const getImageName = ({ i, j }: CellId, imageKind: string): string => `cell_${i}_${j}_${imageKind}.png`;

/** Writes a new directory of images in the project, atomically. It does not change the scene. */
export async function writeBakedFiles(
  { world, settings }: Terrain,
  job: CellJob,
  project: string,
): Promise<BakedFiles> {
  const cells = await bakeCells(world, { ...settings, ...job });
  const directory = await findUnusedPath(
    locations.resolveLocation(`assets/farfield/${settings.season}`, project),
  );
  await createDirectoryAtomically(directory, async (temporaryPath) => {
    for (const { id, ground, water } of cells) {
      for (const [imageKind, png] of Object.entries({ ...ground?.images, ...water?.images }))
        await writeOutput(`${temporaryPath}/${getImageName(id, imageKind)}`, png);
    }
    job.signal.throwIfAborted();
  });
  return { directory: `assets/farfield/${getBaseName(directory)}`, cells };
}

/** Adds the baked cells under a new node, with the parent and transform of `terrainRoot`. */
export function addBakedCells(
  terrainRoot: TransformNode,
  { directory, cells }: BakedFiles,
  project: string,
): TransformNode {
  const scene = terrainRoot.getScene();
  const root = assignUniqueIds(new TransformNode(`Baked terrain (${getBaseName(directory)})`, scene));
  root.parent = terrainRoot.parent;
  for (const part of ['position', 'rotation', 'scaling'] as const) root[part].copyFrom(terrainRoot[part]);
  root.rotationQuaternion = terrainRoot.rotationQuaternion?.clone() ?? null;

  for (const { id, ground, water, openWater } of cells) {
    const loadImage = (imageKind: string): Texture =>
      createImageTexture(scene, `${directory}/${getImageName(id, imageKind)}`, project);
    const addMesh = (
      name: string,
      { geometry }: { geometry: Geometry },
      materialOptions: Partial<PBRMaterial>,
    ): Mesh => {
      // Babylon puts an image's top row at v = 1.
      const uvs = geometry.uvs?.map((value, index) => (index & 1 ? 1 - value : value));
      const mesh = createMesh(name, root, getCellCorner(id), reverseWinding({ ...geometry, uvs }));
      mesh.receiveShadows = true;
      mesh.material = Object.assign(
        new PBRMaterial(name, scene),
        { metallic: 0, maxSimultaneousLights: 8 },
        materialOptions,
      );
      for (const part of [mesh, mesh.geometry, mesh.material]) if (part) assignUniqueIds(part);
      return mesh;
    };
    const name = `cell ${formatCellKey(id)}`;
    if (ground) {
      addMesh(name, ground, {
        albedoTexture: loadImage('albedo'),
        bumpTexture: loadImage('normal'),
        metallicTexture: loadImage('roughness'),
        useRoughnessFromMetallicTextureAlpha: false,
        useRoughnessFromMetallicTextureGreen: true,
        // The game's ground has no metal, and this scales whatever the texture would give.
        useMetallnessFromMetallicTextureBlue: true,
        roughness: 1,
      }).setVerticesData(VertexBuffer.TangentKind, addTangentHandedness(ground.tangents, -1));
    }
    if (water)
      addMesh(`${name} water`, water, { albedoTexture: loadImage('water'), roughness: WATER_ROUGHNESS });
    if (openWater)
      addMesh(`${name} open water`, openWater, { roughness: WATER_ROUGHNESS }).setVerticesData(
        VertexBuffer.ColorKind,
        openWater.colours,
      );
  }
  return root;
}

function createImageTexture(scene: Scene, path: string, project: string): Texture {
  const texture = new Texture(locations.resolveLocation(path, project), scene);
  // The Editor saves a texture by a name that is relative to the project.
  return Object.assign(texture, {
    name: path,
    url: path,
    wrapU: Texture.CLAMP_ADDRESSMODE,
    wrapV: Texture.CLAMP_ADDRESSMODE,
    anisotropicFilteringLevel: MAX_ANISOTROPY,
  });
}
