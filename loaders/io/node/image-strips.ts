/** Reads an image from top to bottom in bounded memory, with the same result as `readImageFile`. */
import { stat } from 'node:fs/promises';
import sharp, { type Metadata } from 'sharp';
import type { Raster } from '../../../core/codecs/raster.ts';
import { toRgba8 } from '../../../core/codecs/sample-image.ts';
import { convertToSrgb } from '../../../core/image/colour-encoding.ts';
import { readPngEncoding } from '../../../core/image/png-colour.ts';
import { getErrorMessage, InputError, type ProblemLog, withFileContext } from '../../../core/io/errors.ts';
import { findOnDisk, openDiskFile } from './disk-directory.ts';
import { readImageFile } from './image-file.ts';
import { isSrgbProfile, MAX_IMAGE_SIZE } from './sharp-decoder.ts';

export interface ImageStrips {
  readonly width: number;
  readonly height: number;
  /** RGBA8 in sRGB, writable, and valid until the next is requested. Only the last strip has fewer than `stripRows` rows. */
  readonly strips: AsyncIterable<Raster>;
}

/** Our choice. sharp decodes from the top of the file for each band, so a smaller band costs time. */
const DEFAULT_BAND_BYTES = 48 * 2 ** 20;
/** The prefix of a PNG file that is searched for colour chunks. */
const MAX_HEADER_BYTES = 16 * 2 ** 20;
const SHARP_OPTIONS = { limitInputPixels: MAX_IMAGE_SIZE ** 2 };

/**
 * An image that cannot be decoded sequentially is decoded whole, which is logged if it exceeds `bandBytes`.
 *
 * @param bandBytes The size of the decoded rows that are held at once.
 */
export async function openImageStrips(
  path: string,
  stripRows: number,
  log: ProblemLog,
  bandBytes = DEFAULT_BAND_BYTES,
): Promise<ImageStrips> {
  const diskPath = (await findOnDisk(path)) ?? path;
  // `readImageFile` decodes the formats that sharp lacks, and reports invalid files.
  const metadata = await sharp(diskPath, SHARP_OPTIONS)
    .metadata()
    .catch(() => undefined);
  if (metadata && isSequential(metadata)) {
    const { width, height, depth } = metadata;
    const stripBytes = stripRows * width * (depth === 'ushort' ? 8 : 4);
    const bandRows = stripRows * Math.max(Math.floor(bandBytes / stripBytes), 1);
    if (bandRows < height)
      return { width, height, strips: splitIntoStrips(readBands(diskPath, metadata, bandRows), stripRows) };
  }
  const image = await readImageFile(path);
  if (image.data.length > bandBytes)
    log.guess(
      path,
      `the image was decoded whole, in ${Math.ceil(image.data.length / 1e6)} MB; only PNG, JPEG and TIFF files without interlacing or an EXIF orientation are read in strips`,
    );
  return { width: image.width, height: image.height, strips: splitIntoStrips([image], stripRows) };
}

function isSequential({ format, depth, isProgressive, orientation = 1 }: Metadata): boolean {
  return (
    ['png', 'jpeg', 'tiff'].includes(format) &&
    ['uchar', 'ushort'].includes(depth) &&
    !isProgressive &&
    orientation === 1
  );
}

async function* readBands(
  path: string,
  { width, height, depth, icc }: Metadata,
  bandRows: number,
): AsyncGenerator<Raster> {
  const { mtimeMs } = await stat(path);
  const encoding = await readFileEncoding(path);
  const appliesProfile = encoding === 'profile' && icc !== undefined && !(await isSrgbProfile(icc));
  const is16Bit = !appliesProfile && depth === 'ushort';
  // libvips would otherwise retain each band's decoder, and its open file.
  sharp.cache(false);
  for (let top = 0; top < height; top += bandRows) {
    const size = { width, height: Math.min(bandRows, height - top) };
    const pipeline = sharp(path, { ...SHARP_OPTIONS, ignoreIcc: !appliesProfile }).extract({
      left: 0,
      top,
      ...size,
    });
    if (appliesProfile) pipeline.withIccProfile('srgb', { attach: false });
    const { buffer, byteOffset } = await pipeline
      .toColourspace(is16Bit ? 'rgb16' : 'srgb')
      .ensureAlpha()
      .raw({ depth: is16Bit ? 'ushort' : 'uchar' })
      .toBuffer()
      .catch((error) => {
        throw new InputError(
          `cannot decode rows ${top} to ${top + size.height - 1} (${getErrorMessage(error)})`,
          path,
        );
      });
    if ((await stat(path)).mtimeMs !== mtimeMs)
      throw new InputError('the image was modified while it was being read; run the command again', path);
    const band = {
      ...size,
      data: new (is16Bit ? Uint16Array : Uint8Array)(buffer, byteOffset, 4 * width * size.height),
    };
    yield typeof encoding === 'object' ? convertToSrgb(band, encoding) : toRgba8(band);
    // Detaching frees the band now. The garbage collector would let several accumulate.
    (buffer as ArrayBuffer).transfer(0);
  }
}

async function readFileEncoding(path: string): Promise<ReturnType<typeof readPngEncoding>> {
  const file = await openDiskFile(path);
  const header = await file.read(0, Math.min(file.size, MAX_HEADER_BYTES));
  return withFileContext(path, () => readPngEncoding(header));
}

/** Each strip is a view of its band. */
async function* splitIntoStrips(
  bands: Iterable<Raster> | AsyncIterable<Raster>,
  stripRows: number,
): AsyncGenerator<Raster> {
  for await (const { format, width, height, data } of bands) {
    for (let top = 0; top < height; top += stripRows) {
      const bottom = Math.min(top + stripRows, height);
      yield { format, width, height: bottom - top, data: data.subarray(4 * width * top, 4 * width * bottom) };
    }
  }
}
