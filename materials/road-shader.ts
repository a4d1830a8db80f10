/**
 * The GLSL that `RoadMaterial` injects into Babylon's PBR shader. The rendering tests compare it with its CPU
 * version in `core/shading/roads.ts`.
 */
import { VERTEX_ATTRIBUTE_SIZES, type VertexAttribute } from '../core/math/geometry.ts';
import {
  DEFAULT_ROAD_SAMPLES,
  getTextureKind,
  MASK_THRESHOLD,
  type RoadSlot,
  UPPER_LAYERS,
} from '../core/shading/roads.ts';
import type { UvMapping } from '../core/world/surface.ts';

/** Only the slots that a material has take a sampler: 10 at most, for a road with four layers. */
export const SHADER_SLOTS: readonly RoadSlot[] = [
  'colour',
  'normal',
  ...UPPER_LAYERS.flatMap((layer) => [`colour${layer}`, `normal${layer}`] as const),
  'weights',
  'overlay',
  'roughness',
  'mask',
];

/** A slot's define holds its index in this list, or -1 if the slot is empty. */
export const UV_SOURCES: readonly UvMapping['source'][] = ['uvs', 'uvSet1', 'uvSet2', 'position'];

export const getSlotDefine = (slot: RoadSlot): string => `ROAD_${slot.toUpperCase()}`;
export const getSamplerName = (slot: RoadSlot): string => `road_${slot}`;
/** Of a `vec4`: the UV scale, then the UV offset. */
export const getTransformName = (slot: RoadSlot): string => `road_${slot}Transform`;
export const getAttributeName = (attribute: string): string => `road_${attribute}`;

const ATTRIBUTES = Object.keys(VERTEX_ATTRIBUTE_SIZES) as VertexAttribute[];

function declareAttributes(qualifier: string, prefix = ''): string {
  return ATTRIBUTES.map(
    (name) =>
      `${qualifier} ${VERTEX_ATTRIBUTE_SIZES[name] === 1 ? 'float' : 'vec2'} ${prefix}${getAttributeName(name)};`,
  ).join('\n');
}

/** `v_road_offset` has the world's axes and the mesh's origin, so its derivatives are precise in any cell. */
const VARYINGS = `
${declareAttributes('varying', 'v_')}
varying vec2 v_road_position;
varying vec3 v_road_offset;`;

/** Declares `getUv_SLOT()` and `sample_SLOT()`. */
function declareSlot(slot: RoadSlot): string {
  const [define, transform] = [getSlotDefine(slot), getTransformName(slot)];
  return `
#if ${define} >= 0
uniform sampler2D ${getSamplerName(slot)};
vec2 getUv_${slot}() { return getRoadUv(${define}) * ${transform}.xy + ${transform}.zw; }
vec4 sample_${slot}() { return texture(${getSamplerName(slot)}, getUv_${slot}()); }
#else
vec2 getUv_${slot}() { return v_road_position; }
vec4 sample_${slot}() { return vec4(${DEFAULT_ROAD_SAMPLES[getTextureKind(slot)]}); }
#endif`;
}

function blendLayer(layer: (typeof UPPER_LAYERS)[number], index: number): string {
  return `
#if ${getSlotDefine(`colour${layer}`)} >= 0
  blendRoadLayer(sample_colour${layer}(), sample_normal${layer}(), weights[int(roadWeightChannels[${index}])], colour, normal);
#endif`;
}

const FRAGMENT_DEFINITIONS = `${VARYINGS}
float roadRoughness;

vec2 getRoadUv(int source) {
  vec2 uvs[${UV_SOURCES.length}] = vec2[](${UV_SOURCES.map((source) => `v_${getAttributeName(source)}`)});
  return uvs[source];
}
${SHADER_SLOTS.map(declareSlot).join('')}

vec3 applyRoadOverlay(vec3 base, vec3 blend) {
  return mix(1.0 - 2.0 * (1.0 - base) * (1.0 - blend), 2.0 * base * blend, step(base, vec3(0.5)));
}

vec3 decodeRoadNormal(vec4 texel) {
  vec2 xy = 2.0 * texel.rg - 1.0;
  return vec3(xy, sqrt(clamp(1.0 - dot(xy, xy), 0.0, 1.0)));
}

void blendRoadLayer(vec4 layerColour, vec4 layerNormal, float weight, inout vec4 colour, inout vec3 normal) {
  float s = roadBlendSmoothness;
  float coverage = 1.0 - smoothstep(0.0, 1.0, (s + 1.0 - layerNormal.a - weight * (1.0 + s)) / s);
  colour = mix(colour, layerColour, coverage);
  normal = mix(normal, decodeRoadNormal(layerNormal), coverage);
}

vec3 projectRoadTangent(vec3 direction, vec3 meshNormal) {
  vec3 tangent = direction - meshNormal * dot(direction, meshNormal);
  return tangent * inversesqrt(max(dot(tangent, tangent), 1e-36));
}

mat3 getRoadTangentFrame(vec3 meshNormal, vec2 uv) {
  vec3 positionDx = dFdx(v_road_offset);
  vec3 positionDy = dFdy(v_road_offset);
  vec2 uvDx = dFdx(uv);
  vec2 uvDy = dFdy(uv);
  float orientation = sign(uvDx.x * uvDy.y - uvDy.x * uvDx.y);
  vec3 alongU = projectRoadTangent(positionDx * uvDy.y - positionDy * uvDx.y, meshNormal);
  vec3 alongV = projectRoadTangent(positionDy * uvDx.x - positionDx * uvDy.x, meshNormal);
  return mat3(orientation * alongU, -orientation * alongV, meshNormal);
}

void shadeRoad(out vec3 albedo, inout vec3 worldNormal) {
  vec4 colour = sample_colour();
  vec3 normal = decodeRoadNormal(sample_normal());
  vec4 weights = sample_weights();
${UPPER_LAYERS.map(blendLayer).join('')}
  albedo = applyRoadOverlay(applyRoadOverlay(colour.rgb, sample_overlay().rgb), roadObjectTint);
  roadRoughness = mix(sample_roughness().r, colour.a, roadHasRoughnessInAlpha);
  worldNormal = normalize(getRoadTangentFrame(worldNormal, getUv_normal()) * normal);
#if ${getSlotDefine('mask')} >= 0
  if (sample_mask().r * mix(1.0, v_road_vertexGreen, roadHasVertexFade) < ${MASK_THRESHOLD}) discard;
#endif
}`;

/** By shader stage, then by injection point. */
export const ROAD_SHADER_CODE: Readonly<Record<string, Record<string, string>>> = {
  vertex: {
    CUSTOM_VERTEX_DEFINITIONS: declareAttributes('attribute') + VARYINGS,
    CUSTOM_VERTEX_MAIN_END: `
      ${ATTRIBUTES.map((name) => `v_${getAttributeName(name)} = ${getAttributeName(name)};`).join('\n')}
      v_road_position = position.xz;
      v_road_offset = mat3(finalWorld) * position;`,
  },
  fragment: {
    CUSTOM_FRAGMENT_DEFINITIONS: FRAGMENT_DEFINITIONS,
    CUSTOM_FRAGMENT_BEFORE_LIGHTS: 'shadeRoad(surfaceAlbedo, normalW);',
    CUSTOM_FRAGMENT_UPDATE_METALLICROUGHNESS: 'metallicRoughness.g = roadRoughness;',
  },
};
