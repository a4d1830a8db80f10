/** Builds a NodeMaterial graph in named groups. */

import { CustomBlock } from '@babylonjs/core/Materials/Node/Blocks/customBlock.js';
import { InputBlock } from '@babylonjs/core/Materials/Node/Blocks/Input/inputBlock.js';
import { NodeMaterialBlockConnectionPointTypes } from '@babylonjs/core/Materials/Node/Enums/nodeMaterialBlockConnectionPointTypes.js';
import type { NodeMaterialSystemValues } from '@babylonjs/core/Materials/Node/Enums/nodeMaterialSystemValues.js';
import type { NodeMaterialBlock } from '@babylonjs/core/Materials/Node/nodeMaterialBlock.js';
import type { NodeMaterialConnectionPoint } from '@babylonjs/core/Materials/Node/nodeMaterialBlockConnectionPoint.js';

import { type BlockGroup, layOutGraph } from './graph-layout.ts';

export type GraphOutput = NodeMaterialConnectionPoint;

const PORT_TYPES: Record<string, string> = {
  float: 'Float',
  vec2: 'Vector2',
  vec3: 'Vector3',
  vec4: 'Vector4',
};

const { Float, Vector3, Vector4 } = NodeMaterialBlockConnectionPointTypes;
const TYPE_BY_SIZE = { 1: Float, 3: Vector3, 4: Vector4 };

export class GraphBuilder {
  readonly #groups: BlockGroup[] = [];

  /** Blocks added from now on belong to this group. */
  beginGroup(name: string): void {
    this.#groups.push({ name, blocks: [] });
  }

  /** Adds a block, and connects its inputs by name. */
  addBlock<Block extends NodeMaterialBlock>(block: Block, inputs: Record<string, GraphOutput> = {}): Block {
    this.#groups.at(-1)?.blocks.push(block);
    for (const [name, source] of Object.entries(inputs)) {
      const input = block.getInputByName(name);
      if (!input) throw new Error(`block ${block.name} has no input named ${name}`);
      source.connectTo(input);
    }
    return block;
  }

  /** Adds a uniform, whose type follows its initial value. */
  addUniform(name: string, value: unknown): InputBlock {
    return this.addBlock(Object.assign(new InputBlock(name), { value }));
  }

  addConstant(name: string, value: number): GraphOutput {
    return Object.assign(this.addUniform(name, value), { isConstant: true }).output;
  }

  /** @param size The float count, which only a custom attribute needs. */
  addAttribute(name: string, size?: keyof typeof TYPE_BY_SIZE): GraphOutput {
    return this.addBlock(new InputBlock(name, undefined, size && TYPE_BY_SIZE[size]).setAsAttribute(name))
      .output;
  }

  addSystemValue(name: string, value: NodeMaterialSystemValues): GraphOutput {
    return this.addBlock(new InputBlock(name).setAsSystemValue(value)).output;
  }

  /** Adds a `CustomBlock` whose ports are the parameters of the `void` function in `glsl`. Returns its only output. */
  addCustomBlock(name: string, glsl: string, inputs: Record<string, GraphOutput>): GraphOutput {
    const [, functionName, parameterList] = /^void (\w+)\(([^)]*)\)/m.exec(glsl) ?? [];
    const ports = parameterList.split(',').map((parameter) => {
      const tokens = parameter.trim().split(/\s+/);
      const [type, port] = tokens.slice(-2);
      return { isOutput: tokens[0] === 'out', port: { name: port, type: PORT_TYPES[type] ?? type } };
    });
    const block = new CustomBlock(name);
    block.options = {
      name,
      target: 'Fragment',
      functionName,
      inParameters: ports.filter(({ isOutput }) => !isOutput).map(({ port }) => port),
      outParameters: ports.filter(({ isOutput }) => isOutput).map(({ port }) => port),
      code: glsl.trim().split('\n'),
    };
    return this.addBlock(block, inputs).outputs[0];
  }

  /** Returns the layout for `NodeMaterial.editorData`. */
  createLayout(): unknown {
    return layOutGraph(this.#groups);
  }
}
