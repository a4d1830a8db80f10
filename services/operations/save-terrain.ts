import * as z from 'zod';
import { formatDocument } from '../../core/documents/document.ts';
import { isTerrainPath, terrainSchema } from '../../core/documents/terrain-document.ts';
import { InputError } from '../../core/io/errors.ts';
import { writeOutput } from '../../loaders/io/node/output-file.ts';
import { withRelativePaths } from '../../loaders/io/node/terrain-paths.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Writes a `.farfield` file. The paths in `terrain` are stored, not read. */
export default defineOperation({
  input: (paths) => z.strictObject({ path: paths.write, terrain: terrainSchema }),
  async run({ path, terrain }) {
    if (!isTerrainPath(path)) throw new InputError('a terrain must be saved as a .farfield file', path);
    await writeOutput(path, formatDocument(withRelativePaths(terrain, path)));
  },
});
