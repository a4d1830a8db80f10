/** The parts of the node graph that ground and water share. */
import { AddBlock } from '@babylonjs/core/Materials/Node/Blocks/addBlock.js';
import { ClampBlock } from '@babylonjs/core/Materials/Node/Blocks/clampBlock.js';
import { FogBlock } from '@babylonjs/core/Materials/Node/Blocks/Dual/fogBlock.js';
import { TextureBlock } from '@babylonjs/core/Materials/Node/Blocks/Dual/textureBlock.js';
import { DivideBlock } from '@babylonjs/core/Materials/Node/Blocks/divideBlock.js';
import { ScreenSizeBlock } from '@babylonjs/core/Materials/Node/Blocks/Fragment/screenSizeBlock.js';
import { MultiplyBlock } from '@babylonjs/core/Materials/Node/Blocks/multiplyBlock.js';
import { PBRMetallicRoughnessBlock } from '@babylonjs/core/Materials/Node/Blocks/PBR/pbrMetallicRoughnessBlock.js';
import { ReflectionBlock } from '@babylonjs/core/Materials/Node/Blocks/PBR/reflectionBlock.js';
import { ScaleBlock } from '@babylonjs/core/Materials/Node/Blocks/scaleBlock.js';
import { TransformBlock } from '@babylonjs/core/Materials/Node/Blocks/transformBlock.js';
import { VertexOutputBlock } from '@babylonjs/core/Materials/Node/Blocks/Vertex/vertexOutputBlock.js';
import { VectorMergerBlock } from '@babylonjs/core/Materials/Node/Blocks/vectorMergerBlock.js';
import { VectorSplitterBlock } from '@babylonjs/core/Materials/Node/Blocks/vectorSplitterBlock.js';
import { NodeMaterialBlockTargets } from '@babylonjs/core/Materials/Node/Enums/nodeMaterialBlockTargets.js';
import { NodeMaterialSystemValues } from '@babylonjs/core/Materials/Node/Enums/nodeMaterialSystemValues.js';
import { Vector2 } from '@babylonjs/core/Maths/math.vector.js';
import { FULLY_ROUGH_GLOSS } from '../core/shading/far-field.ts';
import { createMapKindRecord } from '../core/world/world.ts';
import type { GraphBuilder, GraphOutput } from './graph-builder.ts';
import * as glsl from './shader-functions.ts';

export function addVertexStage(graph: GraphBuilder) {
  graph.beginGroup('Position');
  const position = graph.addAttribute('position');
  const world = graph.addSystemValue('world', NodeMaterialSystemValues.World);
  const worldPosition = graph.addBlock(new TransformBlock('world position'), {
    vector: position,
    transform: world,
  }).output;
  const clipPosition = graph.addBlock(new TransformBlock('clip position'), {
    vector: worldPosition,
    transform: graph.addSystemValue('viewProjection', NodeMaterialSystemValues.ViewProjection),
  });
  const output = graph.addBlock(new VertexOutputBlock('vertex output'), { vector: clipPosition.output });
  const { x, y, z } = graph.addBlock(new VectorSplitterBlock('split position'), { 'xyz ': position });
  const ground = graph.addCustomBlock('X and Z in the cell', glsl.CORRECT_TO_PIXEL_CENTRE, {
    interpolated: graph.addBlock(new VectorMergerBlock('X and Z'), { x, y: z }).xyOut,
    clip: clipPosition.output,
    screenSize: graph.addBlock(new ScreenSizeBlock('screen size')).xy,
  });
  return { output, world, worldPosition, ground, height: y };
}

export function addFarField(graph: GraphBuilder, ground: GraphOutput) {
  graph.beginGroup('uv = (X, Z) * BlendMapScale + BlendMapOffset');
  const uvScale = graph.addUniform('BlendMapScale', Vector2.One());
  const uvOffset = graph.addUniform('BlendMapOffset', Vector2.Zero());
  const scaled = graph.addBlock(new MultiplyBlock('scaled'), { left: ground, right: uvScale.output });
  const uv = graph.addBlock(new AddBlock('map uv'), { left: scaled.output, right: uvOffset.output }).output;

  graph.beginGroup('Far-field maps');
  const maps = createMapKindRecord((kind) =>
    graph.addBlock(Object.assign(new TextureBlock(kind, true), { disableLevelMultiplication: true }), { uv }),
  );

  graph.beginGroup('far = submap.rgb * mainmap.a * mainmap.a');
  const luminance = graph.addBlock(new MultiplyBlock('luminance'), {
    left: maps.mainmap.a,
    right: maps.mainmap.a,
  });
  const albedo = graph.addBlock(new ScaleBlock('far albedo'), {
    input: maps.submap.rgb,
    factor: luminance.output,
  }).output;

  graph.beginGroup('Normal, and roughness = saturate(gloss.r / 0.93)');
  const normal = graph.addCustomBlock('normal from mainmap', glsl.DECODE_MAINMAP_NORMAL, {
    red: maps.mainmap.r,
    green: maps.mainmap.g,
  });
  const ratio = graph.addBlock(new DivideBlock('gloss ratio'), {
    left: maps.gloss.r,
    right: graph.addConstant('fully rough', FULLY_ROUGH_GLOSS),
  });
  const roughness = graph.addBlock(new ClampBlock('ground roughness'), { value: ratio.output }).output;
  return { maps, albedo, normal, roughness, inputs: { uvScale, uvOffset } };
}

export function addLighting(
  graph: GraphBuilder,
  { world, worldPosition }: Record<'world' | 'worldPosition', GraphOutput>,
  surface: Record<'albedo' | 'normal' | 'roughness', GraphOutput>,
): GraphOutput {
  graph.beginGroup('Lighting');
  const transformToWorld = (
    name: string,
    vector: GraphOutput,
    target: NodeMaterialBlockTargets,
  ): GraphOutput =>
    graph.addBlock(Object.assign(new TransformBlock(name), { complementW: 0, target }), {
      vector,
      transform: world,
    }).output;
  const view = graph.addSystemValue('view', NodeMaterialSystemValues.View);
  const { lighting } = graph.addBlock(new PBRMetallicRoughnessBlock('PBR'), {
    worldPosition,
    worldNormal: transformToWorld(
      'mesh normal',
      graph.addAttribute('normal'),
      NodeMaterialBlockTargets.Vertex,
    ),
    perturbedNormal: transformToWorld('ground normal', surface.normal, NodeMaterialBlockTargets.Fragment),
    view,
    cameraPosition: graph.addSystemValue('cameraPosition', NodeMaterialSystemValues.CameraPosition),
    baseColor: surface.albedo,
    metallic: graph.addConstant('metalness', 0),
    roughness: surface.roughness,
    reflection: graph.addBlock(new ReflectionBlock('environment'), {
      position: graph.addAttribute('position'),
      world,
    }).reflection,
  });
  const fogColor = graph.addSystemValue('fogColor', NodeMaterialSystemValues.FogColor);
  return graph.addBlock(new FogBlock('haze'), { worldPosition, view, input: lighting, fogColor }).output;
}
