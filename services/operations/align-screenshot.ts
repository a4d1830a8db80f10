import * as z from 'zod';
import { decodeScoreMask, requireImageSize } from '../../core/compare/masks.ts';
import { metresSchema } from '../../core/documents/document.ts';
import { perspectiveSchema, shotSchema } from '../../core/documents/shot-file.ts';
import { decodeImageBytes } from '../../loaders/io/node/image-file.ts';
import { alignScreenshot } from '../compare/align-screenshot.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Solves a screenshot's camera from a rough camera, or from its rough X and Z. The images are files in base64. */
export default defineOperation({
  input: (paths) =>
    z.strictObject({
      terrain: paths.terrain,
      screenshot: z.base64(),
      mask: z.base64().optional(),
      start: z.union([perspectiveSchema, z.tuple([metresSchema, metresSchema]).readonly()]),
      lockedFovDegrees: shotSchema.shape.lockedFovDegrees,
    }),
  async run({ terrain, start, lockedFovDegrees, ...images }, { signal, log, trackProgress }) {
    const screenshot = await decodeImageBytes(Buffer.from(images.screenshot, 'base64'), 'the screenshot');
    const maskImage = images.mask
      ? await decodeImageBytes(Buffer.from(images.mask, 'base64'), 'the mask')
      : undefined;
    if (maskImage) requireImageSize(maskImage, [screenshot.width, screenshot.height], 'the screenshot');
    const mask = maskImage && decodeScoreMask(maskImage);
    return alignScreenshot(
      terrain,
      { screenshot, mask, start, lockedFovDegrees, onProgress: trackProgress('Aligning') },
      log,
      signal,
    );
  },
});
