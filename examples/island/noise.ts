import { createNoise2D, createNoise4D } from 'simplex-noise';
import { saturate } from '../../core/math/vectors.ts';

/** A repeatable number from 0 to 1 for each pair of integers. */
export function hashIntegers(a: number, b: number): number {
  let mixed = Math.imul(a, 0x27d4eb2d) ^ Math.imul(b + 0x3c6ef372, 0x165667b1);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
}

/** Returns a repeatable generator of numbers from 0 to 1. */
export function createRandom(seed: number): () => number {
  let counter = 0;
  return () => hashIntegers(seed, counter++);
}

/** 0 at `from` and 1 at `to`, which may be either way round. */
export function smoothstep(from: number, to: number, value: number): number {
  const t = saturate((value - from) / (to - from));
  return t * t * (3 - 2 * t);
}

export const sampleSimplex = createNoise2D(createRandom(7));

/** Returns fractal noise from about -1 to 1. `wavelengthMetres` is that of the first octave. */
export function sampleFractalNoise(
  x: number,
  z: number,
  wavelengthMetres: number,
  octaveCount: number,
): number {
  let sum = 0;
  for (let octave = 0, scale = 1; octave < octaveCount; octave++, scale *= 2) {
    sum +=
      sampleSimplex((x * scale) / wavelengthMetres + 31 * octave, (z * scale) / wavelengthMetres) / scale;
  }
  return sum / 1.5;
}

/** Two tiles, so that tiles of even and odd columns and rows join up. */
const GRAIN_TEXELS = 256;

const torusNoise = createNoise4D(createRandom(11));
const GRAIN = Float32Array.from({ length: GRAIN_TEXELS ** 2 }, (_, index) => {
  const [u, v] = [index % GRAIN_TEXELS, Math.floor(index / GRAIN_TEXELS)].map(
    (texel) => (2 * Math.PI * texel) / GRAIN_TEXELS,
  );
  const sampleOctave = (radius: number): number =>
    torusNoise(radius * Math.cos(u), radius * Math.sin(u), radius * Math.cos(v), radius * Math.sin(v));
  return 0.25 * sampleOctave(1.5) + 0.4 * sampleOctave(4) + 0.55 * sampleOctave(9) + 0.6 * sampleOctave(20);
});

/** Texel-sized noise that repeats every two tiles, from about -1 to 1. */
export function sampleGrain(column: number, row: number): number {
  return GRAIN[(row & (GRAIN_TEXELS - 1)) * GRAIN_TEXELS + (column & (GRAIN_TEXELS - 1))];
}
