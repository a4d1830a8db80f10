/** `*.rule.json`: an edit that is computed from the ground, instead of painted. */
import * as z from 'zod';
import { SURFACE_KINDS } from '../world/surface.ts';
import { SEASONS } from '../world/world.ts';
import { createEnumSchema, metresSchema, parseDocument, pathSchema, version1Schema } from './document.ts';
import { cellSchema } from './store-file.ts';

export const EDIT_SEASONS = [...SEASONS, 'all'] as const;

/** Our limit on the name of an edit or a mod. */
export const MAX_NAME_LENGTH = 200;

const OPERATIONS = ['fill', 'texture', 'adjust', 'lut', 'deband'] as const;

export const fractionSchema = z.number().min(0).max(1);

/** Normalised to lower-case `#rrggbb`. */
const colourSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^#?([\da-f]{3}){1,2}$/, 'expected an sRGB colour such as "#5a7d3a"')
  .overwrite((text) => {
    const digits = text.replace('#', '');
    return `#${digits.length === 3 ? digits.replace(/./g, '$&$&') : digits}`;
  });

/** Inclusive. `null` leaves an end open. */
function createRangeSchema(valueSchema: z.ZodNumber) {
  return z
    .tuple([valueSchema.nullable(), valueSchema.nullable()], 'expected [min, max], with null for an open end')
    .refine(([min, max]) => min === null || max === null || min <= max, 'the minimum exceeds the maximum')
    .readonly();
}

/** Accepts one item in place of a list of one. */
function createListSchema<Item extends z.ZodType>(itemSchema: Item) {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(itemSchema).min(1).readonly(),
  );
}

const whereSchema = z.strictObject({
  heightMetres: createRangeSchema(metresSchema).optional(),
  slopeDegrees: createRangeSchema(z.number().min(0).max(90)).optional(),
  surface: createListSchema(createEnumSchema(SURFACE_KINDS)).optional(),
  /** Selects by the colour below the rule. `deltaE` is in CIEDE2000. */
  colour: z.strictObject({ near: colourSchema, deltaE: z.number().min(1).max(100).default(15) }).optional(),
  /** Patterns over near-field layer names. */
  layer: createListSchema(z.string().trim().min(1).max(MAX_NAME_LENGTH)).optional(),
  feather: fractionSchema.optional(),
});

/** @param fileSchema How the rule names its image or LUT. */
export function createRuleSchema(fileSchema: z.ZodString) {
  return z.strictObject({
    cells: z.tuple([cellSchema, cellSchema]).readonly().optional(),
    where: whereSchema.optional(),
    apply: z
      .strictObject({
        fill: colourSchema.optional(),
        texture: z
          .strictObject({ image: fileSchema, repeatMetres: z.number().min(0.25).max(1e5) })
          .optional(),
        adjust: z
          .strictObject({
            hueDegrees: z.number().min(-360).max(360).optional(),
            /** 0 is grey, and 1 changes nothing. */
            saturation: z.number().min(0).max(10).optional(),
            exposureStops: z.number().min(-10).max(10).optional(),
          })
          .optional(),
        lut: fileSchema.optional(),
        deband: z.literal(true).optional(),
      })
      .refine(
        (apply) => OPERATIONS.filter((name) => apply[name] !== undefined).length === 1,
        `expected exactly one of ${OPERATIONS.join(', ')}`,
      ),
  });
}

const ruleFileSchema = createRuleSchema(pathSchema).extend({
  version: version1Schema,
  name: z.string().trim().min(1).max(MAX_NAME_LENGTH).optional(),
  season: createEnumSchema(EDIT_SEASONS).default('summer'),
  opacity: fractionSchema.optional(),
  flatten: fractionSchema.optional(),
});

/** In a rule file, `image` and `lut` are paths. In a mod, they name its own copies. */
export type Rule = z.output<ReturnType<typeof createRuleSchema>>;
export type RuleConditions = z.output<typeof whereSchema>;
export type RuleFile = z.output<typeof ruleFileSchema>;

export function parseRuleFile(bytes: Uint8Array, file: string): RuleFile {
  return parseDocument(ruleFileSchema, bytes, file);
}
