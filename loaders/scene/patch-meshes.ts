import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Geometry } from '../../core/math/geometry.ts';
import type { Patch } from '../../core/streaming/patches/patch.ts';
import type { PatchData } from '../../core/streaming/patches/patch-data.ts';
import type { MemoryCost } from '../../core/streaming/patches/resource-pool.ts';
import { WATER_ATTRIBUTES } from '../../core/streaming/patches/water-data.ts';
import { getCellCorner } from '../../core/world/cells.ts';
import { getLodWidthMetres, type MapKind } from '../../core/world/world.ts';
import { createRetainedTexture, type GpuTexture, getTextureBytes } from '../../materials/gpu-texture.ts';
import { RoadMaterial } from '../../materials/road-material.ts';
import type { TerrainMaterial } from '../../materials/terrain-material.ts';
import { collectArrayBuffers } from '../workers/channel.ts';
import { createMesh } from './meshes.ts';

/** What all of a terrain's meshes share. */
export interface PatchSceneContext {
  readonly root: TransformNode;
  readonly material: TerrainMaterial;
  /** Called for each new mesh, once it has its material. */
  onMesh(mesh: Mesh): void;
}

export interface PatchTextures {
  readonly maps: Readonly<Record<MapKind, BaseTexture>>;
  /** Of the mainmap's first mip. */
  readonly tier: number;
  /** Each road's textures, or `undefined` for a road that keeps the far-field colour. */
  readonly roads: readonly (readonly BaseTexture[] | undefined)[];
}

/** Babylon retains every array that it uploads, for picking and for a lost context, so most bytes count twice. */
export function getMeshCost(data: PatchData): MemoryCost {
  const countBytes = (value: unknown): number =>
    collectArrayBuffers(value)
      .values()
      .reduce((sum, { byteLength }) => sum + byteLength, 0);
  const { ground, tints, water, roads } = data;
  const tintBytes = tints
    ? getTextureBytes({ ...tints.layers[0], layers: tints.layers.length, hasMips: true })
    : 0;
  return {
    cpu: countBytes(data),
    gpu: countBytes([ground.geometry, tints?.texcoords, water, roads]) + tintBytes,
  };
}

/** A cell's or a region's meshes at one LOD. They start hidden, and serve every tier. */
export class PatchMeshes implements Disposable {
  readonly data: PatchData;
  readonly ground: Mesh | undefined;
  readonly water: Mesh | undefined;
  readonly roads: readonly Mesh[];
  readonly #patch: Patch;
  readonly #material: TerrainMaterial;
  readonly #roadMaterials: RoadMaterial[] = [];
  readonly #disposables: DisposableStack;
  readonly #tintTexture: GpuTexture | undefined;
  readonly #bedTexture: GpuTexture | undefined;

  constructor({ root, material, onMesh }: PatchSceneContext, patch: Patch, data: PatchData) {
    this.data = data;
    this.#patch = patch;
    this.#material = material;
    const scene = root.getScene();
    const { ground, tints, water, roads } = data;
    const { nodeKey } = patch;
    using disposables = new DisposableStack();
    const createHiddenMesh = (name: string, geometry: Geometry): Mesh => {
      const mesh = createMesh(name, root, getCellCorner(patch.id), geometry);
      disposables.defer(() => mesh.dispose());
      mesh.setEnabled(false);
      return mesh;
    };

    if (ground.geometry.indices.length > 0) {
      this.ground = createHiddenMesh(nodeKey, ground.geometry);
      this.ground.material = material.ground.material;
    }
    if (tints) {
      this.ground?.setVerticesData('roadTint', tints.texcoords, false, 3);
      this.#tintTexture = disposables.use(
        createRetainedTexture(scene, `${nodeKey} road tints`, tints.layers, {
          isSrgb: true,
          wraps: tints.wraps,
        }),
      );
    }
    if (water) {
      this.water = createHiddenMesh(`${nodeKey} water`, water.geometry);
      this.water.material = material.water.material;
      for (const name of Object.keys(WATER_ATTRIBUTES) as (keyof typeof WATER_ATTRIBUTES)[])
        this.water.setVerticesData(name, water.attributes[name], false, WATER_ATTRIBUTES[name]);
      this.#bedTexture = disposables.use(createRetainedTexture(scene, `${nodeKey} bed`, water.bed));
    }
    this.roads = roads.map((road, index) => {
      const mesh = createHiddenMesh(`${nodeKey} ${road.isDecal ? 'decal' : 'road'} ${index}`, road.geometry);
      this.#roadMaterials.push(disposables.use(new RoadMaterial(mesh, road)));
      // Decals are drawn in the file's order, and before any other blended mesh.
      return Object.assign(mesh, { alphaIndex: index, isPickable: false });
    });
    for (const mesh of this.meshes) onMesh(mesh);
    this.#disposables = disposables.move();
  }

  get meshes(): Mesh[] {
    return [this.ground, this.water, ...this.roads].filter((mesh) => mesh !== undefined);
  }

  get textures(): BaseTexture[] {
    return [this.#tintTexture, this.#bedTexture].flatMap((gpuTexture) => gpuTexture?.texture ?? []);
  }

  /** Only the lit view has water and roads' own textures. */
  show({ maps, tier, roads }: PatchTextures, isLit: boolean): void {
    const { id, detail: lod } = this.#patch;
    this.#material.bindCell(this, {
      corner: getCellCorner(id),
      sizeMetres: getLodWidthMetres(lod),
      uv: this.data.uv,
      maps,
      tier,
      roadTints: this.#tintTexture?.texture,
      bed: this.#bedTexture?.texture,
    });
    this.ground?.setEnabled(true);
    this.water?.setEnabled(isLit);
    for (const [index, mesh] of this.roads.entries()) {
      this.#roadMaterials[index].setTextures(roads[index] ?? []);
      mesh.setEnabled(isLit && roads[index] !== undefined);
    }
  }

  hide(): void {
    for (const mesh of this.meshes) mesh.setEnabled(false);
    // The textures may now be disposed, so no material may refer to them.
    for (const material of this.#roadMaterials) material.setTextures([]);
  }

  [Symbol.dispose](): void {
    this.#disposables.dispose();
  }
}
