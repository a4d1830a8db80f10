import type { InputBlock } from '@babylonjs/core/Materials/Node/Blocks/Input/inputBlock.js';
import { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import type { NodeMaterialBlock } from '@babylonjs/core/Materials/Node/nodeMaterialBlock.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';

type Graph = Record<string, NodeMaterialBlock>;
/** InputValues for a graph's inputs, by name: a texture, or one to four floats. */
export type InputValues<G extends Graph> = Partial<Record<keyof G, BaseTexture | readonly number[]>>;

/** One NodeMaterial, and so one compiled shader, for all cells. Each cell's values are bound as it is drawn. */
export class CellMaterial<G extends Graph> implements Disposable {
  readonly material: NodeMaterial;
  readonly graph: G;
  /** Resolves once the graph has been built into shader code. */
  readonly built: Promise<void>;
  readonly #defaultTextures: InputValues<G>;
  /** Keyed by geometry, which a mesh shares with its clones. */
  readonly #valueGetters = new WeakMap<object, () => InputValues<G>>();

  /** @param textures A default for every texture block, since the graph needs them before it builds. */
  constructor(
    scene: Scene,
    name: string,
    buildGraph: (material: NodeMaterial) => G,
    textures: InputValues<G>,
  ) {
    this.material = new NodeMaterial(name, scene);
    this.graph = buildGraph(this.material);
    this.#defaultTextures = textures;
    this.#assignDefaultTextures();
    this.material.onBindObservable.add((mesh) =>
      this.#bindValues(this.#valueGetters.get(mesh.geometry ?? mesh)?.() ?? {}),
    );
    this.material.onBuildObservable.add(() => this.#rebindReplacedBlocks());
    this.built = new Promise((resolve, reject) => {
      this.material.onBuildObservable.addOnce(() => resolve());
      this.material.onBuildErrorObservable.addOnce((message) => reject(new Error(message)));
      this.material.build();
    });
  }

  /** `getValues` is called each time that `mesh` is drawn. */
  setValues(mesh: Mesh, getValues: () => InputValues<G>): void {
    this.#valueGetters.set(mesh.geometry ?? mesh, getValues);
  }

  [Symbol.dispose](): void {
    this.material.dispose(true);
  }

  #assignDefaultTextures(): void {
    for (const [input, texture] of Object.entries(this.#defaultTextures))
      Object.assign(this.graph[input], { texture });
  }

  /** Undo in the Node Material Editor replaces every block with a copy that has no texture. */
  #rebindReplacedBlocks(): void {
    const { attachedBlocks } = this.material;
    const copies = Object.entries(this.graph).flatMap(([input, block]) => {
      const copy = !attachedBlocks.includes(block) && attachedBlocks.find(({ name }) => name === block.name);
      return copy ? [[input, copy]] : [];
    });
    if (copies.length === 0) return;
    Object.assign(this.graph, Object.fromEntries(copies));
    this.#assignDefaultTextures();
    // An array's sampler takes its type from its texture, so the shader must be rebuilt.
    queueMicrotask(() => this.material.build());
  }

  #bindValues(values: InputValues<G>): void {
    const effect = this.material.getEffect();
    for (const input in values) {
      const value = values[input] as BaseTexture | number[];
      const { samplerName, associatedVariableName: uniform } = this.graph[
        input
      ] as NodeMaterialBlock as InputBlock & { samplerName: string };
      if (!Array.isArray(value)) effect.setTexture(samplerName, value);
      else if (value.length === 1) effect.setFloat(uniform, value[0]);
      else if (value.length === 2) effect.setFloat2(uniform, value[0], value[1]);
      else if (value.length === 3) effect.setFloat3(uniform, value[0], value[1], value[2]);
      else effect.setFloat4(uniform, value[0], value[1], value[2], value[3]);
    }
  }
}
