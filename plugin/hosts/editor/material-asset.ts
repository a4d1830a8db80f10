/** The terrain's graph as a `.material` asset, which the Editor's node editor opens without the plugin. */
import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import { assignUniqueIds } from './project.ts';

interface CustomBlockOptions {
  readonly functionName: string;
  readonly inParameters: readonly { readonly name: string; readonly type: string }[];
  readonly code: readonly string[];
}

/**
 * Rewrites a `CustomBlock` to read each texture array as a 2D texture of one layer. An `ImageSourceBlock` takes
 * its sampler type from its texture, which the asset lacks, so it always declares `sampler2D`.
 */
function replaceArraySamplers(options: CustomBlockOptions): CustomBlockOptions {
  const arrayParameters = options.inParameters.filter(({ type }) => type === 'sampler2DArray');
  if (arrayParameters.length === 0) return options;
  const samplerPattern = arrayParameters.map(({ name }) => name).join('|');
  const dropLayer = `${options.functionName}DropLayer`;
  const rewriteLine = (line: string): string =>
    line
      .replaceAll('highp sampler2DArray', 'sampler2D')
      .replaceAll(new RegExp(`\\((${samplerPattern}), vec3\\(`, 'g'), `($1, ${dropLayer}(`)
      .replaceAll(new RegExp(`textureSize\\((${samplerPattern}), 0\\)`, 'g'), 'ivec3($&, 1)');
  return {
    ...options,
    inParameters: options.inParameters.map((parameter) =>
      arrayParameters.includes(parameter) ? { ...parameter, type: 'sampler2D' } : parameter,
    ),
    code: [`vec2 ${dropLayer}(vec2 uv, float layer) { return uv; }`, ...options.code.map(rewriteLine)],
  };
}

export function serializeMaterialAsset(material: NodeMaterial): string {
  // On each save, the Editor overwrites any asset that has the `uniqueId` of a material in the scene.
  const asset = assignUniqueIds(material.serialize());
  for (const block of asset.blocks) block.options &&= replaceArraySamplers(block.options);
  return JSON.stringify(asset);
}
