/** Decodes an image file of any supported format to sRGB, and says how exact the result is. */
import sharp from 'sharp';
import { parseDds } from '../../../core/codecs/dds.ts';
import { decodeRaster } from '../../../core/codecs/raster.ts';
import { type SampleImage, toRgba8 } from '../../../core/codecs/sample-image.ts';
import { convertToSrgb } from '../../../core/image/colour-encoding.ts';
import { HDR_ERROR, readPngEncoding } from '../../../core/image/png-colour.ts';
import { createDataView } from '../../../core/io/byte-reader.ts';
import { getErrorMessage, InputError } from '../../../core/io/errors.ts';
import type { PaintedImage } from '../../../core/repaint/find-paint.ts';
import { applyProfile, decodeWithSharp, isSrgbProfile, MAX_IMAGE_SIZE } from './sharp-decoder.ts';

export interface DecodeOptions {
  /** Skips the conversion to sRGB. */
  readonly isData?: boolean;
  /** If given, a layered document whose ground layer passes this test is decoded as its paint alone. */
  readonly isUnmodifiedGround?: (ground: PaintedImage) => Promise<boolean>;
}

type ColourConverter = (image: SampleImage) => Promise<SampleImage> | SampleImage;

const SUPPORTED_FORMATS = 'PNG, TGA, PSD, TIFF, WebP, JPEG and DDS';

export async function decodeImage(
  bytes: Uint8Array,
  path: string,
  options: DecodeOptions,
): Promise<PaintedImage> {
  try {
    if (hasText(bytes, 0, 'DDS ')) {
      const stored = parseDds(bytes);
      // Data may stay in its blocks, which are exact where they were not encoded again.
      return { raster: decodeRaster(stored), isLossy: !options.isData && stored.format !== 'rgba8' };
    }
    if (hasText(bytes, 0, '8BPS')) return await decodePsd(bytes, options);
    // TGA has no signature.
    if (/\.tga$/i.test(path)) return { raster: toRgba8((await import('./tga-file.ts')).decodeTga(bytes)) };
    return await decodeCommonFormat(bytes, options);
  } catch (error) {
    if (error instanceof InputError) throw new InputError(error.reason, error.file ?? path);
    throw new InputError(
      `cannot decode the file as an image (${getErrorMessage(error)}); the supported formats are ${SUPPORTED_FORMATS}, up to ${MAX_IMAGE_SIZE} pixels per axis`,
      path,
    );
  }
}

function hasText(bytes: Uint8Array, offset: number, text: string): boolean {
  return String.fromCharCode(...bytes.subarray(offset, offset + text.length)) === text;
}

async function decodeCommonFormat(bytes: Uint8Array, { isData }: DecodeOptions): Promise<PaintedImage> {
  const { format, depth, icc } = await sharp(bytes, { limitInputPixels: MAX_IMAGE_SIZE ** 2 }).metadata();
  if (depth === 'float' || depth === 'double' || (format === 'heif' && depth !== 'uchar'))
    throw new InputError(HDR_ERROR);
  const isLossy = format === 'webp' ? isLossyWebp(bytes) : format !== 'png' && format !== 'tiff';
  const encoding = isData ? 'srgb' : readPngEncoding(bytes);
  if (typeof encoding === 'object') {
    const image = await decodeWithSharp(bytes, false);
    return { ...(await convertImage(image, (samples) => convertToSrgb(samples, encoding))), isLossy };
  }
  const profile = encoding === 'profile' ? await getConversionProfile(icc) : undefined;
  const raster = toRgba8(await decodeWithSharp(bytes, profile !== undefined));
  const tolerances =
    profile && (await measureTolerances(depth === 'uchar', (ramp) => applyProfile(ramp, profile)));
  return { raster, isLossy, tolerances };
}

/** Returns whether the RIFF container has a `VP8 ` chunk. A lossless image has `VP8L`. */
function isLossyWebp(bytes: Uint8Array): boolean {
  const view = createDataView(bytes);
  for (
    let offset = 12;
    offset + 8 <= bytes.length;
    offset += 8 + 2 * Math.ceil(view.getUint32(offset + 4, true) / 2)
  )
    if (hasText(bytes, offset, 'VP8 ')) return true;
  return false;
}

async function decodePsd(
  bytes: Uint8Array,
  { isData, isUnmodifiedGround }: DecodeOptions,
): Promise<PaintedImage> {
  const { getPsdProfile, parsePsd, readPsdComposite, readPsdPaint } = await import('./psd-file.ts');
  const psd = parsePsd(bytes);
  const profile = isData ? undefined : await getConversionProfile(getPsdProfile(psd));
  const convert = async (image: SampleImage): Promise<PaintedImage> =>
    profile ? convertImage(image, (samples) => applyProfile(samples, profile)) : { raster: toRgba8(image) };
  return convert(
    isUnmodifiedGround
      ? await readPsdPaint(psd, async (ground) => isUnmodifiedGround(await convert(ground)))
      : readPsdComposite(psd),
  );
}

/** Returns `profile`, unless it is sRGB: converting from that would only add rounding errors. */
async function getConversionProfile(profile: Uint8Array | undefined): Promise<Uint8Array | undefined> {
  return profile && !(await isSrgbProfile(profile)) ? profile : undefined;
}

async function convertImage(image: SampleImage, convert: ColourConverter): Promise<PaintedImage> {
  return {
    raster: toRgba8(await convert(image)),
    tolerances: await measureTolerances(image.data instanceof Uint8Array, convert),
  };
}

/** Returns the rounding error of a round trip from sRGB, by sRGB value. It is largest in the shadows of 8-bit linear data. */
async function measureTolerances(is8Bit: boolean, convert: ColourConverter): Promise<Uint8Array> {
  const tolerances = new Uint8Array(256).fill(1);
  if (!is8Bit) return tolerances;
  const greyRamp = Uint8Array.from({ length: 4 * 256 }, (_, offset) =>
    offset % 4 === 3 ? 255 : offset >> 2,
  );
  const { data } = await convert({ width: 256, height: 1, data: greyRamp });
  for (let offset = 4; offset < data.length; offset += 4) {
    const [lower, upper] = [data[offset - 4], data[offset]];
    for (let value = lower; value <= upper; value++)
      tolerances[value] = Math.max(tolerances[value], 1 + ((upper - lower) >> 1));
  }
  return tolerances;
}
