/** City roads, pavements and decals: a PBR material each, drawn over the ground that they lie on. */
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { VERTEX_ATTRIBUTE_SIZES, type VertexAttribute } from '../core/math/geometry.ts';
import type { RoadData } from '../core/streaming/patches/road-data.ts';
import {
  getAttributeName,
  getSamplerName,
  getSlotDefine,
  getTransformName,
  ROAD_SHADER_CODE,
  SHADER_SLOTS,
  UV_SOURCES,
} from './road-shader.ts';

const EMPTY_SLOT_DEFINES = Object.fromEntries(SHADER_SLOTS.map((slot) => [getSlotDefine(slot), -1]));

const UNIFORMS = [
  ...SHADER_SLOTS.map((slot) => ({ name: getTransformName(slot), size: 4, type: 'vec4' })),
  ...['roadWeightChannels', 'roadObjectTint'].map((name) => ({ name, size: 3, type: 'vec3' })),
  ...['roadBlendSmoothness', 'roadHasRoughnessInAlpha', 'roadHasVertexFade'].map((name) => ({
    name,
    size: 1,
    type: 'float',
  })),
];

/** Gives a mesh a PBR material whose albedo, roughness and normal come from the game's road formulas. */
export class RoadMaterial extends MaterialPluginBase implements Disposable {
  readonly #road: RoadData;
  #textures: readonly BaseTexture[] = [];

  constructor(mesh: Mesh, road: RoadData) {
    // The same triangles are in the ground's mesh too, and a decal is only millimetres above them.
    const depthBias = road.isDecal ? 2 : 1;
    const material = Object.assign(new PBRMaterial(mesh.name, mesh.getScene()), {
      metallic: 0,
      roughness: 1,
      zOffset: -depthBias,
      zOffsetUnits: -8 * depthBias,
      // A decal's alpha is always 1. The blended queue draws coplanar decals in order, without depth writes.
      transparencyMode: road.isDecal ? PBRMaterial.PBRMATERIAL_ALPHABLEND : PBRMaterial.PBRMATERIAL_OPAQUE,
    });
    super(material, 'FarfieldRoad', 200, EMPTY_SLOT_DEFINES, true, true);
    this.#road = road;
    this.doNotSerialize = true;
    mesh.material = material;
    for (const [name, values] of Object.entries(road.attributes)) {
      const size = VERTEX_ATTRIBUTE_SIZES[name as VertexAttribute];
      if (values) mesh.setVerticesData(getAttributeName(name), values, false, size);
    }
  }

  /** @param textures In the order of `RoadData.textures`. Empty while the mesh is hidden. */
  setTextures(textures: readonly BaseTexture[]): void {
    this.#textures = textures;
  }

  override getClassName(): string {
    return 'FarfieldRoadMaterial';
  }

  override getCustomCode(shaderType: string): Record<string, string> {
    return ROAD_SHADER_CODE[shaderType];
  }

  override prepareDefines(defines: MaterialDefines): void {
    for (const { slot, mapping } of this.#road.textures)
      defines[getSlotDefine(slot)] = UV_SOURCES.indexOf(mapping.source);
  }

  override getAttributes(attributes: string[]): void {
    attributes.push(...Object.keys(VERTEX_ATTRIBUTE_SIZES).map(getAttributeName));
  }

  override getSamplers(samplers: string[]): void {
    samplers.push(...SHADER_SLOTS.map(getSamplerName));
  }

  /** `fragment` serves an engine whose uniform buffers are disabled. */
  override getUniforms(): { ubo: typeof UNIFORMS; fragment: string } {
    return {
      ubo: UNIFORMS,
      fragment: UNIFORMS.map(({ type, name }) => `uniform ${type} ${name};`).join('\n'),
    };
  }

  override getActiveTextures(activeTextures: BaseTexture[]): void {
    activeTextures.push(...this.#textures);
  }

  override hasTexture(texture: BaseTexture): boolean {
    return this.#textures.includes(texture);
  }

  override bindForSubMesh(uniforms: UniformBuffer): void {
    const { parameters, textures } = this.#road;
    uniforms.updateFloat3('roadWeightChannels', ...parameters.weightChannels);
    uniforms.updateFloat3('roadObjectTint', ...parameters.objectTint);
    uniforms.updateFloat('roadBlendSmoothness', parameters.blendSmoothness);
    uniforms.updateFloat('roadHasRoughnessInAlpha', Number(parameters.hasRoughnessInAlpha));
    uniforms.updateFloat('roadHasVertexFade', Number(parameters.hasVertexFade));
    for (const [index, { slot, mapping }] of textures.entries()) {
      uniforms.updateFloat4(getTransformName(slot), ...mapping.scale, ...mapping.offset);
      uniforms.setTexture(getSamplerName(slot), this.#textures[index] ?? null);
    }
  }

  [Symbol.dispose](): void {
    this._material.dispose();
  }
}
