import * as z from 'zod';
import { InputError } from '../../core/io/errors.ts';
import { writeOutput } from '../../loaders/io/node/output-file.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Writes the self-contained page that `createShotReport` returned. */
export default defineOperation({
  input: (paths) => z.strictObject({ path: paths.write, html: z.string() }),
  async run({ path, html }) {
    if (!/\.html$/i.test(path)) throw new InputError('a report must be saved as a .html file', path);
    await writeOutput(path, html);
  },
});
