/** Which textures and constants each road family's shader reads. The parameter names are observed. */
import type { VertexAttribute } from '../../math/geometry.ts';
import {
  DEFAULT_ROAD_PARAMETERS,
  type RoadParameters,
  type RoadSlot,
  UPPER_LAYERS,
} from '../../shading/roads.ts';
import type { RoadTextures, UvMapping } from '../../world/surface.ts';
import type { Catalogue, GameFile } from './catalogue.ts';
import type { CellMaterial } from './cell-maps.ts';
import type { ParameterValue } from './material.ts';
import { getFloatParameter, type ResolvedMaterial } from './material-library.ts';
import { createSwatchRefs } from './swatch.ts';

interface TextureBinding {
  readonly slot: RoadSlot;
  /** The texture parameter's name, where it is known. */
  readonly parameter?: string;
  readonly mapping: UvMapping;
}

export interface RoadMaterial {
  readonly bindings: readonly TextureBinding[];
  readonly roadParameters?: RoadParameters;
}

type Material = ResolvedMaterial | undefined;

/** Observed: the words in file names. They identify a texture whose parameter's name is unknown. */
const FILE_PATTERN_BY_SLOT: Partial<Record<RoadSlot, RegExp>> = {
  // A texture under `roadblend` is never a colour, whatever its suffix.
  colour: /^(?!.*roadblend).*_(bclr|diff)_[^\\]*$/,
  normal: /_nrml_[^\\]*$/,
  roughness: /_extra_[^\\]*$/,
  mask: /_mask_[^\\]*$/,
  tint: /_tint_[^\\]*$/,
};

const WORLD_UV_SET = -1;
const OBJECT_TINT_EXPONENT = 1 / 2.2;
/** Our choice: the height blend divides by the smoothness. */
const MIN_BLEND_SMOOTHNESS = 1e-3;

const TEXCOORD0: UvMapping = { source: 'uvs', scale: [1, 1], offset: [0, 0] };
const TEXCOORD2: UvMapping = { ...TEXCOORD0, source: 'uvSet2' };

function getInteger(material: Material, name: string): number | undefined {
  const value = material?.parameters.get(name);
  return value && 'integer' in value ? value.integer : undefined;
}

function isSwitchOn(material: Material, name: string): boolean {
  return getInteger(material, name) === 1;
}

function getUvScale(material: Material, name: string): [u: number, v: number] {
  const [u, v] = getFloatParameter(material, name, 2) ?? [1, 1];
  return [u, v];
}

function bindLayer(material: Material, layer: 'A' | (typeof UPPER_LAYERS)[number]): TextureBinding[] {
  const prefix = `UberRoad${layer}`;
  const uvSet = getInteger(material, `${prefix}UVSet`);
  const mapping: UvMapping = {
    source: uvSet === WORLD_UV_SET ? 'position' : uvSet === 1 ? 'uvSet1' : 'uvs',
    scale: getUvScale(material, prefix + (uvSet === WORLD_UV_SET ? 'WorldUVScale' : 'UVTiling')),
    offset: [0, 0],
  };
  const suffix = layer === 'A' ? '' : layer;
  return [
    { slot: `colour${suffix}`, parameter: `${prefix}DiffuseTexture`, mapping },
    { slot: `normal${suffix}`, parameter: `${prefix}NormalTexture`, mapping },
  ];
}

function describeCityRoad(material: Material): RoadMaterial {
  const upperLayerCount =
    ['Blend2', 'Blend3', 'Blend4'].findLastIndex((name) => isSwitchOn(material, name)) + 1;
  const bindings = [
    ...bindLayer(material, 'A'),
    ...UPPER_LAYERS.slice(0, upperLayerCount).flatMap((layer) => bindLayer(material, layer)),
  ];
  if (upperLayerCount > 0) bindings.push({ slot: 'weights', parameter: 'BlendTexture', mapping: TEXCOORD2 });
  bindings.push({ slot: 'overlay', parameter: 'TintTexture', mapping: TEXCOORD2 });

  const shuffle = getFloatParameter(material, 'BlendShuffle', 3) ?? DEFAULT_ROAD_PARAMETERS.weightChannels;
  const [b, c, d] = shuffle.map((channel) => Math.min(Math.max(Math.trunc(channel), 0), 3));
  const [smoothness] = getFloatParameter(material, 'BlendSmoothness', 1) ?? [
    DEFAULT_ROAD_PARAMETERS.blendSmoothness,
  ];
  return {
    bindings,
    roadParameters: {
      ...DEFAULT_ROAD_PARAMETERS,
      weightChannels: [b, c, d],
      blendSmoothness: Math.max(smoothness, MIN_BLEND_SMOOTHNESS),
    },
  };
}

