/**
 * The parts of the material that stock blocks cannot express, or only with dozens of them. Each is the body of a
 * `CustomBlock`, and the rendering tests compare it with its CPU version in `core/shading`.
 */

import { LINEAR_BY_SRGB_BYTE } from '../core/image/srgb.ts';
import { NEUTRAL_TINT } from '../core/shading/far-field.ts';
import { LAST_RING, OUTSIDE_RINGS } from '../core/shading/rings.ts';
import { LEGENDS, type LegendEntry, NEUTRAL_COLOUR, VIEWS, type View } from '../core/shading/views.ts';
import { MAX_ANISOTROPY } from '../core/streaming/clipmap/clipmap.ts';
import { COARSEST_LEVEL } from '../core/streaming/clipmap/tiles.ts';

/**
 * Rasterisers snap vertices to a grid, which in the software one behind `render` is only a sixteenth of a
 * pixel. That shifts everything interpolated, by enough to put a sharp edge off by 10/255 and more. The
 * interpolated clip position is shifted alike, so it says how far to step back to the pixel's true centre.
 */
export const CORRECT_TO_PIXEL_CENTRE = `
void correctToPixelCentre(vec2 interpolated, vec4 clip, vec2 screenSize, out vec2 exact) {
  vec2 snapError = gl_FragCoord.xy - (0.5 + 0.5 * clip.xy / clip.w) * screenSize;
  // More than snapping can explain means a viewport that is not the whole target.
  if (dot(snapError, snapError) > 0.02) snapError = vec2(0.0);
  exact = interpolated + dFdx(interpolated) * snapError.x + dFdy(interpolated) * snapError.y;
}`;

export const DECODE_MAINMAP_NORMAL = `
void decodeMainmapNormal(float red, float green, out vec3 normal) {
  vec2 xz = 2.0 * vec2(red, green) - 1.0;
  normal = vec3(xz.x, sqrt(clamp(1.0 - dot(xz, xz), 0.0, 1.0)), xz.y);
}`;

export const GET_RING = `
void getRing(vec2 fromCentre, float ring0HalfWidth, float fade, out float ring) {
  float radius = max(abs(fromCentre.x), abs(fromCentre.y)) / ring0HalfWidth;
  float index = ceil(log2(max(radius, 1.0)));
  float margin = 1.0 - radius / exp2(index);
  float faded = fade > 0.0 ? clamp(1.0 - margin / fade, 0.0, 1.0) : 0.0;
  ring = index > ${LAST_RING}.0 ? ${OUTSIDE_RINGS}.0 : index + faded;
}`;

/** The mip level that anisotropic filtering takes, from how a position in texels changes over a pixel. */
export const GET_MIP_LEVEL = `
void getMipLevel(vec2 ground, vec2 texelsPerMetre, out float level) {
  float dx = length(dFdx(ground) * texelsPerMetre);
  float dy = length(dFdy(ground) * texelsPerMetre);
  level = log2(max(max(min(dx, dy), max(dx, dy) / ${MAX_ANISOTROPY}.0), 1e-6));
}`;

export const GET_NEAR_LEVEL = `
void getNearLevel(float ring, float levelShift, float pixelLevel, float finestResidentLevel, out float level) {
  // Where a pixel is larger than its ring's texel, the coarser rings serve as mips.
  float ringLevel = min(min(ring, ${LAST_RING}.0) + levelShift, ${COARSEST_LEVEL}.0);
  level = max(max(ringLevel, pixelLevel), finestResidentLevel);
}`;

export const SAMPLE_RINGS = `
void sampleRings(highp sampler2DArray rings, sampler2D mips, vec2 ground, vec2 origin, vec2 texelsPerMetre,
    vec4 bounds, float ring, float level, vec3 farAlbedo, out vec3 nearAlbedo) {
  // Derivatives come from the small, precise position, and before any branch.
  vec2 toUv = texelsPerMetre / float(textureSize(rings, 0).x);
  vec2 dx = dFdx(ground) * toUv;
  vec2 dy = dFdy(ground) * toUv;
  vec2 texel = (ground - origin) * texelsPerMetre;
  nearAlbedo = farAlbedo;
  if (ring >= ${LAST_RING + 1}.0 || any(lessThan(texel, bounds.xy)) || any(greaterThanEqual(texel, bounds.zw))) return;

  // Lay each level over the coarser ones. Only a missing tile falls back to its ancestor. Residency is
  // the tile's alpha, unless the level has a mask: then alpha is opacity over the far field.
  vec2 uv = (ground - origin) * toUv;
  vec4 sum = vec4(0.0);
  float remainingWeight = 1.0;
  for (float layer = min(floor(level), ${COARSEST_LEVEL}.0); layer <= ${COARSEST_LEVEL}.0 && remainingWeight > 0.001; layer++) {
    float scale = exp2(-layer);
    float towardNext = clamp(level - layer, 0.0, 1.0);
    vec2 wrapped = fract(uv * scale);
    vec4 colour = (1.0 - towardNext) * textureGrad(rings, vec3(wrapped, layer), dx * scale, dy * scale);
    if (layer == ${COARSEST_LEVEL}.0 && towardNext > 0.0) {
      colour += towardNext * textureGrad(mips, wrapped, dx * scale, dy * scale);
    }
    float maskLayer = layer + ${COARSEST_LEVEL + 1}.0;
    float residency = colour.a;
    if (maskLayer < float(textureSize(rings, 0).z)) {
      residency = (1.0 - towardNext) * textureGrad(rings, vec3(wrapped, maskLayer), dx * scale, dy * scale).a;
    }
    sum += remainingWeight * colour;
    remainingWeight *= 1.0 - residency;
  }
  nearAlbedo = sum.rgb + (1.0 - sum.a) * farAlbedo;
}`;

