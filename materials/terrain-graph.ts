/**
 * The terrain's node graph. Read in order, it is the formula.
 *
 * It holds only stock blocks and `CustomBlock`s, so a saved copy opens where Farfield is not installed.
 * All of it works from the mesh's own position, which is relative to its cell's corner: that keeps it right
 * however the terrain's root is moved or scaled, and precise however far the cell is from the origin.
 */

import { ClampBlock } from '@babylonjs/core/Materials/Node/Blocks/clampBlock.js';
import { ImageSourceBlock } from '@babylonjs/core/Materials/Node/Blocks/Dual/imageSourceBlock.js';
import { FragmentOutputBlock } from '@babylonjs/core/Materials/Node/Blocks/Fragment/fragmentOutputBlock.js';
import { LerpBlock } from '@babylonjs/core/Materials/Node/Blocks/lerpBlock.js';
import { MaxBlock } from '@babylonjs/core/Materials/Node/Blocks/maxBlock.js';
import { SubtractBlock } from '@babylonjs/core/Materials/Node/Blocks/subtractBlock.js';
import {
  TrigonometryBlock,
  TrigonometryBlockOperations,
} from '@babylonjs/core/Materials/Node/Blocks/trigonometryBlock.js';
import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import { Vector2, Vector3, Vector4 } from '@babylonjs/core/Maths/math.vector.js';
import { LAST_RING } from '../core/shading/rings.ts';
import { GraphBuilder, type GraphOutput } from './graph-builder.ts';
import { addFarField, addLighting, addVertexStage } from './graph-parts.ts';
import * as glsl from './shader-functions.ts';

/** Wires the graph into `material`, and returns the blocks that take values and textures. */
export function buildTerrainGraph(material: NodeMaterial) {
  const graph = new GraphBuilder();
  const vertex = addVertexStage(graph);
  const farField = addFarField(graph, vertex.ground);
  const preview = addStrokePreview(graph, vertex.ground, farField.albedo);
  const view = graph.addUniform('chosen view', 0);
  const background = graph.addCustomBlock('far albedo, or grey in the layer view', glsl.CHOOSE_BACKGROUND, {
    viewIndex: view.output,
    farAlbedo: preview.albedo,
  });
  const far = { ...farField, albedo: background };
  const near = addNearField(graph, vertex.ground, far.albedo);

  graph.beginGroup('albedo = mix(near, far, saturate(ring - 6))');
  const pastLastRing = graph.addBlock(new SubtractBlock('ring - 6'), {
    left: near.ring,
    right: graph.addConstant('last ring', LAST_RING),
  });
  const farWeight = graph.addBlock(new ClampBlock('far weight'), { value: pastLastRing.output });
  const albedo = graph.addBlock(new LerpBlock('albedo'), {
    left: near.albedo,
    right: far.albedo,
    gradient: farWeight.output,
  }).output;

  graph.beginGroup('Road tint');
  const roadTints = graph.addBlock(new ImageSourceBlock('road tints'));
  const tinted = graph.addCustomBlock('tinted albedo', glsl.TINT_ROAD, {
    albedo,
    tints: roadTints.source,
    tintCoordinates: graph.addAttribute('roadTint', 3),
    farWeight: farWeight.output,
  });

  const lit = addLighting(graph, vertex, { ...far, albedo: tinted });
  const tier = addTier(graph, vertex.ground);

  graph.beginGroup('View');
  const hasPostProcess = graph.addUniform('has post-process', 0);
  const colour = graph.addCustomBlock('choose view', glsl.CHOOSE_VIEW, {
    viewIndex: view.output,
    lit,
    albedo,
    chroma: far.maps.submap.rgb,
    luminance: far.maps.mainmap.a,
    normal: far.normal,
    roughness: far.roughness,
    ring: graph.addCustomBlock('ring colour', glsl.GET_RING_COLOUR, { index: near.ring }),
    tier: tier.colour,
    hasPostProcess: hasPostProcess.output,
  });
  material.addOutputNode(vertex.output);
  material.addOutputNode(graph.addBlock(new FragmentOutputBlock('fragment output'), { rgb: colour }));
  material.editorData = graph.createLayout();
  return {
    view,
    hasPostProcess,
    roadTints,
    ...far.maps,
    ...far.inputs,
    ...preview.inputs,
    ...near.inputs,
    ...tier.inputs,
  };
}

