import * as z from 'zod';
import { readShotFiles } from '../documents/shot-files.ts';
import { listTerrainPaths } from '../documents/terrain-inputs.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Reads a shot with its terrain, screenshot and mask. */
export default defineOperation({
  input: (paths) => z.strictObject({ path: paths.read }),
  async run({ path }, { markOpened }) {
    const files = await readShotFiles(path);
    markOpened(listTerrainPaths(files.terrain));
    if (files.terrainPath) markOpened([files.terrainPath]);
    return files;
  },
});
