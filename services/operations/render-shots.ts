import { extname, join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../core/io/errors.ts';
import { SEASONS } from '../../core/world/world.ts';
import { requireNotInputPath, requireOutsideGames, writeOutput } from '../../loaders/io/node/output-file.ts';
import { readLocatedShot } from '../documents/shot-inputs.ts';
import { listShots } from '../documents/shot-paths.ts';
import { createOverridesSchema } from '../documents/terrain-inputs.ts';
import { defineOperation } from '../protocol/operation.ts';
import { withBrowser } from '../render/browser.ts';
import { ShotSequence } from '../render/render-shot.ts';

/** Renders shots in one headless browser. `out` is a `.png` file for a single image, and otherwise a directory. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      shots: z.array(paths.read).min(1).readonly(),
      out: paths.write,
      overrides: createOverridesSchema(paths.read),
      allSeasons: z.boolean().optional(),
      beforeAfter: z.boolean().optional(),
    }),
  async run({ shots, out, overrides, allSeasons, beforeAfter }, { signal, log, trackProgress }) {
    const namedShots = await listShots(shots);
    const isFile = /\.png$/i.test(out);
    const imageCount = namedShots.length * (allSeasons ? SEASONS.length : 1);
    if (isFile && imageCount > 1) throw new InputError(`${imageCount} images need a directory as --out`, out);
    if (!isFile && imageCount === 1 && extname(out) !== '')
      throw new InputError('the output image must be a .png file', out);
    await requireOutsideGames(out);

    // Shots of one season are adjacent, so that they can share its terrain.
    const plans = (allSeasons ? SEASONS : [undefined]).flatMap((season) =>
      namedShots.map((named) => ({ ...named, season })),
    );
    const images = await Array.fromAsync(plans, async ({ path, name, season }) => {
      const shot = await readLocatedShot(path, { ...overrides, ...(season && { season }) });
      if (beforeAfter && !shot.terrain.replacements)
        throw new InputError(
          '--before-after needs a mod: pass --with, or set the terrain\'s "replacements"',
          path,
        );
      const fileName = [name, season, beforeAfter && 'before-after', 'png'].filter(Boolean).join('.');
      return { path, shot, file: isFile ? out : join(out, fileName) };
    });
    const inputImages = images.flatMap(({ shot }) => [shot.screenshot, shot.mask]);
    for (const { file } of images) await requireNotInputPath(file, inputImages);

    const onProgress = imageCount > 1 ? trackProgress('Rendering shots') : undefined;
    return withBrowser(signal, async (getBrowser) => {
      await using sequence = new ShotSequence(getBrowser);
      onProgress?.(0, imageCount);
      return await Array.fromAsync(images, async ({ path, shot, file }, index) => {
        const { size, view, lighting, terrain } = shot;
        const page = await sequence.show(path, shot);
        const { legend, residentTiles, problems } = await page.describe();
        await writeOutput(
          file,
          Buffer.from(await (beforeAfter ? page.drawBeforeAfter() : page.draw(view, lighting)), 'base64'),
        );
        for (const problem of problems) log.add(problem);
        onProgress?.(index + 1, imageCount);
        return { out: file, shot: path, season: terrain.season, size, view, legend, residentTiles, problems };
      });
    });
  },
});
