import * as z from 'zod';
import { writeGlbFile } from '../export/export-glb.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Writes the terrain's cells as a `.glb` file. */
export default defineOperation({
  input: (paths) => z.strictObject({ terrain: paths.terrain, out: paths.write }),
  async run({ terrain, out }, { signal, log, trackProgress }) {
    let cellCount = 0;
    const onProgress = (doneCount: number, totalCount: number): void => {
      trackProgress('Baking cells')(doneCount, totalCount);
      cellCount = totalCount;
    };
    await writeGlbFile(out, terrain, log, { signal, onProgress });
    return { cells: cellCount, problems: log.all };
  },
});
