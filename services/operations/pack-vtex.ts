import { placementSchema } from '../../core/documents/store-file.ts';
import { defineOperation } from '../protocol/operation.ts';
import { packVtex } from '../vtex/pack-vtex.ts';

/** Creates a near-field vtex from an image. */
export default defineOperation({
  input: (paths) =>
    placementSchema.pick({ origin: true, texelMetres: true }).extend({ image: paths.read, out: paths.write }),
  async run(request, { signal, log, trackProgress }) {
    const store = await packVtex(request, log, { signal, onProgress: trackProgress('Packing tiles') });
    return { ...store, problems: log.all };
  },
});
