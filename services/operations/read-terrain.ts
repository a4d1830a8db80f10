import * as z from 'zod';
import { readTerrain } from '../../loaders/io/node/terrain-paths.ts';
import { listTerrainPaths } from '../documents/terrain-inputs.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Reads a `.farfield` file, or returns the default settings for a world's directory. */
export default defineOperation({
  input: (paths) => z.strictObject({ path: paths.read }),
  async run({ path }, { markOpened }) {
    const terrain = await readTerrain(path);
    markOpened(listTerrainPaths(terrain));
    return terrain;
  },
});
