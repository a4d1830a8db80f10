import type { Raster } from '../codecs/raster.ts';
import { resizeSwatch } from './filtering.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from './srgb.ts';

/** Filters with premultiplied alpha, so that transparent texels leave no fringe. */
export function resizeWithAlpha(image: Raster, width: number, height: number, opacity = 1): Raster {
  const { data } = image;
  const premultiplied = data.map((value, offset) =>
    (offset & 3) === 3 ? value : encodeSrgbByte((LINEAR_BY_SRGB_BYTE[value] * data[offset | 3]) / 255),
  );
  const resized = resizeSwatch({ ...image, data: premultiplied, isSrgb: true }, width, height, {
    isSrgb: true,
  });
  const getAlpha = (offset: number): number => resized.data[offset | 3] / 255 || 1;
  return {
    ...resized,
    data: resized.data.map((value, offset) =>
      (offset & 3) === 3
        ? value * opacity + 0.5
        : encodeSrgbByte(LINEAR_BY_SRGB_BYTE[value] / getAlpha(offset)),
    ),
  };
}
