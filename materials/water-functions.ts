/** The water's `CustomBlock`s. The rendering tests compare them with `core/shading/water.ts`. */
import { MIN_COSINE, NORMAL_INCIDENCE_REFLECTANCE, REFLECTED_SKY } from '../core/shading/water.ts';
import { BED_MIN_HEIGHT_METRES, BED_STEPS_PER_METRE } from '../core/streaming/patches/water-data.ts';

export const WATER_DEPTH = `
void getWaterDepth(sampler2D bed, float sizeMetres, vec2 ground, float height, float fallbackDepth, out float depth) {
  // Filtered here, since a height is spread over three channels.
  float intervalCount = float(textureSize(bed, 0).x - 1);
  vec2 position = ground * intervalCount / sizeMetres;
  vec2 first = clamp(floor(position), 0.0, intervalCount - 1.0);
  vec2 sum = vec2(0.0);
  for (int n = 0; n < 4; n++) {
    vec2 corner = first + vec2(n & 1, n >> 1);
    vec4 texel = floor(255.0 * texelFetch(bed, ivec2(corner), 0) + 0.5);
    vec2 weight = max(1.0 - abs(position - corner), 0.0);
    float cornerDepth = height - dot(texel.rgb, vec3(1.0, 256.0, 65536.0)) / ${BED_STEPS_PER_METRE}.0 - (${BED_MIN_HEIGHT_METRES}.0);
    sum += weight.x * weight.y * texel.a * vec2(cornerDepth, 1.0);
  }
  depth = max(sum.y > 0.0 ? sum.x / sum.y : fallbackDepth, 0.0);
}`;

export const WATER_COLOUR = `
void getWaterColour(vec3 bottom, float depth, vec4 extinction, vec4 scatter, vec3 camera, vec2 ground, float height, out vec3 colour) {
  float cosine = min(abs(normalize(camera - vec3(ground.x, height, ground.y)).y), 1.0);
  float pathLength = depth / max(cosine, ${MIN_COSINE});
  float transmittance = exp(-extinction.a * pathLength);
  vec3 bed = exp(-extinction.rgb * (pathLength + depth)) * scatter.a * bottom;
  float reflectance = mix(${NORMAL_INCIDENCE_REFLECTANCE}, 1.0, pow(1.0 - cosine, 5.0));
  colour = mix(mix(scatter.rgb, bed, transmittance), vec3(${REFLECTED_SKY.join(', ')}), reflectance);
}`;
