import * as z from 'zod';
import { encodePng } from '../../core/codecs/png.ts';
import { createLayer } from '../../core/mod/mod.ts';
import { ThumbnailRenderer } from '../../core/mod/thumbnail.ts';
import { requireMod } from '../mod/open-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Its cache lasts as long as the worker. */
const renderer = new ThumbnailRenderer();

/** Returns a PNG data URL for each edit of a mod, by id. An edit whose tiles cannot be read has none. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.read }),
  async run({ mod: path }, { signal }) {
    const mod = await requireMod(path);
    const urlsById: Record<string, string> = {};
    for (const edit of mod.edits) {
      signal.throwIfAborted();
      // The build reports a damaged tile.
      const thumbnail = await renderer.render(createLayer(mod, edit)).catch(() => undefined);
      if (thumbnail) urlsById[edit.id] = `data:image/png;base64,${encodePng(thumbnail, 'rgba').toBase64()}`;
    }
    return urlsById;
  },
});
