import * as z from 'zod';
import { MOD_FILE } from '../../core/documents/mod-file.ts';
import { findReplacementFiles } from '../../core/games/find-game.ts';
import { InputError } from '../../core/io/errors.ts';
import { openMod } from '../../core/mod/mod.ts';
import { summariseMod } from '../../core/mod/summary.ts';
import { locations } from '../../loaders/io/node/locations.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Classifies a path that is to be shown as replacements. A plain directory of swatches has no `summary`. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.read }),
  async run({ mod: path }, { log }) {
    const directory = await locations.openDirectory(path, 'replacements');
    const mod = await openMod(directory);
    if (!mod && (await findReplacementFiles(directory, log)).length === 0)
      throw new InputError(`directory is not a mod: it has no ${MOD_FILE} and no swatch`, path);
    return {
      summary: mod && summariseMod(mod),
      isWritable: mod !== undefined && directory.diskPath !== undefined,
    };
  },
});
