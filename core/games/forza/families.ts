/** Classifies a mesh by its shader family and parameters. */
import type { VertexAttribute } from '../../math/geometry.ts';
import { INLAND_WATER, SEA, type WaterOptics } from '../../shading/water.ts';
import type { Surface } from '../../world/surface.ts';
import type { Catalogue } from './catalogue.ts';
import type { CellMaterial } from './cell-maps.ts';
import { getFloatParameter } from './material-library.ts';
import { describeRoad, findRoadTextures, listRoadAttributes } from './road-families.ts';

export interface SurfaceMaterial extends Omit<Surface, 'geometry'> {
  /** Equal for meshes that can share a draw call. */
  readonly batchKey: string;
  /** The vertex attributes that it reads, beside position and normal. */
  readonly attributes?: readonly VertexAttribute[];
}

/** Inferred, and approximate: a family from the parent material's path, for when the shader cannot be read. */
const FAMILY_BY_PARENT: readonly [RegExp, string][] = [
  [/terr_distant[^\\]*$/i, 'terr_distant'],
  [/terr_[^\\]*$/i, 'terr_mega'],
  [/(megaroad|junction)[^\\]*$/i, 'uber_megaroad'],
  [/(^|\\)plot\.material[^\\]*$/i, 'environment_plot'],
  [/decal[^\\]*$/i, 'uber_roaddecal'],
  [/road[^\\]*$/i, 'uber_road'],
  [/ocean/i, 'ocean'],
  [/water|irrigation/i, 'uber_water'],
];

/** Inferred: rice fields count half their depth. */
const RICE_FIELD_PATTERN = /rice|padd|irrigation/i;
const RICE_FIELD_DEPTH_SCALE = 0.5;

export function classifyMaterial(material: CellMaterial, catalogue: Catalogue): SurfaceMaterial {
  const { instance, resolved } = material;
  const family =
    resolved?.family ?? FAMILY_BY_PARENT.find(([pattern]) => pattern.test(instance.parent))?.[1] ?? 'unknown';
  const getInstanceKey = (): string => JSON.stringify([family, instance.parent, ...instance.parameters]);

  if (family.startsWith('ocean'))
    return { family, role: 'water', batchKey: family, attributes: ['uvs'], optics: SEA };
  if (family === 'uber_water')
    return { family, role: 'water', batchKey: getInstanceKey(), optics: getInlandOptics(material) };
  const road = describeRoad(family, resolved);
  if (!road) return { family, role: 'ground', batchKey: family };
  return {
    family,
    role: family.includes('decal') ? 'decal' : 'ground',
    isRoad: true,
    batchKey: getInstanceKey(),
    attributes: listRoadAttributes(road),
    roadParameters: road.roadParameters,
    findTextures: () => findRoadTextures(road, material, catalogue),
  };
}

function getInlandOptics({ instance, resolved }: CellMaterial): WaterOptics {
  const depthScale = RICE_FIELD_PATTERN.test(instance.parent) ? RICE_FIELD_DEPTH_SCALE : 1;
  const extinction = getFloatParameter(resolved, 'ExtinctionA', 3);
  // The misspelling is the game's.
  const [extinctionScale] = (extinction && getFloatParameter(resolved, 'ExctinctionScaleA', 1)) ?? [1];
  const [red, green, blue] = (extinction ?? INLAND_WATER.extinction).map((value) =>
    Math.max(value * extinctionScale * depthScale, 0),
  );
  const [scattering] = getFloatParameter(resolved, 'ScatteringA', 1) ?? [INLAND_WATER.scattering];
  const inScatter = getFloatParameter(resolved, 'InScatterColourA', 3) ?? INLAND_WATER.inScatter;
  return {
    ...INLAND_WATER,
    extinction: [red, green, blue],
    scattering: Math.max(scattering * depthScale, 0),
    inScatter: [inScatter[0], inScatter[1], inScatter[2]],
  };
}
