/**
 * City roads, pavements and decals. The formulas are observed in the game's shaders, unless marked.
 * `materials/road-shader.ts` holds the one other copy, in GLSL.
 */
import type { Sample } from '../image/swatch.ts';
import { normaliseVector, saturate, type Vec3 } from '../math/vectors.ts';

/**
 * Our choice: the sample that replaces each kind of road texture where it is absent. The colour's alpha is
 * roughness, and the normal's is height. `tint` is a country road's; `overlay` is a city road's.
 */
export const DEFAULT_ROAD_SAMPLES = {
  colour: [1, 1, 1, 0.85],
  normal: [0.5, 0.5, 1, 0.5],
  roughness: [0.85, 0, 0, 1],
  mask: [1, 1, 1, 1],
  weights: [0, 0, 0, 0],
  overlay: [0.5, 0.5, 0.5, 1],
  tint: [0, 0, 0, 0],
} as const satisfies Record<string, Sample>;

export type RoadTextureKind = keyof typeof DEFAULT_ROAD_SAMPLES;

/** The layers that are blended over layer A, in order. Layer A's slots have no suffix. */
export const UPPER_LAYERS = ['B', 'C', 'D'] as const;

export type RoadSlot = RoadTextureKind | `${'colour' | 'normal'}${(typeof UPPER_LAYERS)[number]}`;

export function getTextureKind(slot: RoadSlot): RoadTextureKind {
  return slot.replace(/[BCD]$/, '') as RoadTextureKind;
}

/** A road material's constants. */
export interface RoadParameters {
  /** For layers B, C and D: the index of the `weights` channel that holds the layer's weight. */
  readonly weightChannels: Vec3;
  /** The width of the height blend's transition. Above 0. */
  readonly blendSmoothness: number;
  /** Overlaid on a decal's colour, with the game's exponent already applied. */
  readonly objectTint: Vec3;
  /** Otherwise roughness is the red of the `roughness` texture. */
  readonly hasRoughnessInAlpha: boolean;
  /** Whether the mask is multiplied by the vertex colour's green. */
  readonly hasVertexFade: boolean;
}

/** Our choice, for a parameter that a material lacks. An overlay of 0.5 is the identity. */
export const DEFAULT_ROAD_PARAMETERS: RoadParameters = {
  weightChannels: [0, 1, 2],
  blendSmoothness: 0.5,
  objectTint: [0.5, 0.5, 0.5],
  hasRoughnessInAlpha: true,
  hasVertexFade: false,
};

/** Our choice: the median of the game's dithered alpha test. */
export const MASK_THRESHOLD = 0.5;

export interface RoadFragment {
  readonly linearAlbedo: Vec3;
  readonly roughness: number;
  /** In tangent space: toward a greater u, toward a smaller v, and out of the surface. */
  readonly normal: Vec3;
}

export function applyOverlay(base: number, blend: number): number {
  return base <= 0.5 ? 2 * base * blend : 1 - 2 * (1 - base) * (1 - blend);
}

/** Returns how much of a layer covers the layers below it, from 0 to 1. */
export function getLayerCoverage(weight: number, height: number, smoothness: number): number {
  const t = saturate((smoothness + 1 - height - weight * (1 + smoothness)) / smoothness);
  return 1 - t * t * (3 - 2 * t);
}

function decodeNormal([red, green]: Sample): Vec3 {
  const [x, y] = [2 * red - 1, 2 * green - 1];
  return [x, y, Math.sqrt(saturate(1 - x * x - y * y))];
}

function mixComponents(from: readonly number[], to: readonly number[], fraction: number): number[] {
  return from.map((value, index) => value + (to[index] - value) * fraction);
}

/** Returns `undefined` where the mask discards the fragment. */
export function shadeRoad(
  parameters: RoadParameters,
  samples: Partial<Record<RoadSlot, Sample>>,
  vertexGreen = 1,
): RoadFragment | undefined {
  const getSample = (slot: RoadSlot): Sample => samples[slot] ?? DEFAULT_ROAD_SAMPLES[getTextureKind(slot)];
  if (getSample('mask')[0] * (parameters.hasVertexFade ? vertexGreen : 1) < MASK_THRESHOLD) return undefined;

  let colour: readonly number[] = getSample('colour');
  let normal: readonly number[] = decodeNormal(getSample('normal'));
  for (const [index, layer] of UPPER_LAYERS.entries()) {
    const layerColour = samples[`colour${layer}`];
    if (!layerColour) continue;
    const layerNormal = getSample(`normal${layer}`);
    const weight = getSample('weights')[parameters.weightChannels[index]];
    const coverage = getLayerCoverage(weight, layerNormal[3], parameters.blendSmoothness);
    colour = mixComponents(colour, layerColour, coverage);
    normal = mixComponents(normal, decodeNormal(layerNormal), coverage);
  }
  const [red, green, blue] = parameters.objectTint.map((tint, channel) =>
    applyOverlay(applyOverlay(colour[channel], getSample('overlay')[channel]), tint),
  );
  return {
    linearAlbedo: [red, green, blue],
    roughness: parameters.hasRoughnessInAlpha ? colour[3] : getSample('roughness')[0],
    normal: normaliseVector([normal[0], normal[1], normal[2]]),
  };
}
