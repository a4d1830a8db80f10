/** Schemas and parsing shared by the stored JSON documents. */
import * as z from 'zod';
import { getErrorMessage, InputError, withFileContext } from '../io/errors.ts';

/** Our limit. The listing of a whole extracted game is about 15 MB. */
const MAX_DOCUMENT_BYTES = 64 * 2 ** 20;

const BACKSLASH_ADVICE = 'in JSON, write each backslash twice or use forward slashes';

export const version1Schema = z.literal(1, {
  error: ({ input }) =>
    input === undefined
      ? 'is missing; it should be 1'
      : `${JSON.stringify(input)} is unknown; 1 is supported`,
});

/** A typed `maps\new` is valid JSON, but holds a line break. */
export const pathSchema = z
  .string()
  .min(1)
  .regex(/^\P{Cc}*$/u, `holds a control character; ${BACKSLASH_ADVICE}`);

/** Our limit, far past any world. */
export const metresSchema = z.number().min(-1e7).max(1e7);
export const xzSchema = z.tuple([metresSchema, metresSchema]).readonly();
export const xyzSchema = z.tuple([metresSchema, metresSchema, metresSchema]).readonly();
/** West, south, east and north. */
export const boundsSchema = z.tuple([metresSchema, metresSchema, metresSchema, metresSchema]).readonly();

/** Accepts one of `values`, in any letter case. */
export function createEnumSchema<const Values extends readonly string[]>(values: Values) {
  return z.string().trim().toLowerCase().pipe(z.enum(values));
}

/** Checks a value against a schema, with messages that name the field. */
export function validateSchema<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is missing' : undefined),
  });
  if (result.success) return result.data;
  const messages = result.error.issues.flatMap((issue) => formatIssue(issue, []));
  // A file of another version may differ in every field, and only the version is worth naming.
  const versionMessages = messages.filter((message) => /^(terrain\.)?version:/.test(message));
  throw new InputError((versionMessages.length > 0 ? versionMessages : messages).slice(0, 5).join('; '));
}

function formatIssue(issue: z.core.$ZodIssue, parents: PropertyKey[]): string[] {
  const field = [...parents, ...issue.path];
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // Reports the union member that is closest to the input.
    const scoreMismatch = (issues: z.core.$ZodIssue[]): number =>
      issues.reduce(
        (sum, { code, path }) => sum + (code === 'invalid_type' && path.length === 0 ? 100 : 1),
        0,
      );
    const closest = issue.errors.reduce((best, issues) =>
      scoreMismatch(issues) < scoreMismatch(best) ? issues : best,
    );
    return closest.flatMap((inner) => formatIssue(inner, field));
  }
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => `${z.core.toDotPath([...field, key])}: is not a known field`);
  return [field.length === 0 ? issue.message : `${z.core.toDotPath(field)}: ${issue.message}`];
}

export function parseDocument<Schema extends z.ZodType>(
  schema: Schema,
  bytes: Uint8Array,
  file: string,
  maxBytes = MAX_DOCUMENT_BYTES,
): z.output<Schema> {
  if (bytes.length > maxBytes) {
    throw new InputError(`is ${bytes.length} bytes long; the limit is ${maxBytes}`, file);
  }
  return withFileContext(file, () => validateSchema(schema, parseJson(new TextDecoder().decode(bytes))));
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = getErrorMessage(error).replace(/\p{Cc}+/gu, ' ');
    throw new InputError(
      `not valid JSON in UTF-8: ${cause}${/escape/i.test(cause) ? `; ${BACKSLASH_ADVICE}` : ''}`,
    );
  }
}

/** Indented, with each list of numbers on one line, so that it is easy to edit. */
export function formatDocument(value: object): string {
  return `${JSON.stringify(value, undefined, 2).replace(/\[\n[-\d.e+,\s]+\]/g, (list) => list.replace(/\s/g, '').replaceAll(',', ', '))}\n`;
}
