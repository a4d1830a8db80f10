import * as z from 'zod';
import { InputError } from '../../core/io/errors.ts';
import { isZipPath } from '../../core/mod/open-mod-archive.ts';
import { packMod } from '../../core/mod/pack-mod.ts';
import { summariseMod } from '../../core/mod/summary.ts';
import { findOnDisk } from '../../loaders/io/node/disk-directory.ts';
import { writeOutput } from '../../loaders/io/node/output-file.ts';
import { requireMod } from '../mod/open-mod.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Our choice: an edit is mostly the game's art above this fraction. */
const MAX_GAME_ART_FRACTION = 0.5;

/** Writes a mod's current edits to a zip. `gameArtEdits` are the ids of those that should not be shared. */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.read, out: paths.write }),
  async run({ mod: path, out }, { log }) {
    if (!isZipPath(out)) throw new InputError('a packed mod must be a .zip file', out);
    const mod = await requireMod(path);
    if ((await findOnDisk(out)) && (await requireMod(out).catch(() => undefined))?.id !== mod.id)
      throw new InputError(
        'existing file is not a pack of this mod; choose another output name, or delete it first',
        out,
      );
    const bytes = await packMod(mod);
    await writeOutput(out, bytes);
    const gameArtEdits = mod.edits.filter(
      ({ kind, gameArtFraction = 1 }) => kind === 'image' && gameArtFraction > MAX_GAME_ART_FRACTION,
    );
    for (const { id, name, gameArtFraction } of gameArtEdits)
      log.notice(
        out,
        gameArtFraction === undefined
          ? `edit ${id}, "${name}", was flattened by an earlier release and may hold the game's own art; repaint its image to measure it`
          : `edit ${id}, "${name}", is ${Math.round(100 * gameArtFraction)}% the game's own art; to share it, paint it again on a transparent layer`,
      );
    const { info, edits } = summariseMod(mod);
    return {
      out,
      bytes: bytes.length,
      info,
      edits,
      gameArtEdits: gameArtEdits.map(({ id }) => id),
      problems: log.all,
    };
  },
});
