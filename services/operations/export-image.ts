import * as z from 'zod';
import { EXPORTABLES } from '../../core/documents/paintable-maps.ts';
import { getBaselinePath } from '../export/baseline-file.ts';
import { getSidecarPath, writeExportImage } from '../export/export-image.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Writes one map of the terrain's cells as an image to paint on, with its sidecar. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({ terrain: paths.terrain, out: paths.write, map: z.enum(EXPORTABLES).default('albedo') }),
  async run({ terrain, out, map }, { log, signal, trackProgress }) {
    const { size, bounds, range, baseline } = await writeExportImage(out, terrain, map, log, {
      signal,
      onProgress: trackProgress('Baking tiles'),
    });
    return {
      sidecar: getSidecarPath(out),
      baseline: baseline && getBaselinePath(out, baseline.fileName),
      size,
      bounds,
      range,
      problems: log.all,
    };
  },
});