/** `tintCoordinates` is u, v, and the layer plus one. A mesh without the attribute reads zeros, which is no tint. */
export const TINT_ROAD = `
void tintRoad(vec3 albedo, highp sampler2DArray tints, vec3 tintCoordinates, float farWeight, out vec3 tinted) {
  vec2 dx = dFdx(tintCoordinates.xy);
  vec2 dy = dFdy(tintCoordinates.xy);
  tinted = albedo;
  if (tintCoordinates.z < 0.5 || farWeight >= 1.0) return;
  vec4 tint = textureGrad(tints, vec3(tintCoordinates.xy, tintCoordinates.z - 1.0), dx, dy);
  tinted = clamp(albedo * mix(vec3(1.0), tint.rgb / ${NEUTRAL_TINT}, tint.a * (1.0 - farWeight)), 0.0, 1.0);
}`;

/** `bounds` and `cursor` are X, Z and a size, which is 0 when there is none. */
export const DRAW_STROKE_PREVIEW = `
void drawStrokePreview(vec3 albedo, sampler2D paint, vec3 bounds, vec3 cursor, vec2 ground, out vec3 painted) {
  painted = albedo;
  if (bounds.z > 0.0) {
    vec2 uv = (ground - bounds.xy) * vec2(1.0, -1.0) / bounds.z;
    vec4 stroke = textureLod(paint, uv, 0.0);
    if (uv == clamp(uv, 0.0, 1.0)) painted = mix(albedo, stroke.rgb, stroke.a);
  }
  if (cursor.z > 0.0) {
    float signedDistance = distance(ground, cursor.xy) - cursor.z;
    float pixels = abs(signedDistance) / max(fwidth(signedDistance), 1e-6);
    if (pixels < 2.0) painted = vec3(pixels < 1.0);
  }
}`;

/** Looks `index` up in a legend's colours. A fraction fades toward the next. */
function createPaletteFunction(name: string, legend: readonly LegendEntry[]): string {
  const colours = legend.map(({ colour }) => `vec3(${Uint8Array.fromHex(colour.slice(1)).join(', ')})`);
  const last = `${legend.length - 1}.0`;
  return `
void ${name}(float index, out vec3 colour) {
  vec3 palette[${legend.length}] = vec3[](${colours.join(', ')});
  float position = clamp(index, 0.0, ${last});
  colour = mix(palette[int(position)], palette[int(min(position + 1.0, ${last}))], fract(position)) / 255.0;
}`;
}

/** In the `layer` view the rings hold legend colours, and are drawn over plain grey. */
export const CHOOSE_BACKGROUND = `
void chooseBackground(float viewIndex, vec3 farAlbedo, out vec3 background) {
  vec3 neutral = vec3(${Array.from(Uint8Array.fromHex(NEUTRAL_COLOUR.slice(1)), (byte) => LINEAR_BY_SRGB_BYTE[byte]).join(', ')});
  background = abs(viewIndex - ${VIEWS.indexOf('layer')}.0) < 0.5 ? neutral : farAlbedo;
}`;

export const GET_RING_COLOUR = createPaletteFunction('getRingColour', LEGENDS.ring);
export const GET_TIER_COLOUR = createPaletteFunction('getTierColour', LEGENDS.tier);

const VIEW_EXPRESSIONS: Record<View, string> = {
  lit: 'lit',
  albedo: 'encodeSrgb(albedo)',
  chroma: 'encodeSrgb(chroma)',
  luminance: 'vec3(luminance)',
  normal: 'normal * 0.5 + 0.5',
  roughness: 'vec3(roughness)',
  ring: 'ring',
  tier: 'tier',
  layer: 'encodeSrgb(albedo)',
};

export const CHOOSE_VIEW = `
// Exact, whatever the engine's own conversions are set to.
vec3 encodeSrgb(vec3 linear) {
  return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

void chooseView(float viewIndex, vec3 lit, vec3 albedo, vec3 chroma, float luminance, vec3 normal,
    float roughness, vec3 ring, vec3 tier, float hasPostProcess, out vec3 colour) {
  ${VIEWS.map((view, index) => `if (viewIndex < ${index}.5) colour = ${VIEW_EXPRESSIONS[view]};`).join('\n    else ')}
  // Where a post-process encodes the whole image, the lit colour is linear already.
  if (hasPostProcess > 0.5 && viewIndex > 0.5) colour = toLinearSpace(colour);
}`;
