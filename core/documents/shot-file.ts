/** `*.shot.json`: the settings that reproduce one rendered image. */
import * as z from 'zod';
import type { XZ } from '../math/vectors.ts';
import { OPTIONAL_SCORE_REGIONS, VIEWS } from '../shading/views.ts';
import {
  createEnumSchema,
  metresSchema,
  parseDocument,
  pathSchema,
  version1Schema,
  xyzSchema,
} from './document.ts';
import { terrainSchema } from './terrain-document.ts';

/** Our limit: the largest image that the software renderer can draw. */
const pixelCountSchema = z.int().min(1).max(8192);

const sizeSchema = z.tuple([pixelCountSchema, pixelCountSchema]).readonly();
export const DEFAULT_SHOT_SIZE = [1280, 720] as const;
const fovSchema = z.number().gt(0).lt(180);

export const perspectiveSchema = z
  .strictObject({
    position: xyzSchema,
    target: xyzSchema,
    verticalFovDegrees: fovSchema.default(50),
    rollDegrees: z.number().default(0),
  })
  .refine(({ position, target }) => position.some((value, axis) => value !== target[axis]), {
    path: ['target'],
    error: 'is the same point as the position',
  });

const mapSchema = z.strictObject({
  map: z
    .tuple([metresSchema, metresSchema, metresSchema, metresSchema])
    .refine(([x0, z0, x1, z1]) => x0 !== x1 && z0 !== z1, 'has no area'),
});

export const lightingSchema = z.strictObject({
  sunAzimuthDegrees: z.number().default(135),
  sunElevationDegrees: z.number().min(-90).max(90).default(45),
  exposure: z.number().positive().default(1),
});

export const shotSchema = z.strictObject({
  version: version1Schema,
  terrain: z.union([pathSchema, terrainSchema.extend({ version: version1Schema.default(1) })]),
  size: sizeSchema.default(DEFAULT_SHOT_SIZE),
  view: createEnumSchema(VIEWS).default('lit'),
  camera: z.union([perspectiveSchema, mapSchema]),
  lighting: lightingSchema.prefault({}),
  screenshot: pathSchema.optional(),
  mask: pathSchema.optional(),
  include: z.array(createEnumSchema(OPTIONAL_SCORE_REGIONS)).optional(),
  points: z
    .array(z.strictObject({ pixel: z.tuple([z.number(), z.number()]).readonly(), world: xyzSchema }))
    .optional(),
  lockedFovDegrees: fovSchema.optional(),
});

/** A shot that is still being matched has no camera, and one with a screenshot can take its size from that. */
export const partialShotSchema = shotSchema.extend({
  size: sizeSchema.optional(),
  camera: shotSchema.shape.camera.optional(),
});

/** With every default filled in. */
export type Shot = z.output<typeof shotSchema>;
export type PartialShot = z.output<typeof partialShotSchema>;
export type Lighting = Shot['lighting'];

export function parseShotFile(bytes: Uint8Array, file: string): Shot {
  return parseDocument(shotSchema, bytes, file);
}

/** Returns the camera's XZ position, or the centre of a map view. */
export function getCameraGroundPosition(camera: Shot['camera']): XZ {
  if (!('map' in camera)) return [camera.position[0], camera.position[2]];
  const [x0, z0, x1, z1] = camera.map;
  return [(x0 + x1) / 2, (z0 + z1) / 2];
}
