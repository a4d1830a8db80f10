import type { Raster } from '../../core/codecs/raster.ts';
import { type ComparedImages, type Comparison, compareShot } from '../../core/compare/compare-shot.ts';
import { requireImageSize } from '../../core/compare/masks.ts';
import { InputError, withFileContext } from '../../core/io/errors.ts';
import { decodeImageBytes, readImageFile, readMask } from '../../loaders/io/node/image-file.ts';
import type { LocatedShot, ShotMetadata } from '../protocol/pages.ts';
import type { ShotSequence } from '../render/render-shot.ts';

/** Validates the screenshot and the mask before it starts a browser. */
export async function scoreShot(
  sequence: ShotSequence,
  path: string,
  shot: LocatedShot,
  suggestsMask: boolean,
): Promise<ShotMetadata & { comparison: Comparison; images: ComparedImages }> {
  if (!shot.screenshot)
    throw new InputError('screenshot: is missing, so there is nothing to compare with', path);
  const screenshot = await readImageFile(shot.screenshot);
  withFileContext(shot.screenshot, () => requireImageSize(screenshot, shot.size, "the shot's size"));
  const mask = shot.mask ? await readMask(shot.mask, shot.size, 'the screenshot') : undefined;
  const page = await sequence.show(path, shot);
  const decode = async (png: Promise<string>): Promise<Raster> =>
    decodeImageBytes(Buffer.from(await png, 'base64'), path, true);
  const metadata = await page.describe();
  const compared = await compareShot({
    shot,
    nearField: metadata.nearField,
    screenshot,
    mask,
    suggestsMask,
    draw: (view, lighting) => decode(page.draw(view, lighting)),
    drawGround: (view, size) => decode(page.drawGround(view, size)),
    readHeights: page.readHeights,
  });
  return { ...compared, ...metadata };
}