function addStrokePreview(graph: GraphBuilder, ground: GraphOutput, albedo: GraphOutput) {
  graph.beginGroup('Stroke preview');
  const paint = graph.addBlock(new ImageSourceBlock('stroke preview'));
  const paintBounds = graph.addUniform('bounds of the preview', Vector3.Zero());
  const cursor = graph.addUniform('brush cursor', Vector3.Zero());
  const wires = { albedo, paint: paint.source, bounds: paintBounds.output, cursor: cursor.output, ground };
  return {
    albedo: graph.addCustomBlock('painted albedo', glsl.DRAW_STROKE_PREVIEW, wires),
    inputs: { paint, paintBounds, cursor },
  };
}

function addNearField(graph: GraphBuilder, ground: GraphOutput, farAlbedo: GraphOutput) {
  graph.beginGroup('Ring');
  const ringCentre = graph.addUniform('ring centre', Vector2.Zero());
  const ring0HalfWidth = graph.addUniform('first ring half-width', 1);
  const fade = graph.addUniform('ring fade', 0);
  const fromCentre = graph.addBlock(new SubtractBlock('from centre'), {
    left: ground,
    right: ringCentre.output,
  }).output;
  const ring = graph.addCustomBlock('ring at', glsl.GET_RING, {
    fromCentre,
    ring0HalfWidth: ring0HalfWidth.output,
    fade: fade.output,
  });

  graph.beginGroup('Near field');
  const nearOrigin = graph.addUniform('near-field origin', Vector2.Zero());
  const nearTexelsPerMetre = graph.addUniform('near-field texels per metre', Vector2.One());
  const bounds = graph.addUniform('near-field bounds', Vector4.Zero());
  const levelShift = graph.addUniform('level of first ring', 0);
  const finestResidentLevel = graph.addUniform('finest resident level', 0);
  const ringLevels = graph.addBlock(new ImageSourceBlock('ring levels'));
  const ringMips = graph.addBlock(new ImageSourceBlock('ring mips'));
  const level = graph.addCustomBlock('level to show', glsl.GET_NEAR_LEVEL, {
    ring,
    levelShift: levelShift.output,
    pixelLevel: graph.addCustomBlock('level of a pixel', glsl.GET_MIP_LEVEL, {
      ground,
      texelsPerMetre: nearTexelsPerMetre.output,
    }),
    finestResidentLevel: finestResidentLevel.output,
  });
  const albedo = graph.addCustomBlock('near albedo', glsl.SAMPLE_RINGS, {
    rings: ringLevels.source,
    mips: ringMips.source,
    ground,
    origin: nearOrigin.output,
    texelsPerMetre: nearTexelsPerMetre.output,
    bounds: bounds.output,
    ring,
    level,
    farAlbedo,
  });
  const inputs = {
    ringCentre,
    ring0HalfWidth,
    fade,
    nearOrigin,
    nearTexelsPerMetre,
    bounds,
    levelShift,
    finestResidentLevel,
    ringLevels,
    ringMips,
  };
  return { ring, albedo, inputs };
}

function addTier(graph: GraphBuilder, ground: GraphOutput) {
  graph.beginGroup('Tier of the mainmap that a pixel reads');
  const finestTier = graph.addUniform('finest tier', 0);
  const mapTexelsPerMetre = graph.addUniform('mainmap texels per metre', Vector2.One());
  const level = graph.addCustomBlock('mainmap level', glsl.GET_MIP_LEVEL, {
    ground,
    texelsPerMetre: mapTexelsPerMetre.output,
  });
  const mip = graph.addBlock(new MaxBlock('mainmap mip'), {
    left: level,
    right: graph.addConstant('first mip', 0),
  });
  const fractionalTier = graph.addBlock(new SubtractBlock('fractional tier'), {
    left: finestTier.output,
    right: mip.output,
  });
  const tier = graph.addBlock(
    Object.assign(new TrigonometryBlock('nearest tier'), { operation: TrigonometryBlockOperations.Round }),
    { input: fractionalTier.output },
  );
  return {
    colour: graph.addCustomBlock('tier colour', glsl.GET_TIER_COLOUR, { index: tier.output }),
    inputs: { finestTier, mapTexelsPerMetre },
  };
}
