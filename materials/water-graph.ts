/** The water's node graph: the far-field colour of the bed, seen through the water above it. */
import { ImageSourceBlock } from '@babylonjs/core/Materials/Node/Blocks/Dual/imageSourceBlock.js';
import { FragmentOutputBlock } from '@babylonjs/core/Materials/Node/Blocks/Fragment/fragmentOutputBlock.js';
import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { WATER_ROUGHNESS } from '../core/shading/water.ts';
import { WATER_ATTRIBUTES } from '../core/streaming/patches/water-data.ts';
import { GraphBuilder, type GraphOutput } from './graph-builder.ts';
import { addFarField, addLighting, addVertexStage } from './graph-parts.ts';
import { WATER_COLOUR, WATER_DEPTH } from './water-functions.ts';

/** Wires the graph into `material`, and returns the blocks that take values and textures. */
export function buildWaterGraph(material: NodeMaterial) {
  const graph = new GraphBuilder();
  const vertex = addVertexStage(graph);
  const far = addFarField(graph, vertex.ground);

  graph.beginGroup('Water');
  const addAttribute = (name: keyof typeof WATER_ATTRIBUTES): GraphOutput =>
    graph.addAttribute(name, WATER_ATTRIBUTES[name]);
  const bed = graph.addBlock(new ImageSourceBlock('bed heights'));
  const sizeMetres = graph.addUniform('cell size', 1);
  const camera = graph.addUniform('camera in the cell', Vector3.Up());
  const depth = graph.addCustomBlock('depth', WATER_DEPTH, {
    bed: bed.source,
    sizeMetres: sizeMetres.output,
    ground: vertex.ground,
    height: vertex.height,
    fallbackDepth: addAttribute('waterDepth'),
  });
  const albedo = graph.addCustomBlock('seen through the water', WATER_COLOUR, {
    bottom: far.albedo,
    depth,
    extinction: addAttribute('waterExtinction'),
    scatter: addAttribute('waterScatter'),
    camera: camera.output,
    ground: vertex.ground,
    height: vertex.height,
  });

  const normal = graph.addUniform('up', Vector3.Up()).output;
  const lit = addLighting(graph, vertex, {
    albedo,
    normal,
    roughness: graph.addConstant('water roughness', WATER_ROUGHNESS),
  });
  material.addOutputNode(vertex.output);
  material.addOutputNode(graph.addBlock(new FragmentOutputBlock('fragment output'), { rgb: lit }));
  material.editorData = graph.createLayout();
  return { mainmap: far.maps.mainmap, submap: far.maps.submap, ...far.inputs, bed, sizeMetres, camera };
}
