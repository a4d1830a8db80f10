/**
 * All that a project saves of a terrain: one plain node, whose metadata holds a terrain file with paths
 * relative to the project. It needs no class of ours, so the project opens without the plugin.
 */
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { validateSchema } from '../../../core/documents/document.ts';
import { type TerrainDocument, terrainSchema } from '../../../core/documents/terrain-document.ts';
import { withFileContext } from '../../../core/io/errors.ts';
import { withAbsolutePaths, withRelativePaths } from '../../../loaders/io/node/terrain-paths.ts';
import { isGenerated } from './generated-meshes.ts';
import { assignUniqueIds, UNITS_PER_METRE } from './project.ts';

/** If the scene has several settings nodes, `preferredNode` wins. */
export function findSettingsNode(scene: Scene, preferredNode?: TransformNode): TransformNode | undefined {
  const nodes = scene.transformNodes.filter(({ metadata }) => metadata?.farfield);
  return nodes.find((node) => node === preferredNode) ?? nodes[0];
}

/** The node stays out of the scene until a terrain has opened under it. */
export function createSettingsNode(scene: Scene): TransformNode {
  const node = assignUniqueIds(new TransformNode('Terrain', scene));
  node.scaling.setAll(UNITS_PER_METRE);
  scene.removeTransformNode(node);
  return node;
}

export function readSettingsNode(node: TransformNode, project: string): TerrainDocument {
  return withAbsolutePaths(
    withFileContext(`the node "${node.name}"`, () => validateSchema(terrainSchema, node.metadata.farfield)),
    project,
  );
}

export function writeSettingsNode(node: TransformNode, settings: TerrainDocument, project: string): void {
  node.metadata = { ...node.metadata, farfield: withRelativePaths(settings, project) };
}

/** Leaves a plain node. */
export function clearSettingsNode(node: Node): void {
  const { farfield, farfieldExposure, ...otherMetadata } = node.metadata ?? {};
  node.metadata = otherMetadata;
}

/** Returns whether the scene has a node of the user's under `node`. */
export function hasUserChildren(node: TransformNode): boolean {
  return node
    .getScene()
    .getNodes()
    .some((child) => child.parent === node && !isGenerated(child));
}

/** The Editor saves the exposure only as part of a camera's rendering pipeline. The default of 1 is omitted. */
export function storeExposure(node: TransformNode): void {
  const { exposure } = node.getScene().imageProcessingConfiguration;
  if (exposure === 1) delete node.metadata.farfieldExposure;
  else node.metadata.farfieldExposure = exposure;
}

/** Applies the stored exposure, unless it is invalid or a rendering pipeline has set another. */
export function restoreExposure(node: TransformNode): void {
  const { imageProcessingConfiguration } = node.getScene();
  const exposure: unknown = node.metadata.farfieldExposure;
  if (typeof exposure === 'number' && exposure > 0 && imageProcessingConfiguration.exposure === 1)
    imageProcessingConfiguration.exposure = exposure;
}
