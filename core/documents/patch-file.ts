/** One step of a mod's history: a state of the mod, relative to the state that it is applied to. */
import * as z from 'zod';
import { parseDocument, version1Schema } from './document.ts';
import { editEntrySchema, modInfoSchema } from './mod-file.ts';

const patchSchema = z.strictObject({
  version: version1Schema,
  info: modInfoSchema,
  /** The whole stack. An unchanged edit is given by its id. */
  edits: z.array(
    z.union([
      z.string(),
      /** `images` follow the first `sharedImageCount` images of the edit with the same id. */
      editEntrySchema.extend({ sharedImageCount: z.int().min(0) }),
    ]),
  ),
});

export type Patch = z.output<typeof patchSchema>;

export function parsePatchFile(bytes: Uint8Array, file: string): Patch {
  return parseDocument(patchSchema, bytes, file);
}