function describeDecal(material: Material): RoadMaterial {
  const mapping = { ...TEXCOORD0, scale: getUvScale(material, 'RoadUVMultiplierA') };
  const bindings: TextureBinding[] = [
    { slot: 'colour', parameter: 'DecalDiffuseATexture', mapping },
    { slot: 'normal', parameter: 'DecalNormalA', mapping },
  ];
  // The retro family is always masked. Our choice: so is a decal whose shader is unknown or cannot be read.
  const isMasked = material?.family !== 'uber_roaddecal' || isSwitchOn(material, 'AlphaMask');
  if (isMasked) bindings.push({ slot: 'mask', parameter: 'DecalMaskATexture', mapping: TEXCOORD0 });

  const tint =
    isSwitchOn(material, 'PerObjectTint0OnOff') && getFloatParameter(material, 'ObjectTintColor', 3);
  const [red, green, blue] = tint
    ? tint.map((value) => Math.max(value, 0) ** OBJECT_TINT_EXPONENT)
    : DEFAULT_ROAD_PARAMETERS.objectTint;
  return {
    bindings,
    roadParameters: {
      ...DEFAULT_ROAD_PARAMETERS,
      objectTint: [red, green, blue],
      hasVertexFade: isMasked && isSwitchOn(material, 'AlphaFadeOnOff'),
    },
  };
}

function describePavement(material: Material): RoadMaterial {
  const [u, v] = getFloatParameter(material, 'Uv0Offset', 2) ?? [0, 0];
  const bindTexture = (slot: RoadSlot, parameter: string, tilingParameter: string): TextureBinding => {
    const scale = getUvScale(material, tilingParameter);
    return { slot, parameter, mapping: { source: 'uvs', scale, offset: [u * scale[0], v * scale[1]] } };
  };
  return {
    bindings: [
      bindTexture('colour', 'DiffAlphaTex_A', 'BaseColorAlpha_A_UVTiling'),
      bindTexture('normal', 'NormHeightTex_A', 'NormalHeight_A_UVTiling'),
      bindTexture('roughness', 'RoughMetAoPorTex_A', 'RoughMetAoPoros_A_UVTiling'),
    ],
    roadParameters: { ...DEFAULT_ROAD_PARAMETERS, hasRoughnessInAlpha: false },
  };
}

/** Returns `undefined` for a family that is not a road, a pavement or a decal. */
export function describeRoad(family: string, material: Material): RoadMaterial | undefined {
  if (family.startsWith('uber_megaroad')) return { bindings: [{ slot: 'tint', mapping: TEXCOORD2 }] };
  if (family.includes('decal')) return describeDecal(material);
  if (family === 'uber_road') return describeCityRoad(material);
  return family === 'environment_plot' ? describePavement(material) : undefined;
}

export function listRoadAttributes({ bindings, roadParameters }: RoadMaterial): VertexAttribute[] {
  const sources = new Set(bindings.map(({ mapping }) => mapping.source));
  const attributes = [...sources].filter((source) => source !== 'position');
  return roadParameters?.hasVertexFade ? [...attributes, 'vertexGreen'] : attributes;
}

/**
 * Finds textures by parameter name, or by file name if the material has none of the expected parameters.
 * A hash that names no file is normal, and leaves its slot empty.
 */
export function findRoadTextures(
  { bindings }: RoadMaterial,
  { instance, resolved }: CellMaterial,
  catalogue: Catalogue,
): RoadTextures {
  const findFiles = (value: ParameterValue | undefined): GameFile[] =>
    value && 'textureHash' in value ? catalogue.findTexture(value.textureHash) : [];
  const namedValues = bindings.map(({ parameter = '' }) => resolved?.parameters.get(parameter));
  const hasNames = namedValues.some((value) => value !== undefined);
  const values = resolved
    ? [...resolved.parameters].flatMap(([name, value]) => (name.startsWith('Modulate') ? [] : [value]))
    : [];
  const candidates = (hasNames ? [] : [...values, ...instance.parameters.values()])
    .map(findFiles)
    .filter((files) => files.length > 0 && !files[0].path.includes('heightfield\\'));

  const textures: RoadTextures = {};
  for (const [index, { slot, mapping }] of bindings.entries()) {
    const files =
      candidates.find(([{ path }]) => FILE_PATTERN_BY_SLOT[slot]?.test(path)) ??
      findFiles(namedValues[index]);
    if (files.length > 0) textures[slot] = { tiers: createSwatchRefs(files), mapping };
    // Our choice: a masked decal whose mask is missing would be a solid rectangle, so it is not drawn.
    else if (slot === 'mask' && hasNames) return {};
  }
  return textures;
}
