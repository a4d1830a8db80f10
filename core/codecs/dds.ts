import { ByteReader } from '../io/byte-reader.ts';
import { pack, text, u32, zeros } from '../io/byte-writer.ts';
import { InputError } from '../io/errors.ts';
import { getRasterByteLength, type Raster, type TexelFormat } from './raster.ts';

const DXGI_FORMATS: Record<TexelFormat, number> = {
  bc1: 71,
  bc2: 74,
  bc3: 77,
  bc4: 80,
  bc4s: 81,
  bc5: 83,
  bc5s: 84,
  bc7: 98,
  rgba8: 28,
  r8: 61,
};
/** Caps, height, width and pixel format. */
const REQUIRED_FIELDS = 0x1007;
const HAS_FOUR_CC = 4;
const IS_TEXTURE = 0x1000;
const TEXTURE_2D = 3;

/** Writes one image with no mips. Linear BC3 gets the legacy header, which more programs read but which has no sRGB tag. */
export function writeDds({ format, width, height, data }: Raster, isSrgb = false): Uint8Array {
  const isLegacyHeader = format === 'bc3' && !isSrgb;
  const dxgiCode = DXGI_FORMATS[format] + Number(isSrgb && FORMATS_WITH_SRGB_VARIANT.includes(format));
  return pack(
    [text('DDS '), u32(124, REQUIRED_FIELDS, height, width, 0, 0, 1), zeros(44)],
    [u32(32, HAS_FOUR_CC), text(isLegacyHeader ? 'DXT5' : 'DX10'), zeros(20), u32(IS_TEXTURE), zeros(16)],
    isLegacyHeader ? [] : u32(dxgiCode, TEXTURE_2D, 0, 1, 0),
    data,
  );
}

const FORMAT_BY_FOUR_CC: Record<string, TexelFormat | undefined> = {
  DXT1: 'bc1',
  DXT3: 'bc2',
  DXT5: 'bc3',
  ATI1: 'bc4',
  BC4U: 'bc4',
  ATI2: 'bc5',
  BC5U: 'bc5',
};
/** The DXGI code of each sRGB variant is one greater. */
const FORMATS_WITH_SRGB_VARIANT: readonly TexelFormat[] = ['bc1', 'bc2', 'bc3', 'bc7', 'rgba8'];
const BGRA_FORMATS = [87, 91];
const BGRA_RED_MASK = 0xff0000;
/** Our limit, as for a swatch. */
const MAX_SIZE = 8192;

/** Returns the largest mip, without decompressing it. */
export function parseDds(bytes: Uint8Array): Raster {
  const reader = new ByteReader(bytes);
  if (reader.text(4) !== 'DDS ') throw new InputError('not a DDS file: the signature is not "DDS "');
  const [height, width] = [reader.seek(12).u32(), reader.u32()];
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_SIZE)
    throw new InputError(`image size is ${width} x ${height}; width and height must be 1 to ${MAX_SIZE}`);
  const hasFourCc = (reader.seek(80).u32() & HAS_FOUR_CC) !== 0;
  const fourCc = reader.text(4);
  const [bitsPerTexel, redMask, , , alphaMask] = reader.repeat(5, () => reader.u32());
  const dxgiCode = hasFourCc && fourCc === 'DX10' ? reader.seek(128).u32() : undefined;
  const isUncompressed =
    !hasFourCc &&
    bitsPerTexel === 32 &&
    alphaMask === 0xff000000 &&
    (redMask === 0xff || redMask === BGRA_RED_MASK);
  const isBgra =
    dxgiCode === undefined ? isUncompressed && redMask === BGRA_RED_MASK : BGRA_FORMATS.includes(dxgiCode);
  const dxgiFormat = (Object.keys(DXGI_FORMATS) as TexelFormat[]).find(
    (name) =>
      dxgiCode === DXGI_FORMATS[name] ||
      (FORMATS_WITH_SRGB_VARIANT.includes(name) && dxgiCode === DXGI_FORMATS[name] + 1),
  );
  const format =
    isUncompressed || isBgra ? 'rgba8' : (dxgiFormat ?? (hasFourCc ? FORMAT_BY_FOUR_CC[fourCc] : undefined));
  if (!format)
    throw new InputError('DDS pixel format is not supported; save the image as BC7, or as 32-bit RGBA');
  const data = reader
    .seek(dxgiCode === undefined ? 128 : 148)
    .bytes(getRasterByteLength(format, width, height));
  return {
    format,
    width,
    height,
    data: isBgra ? data.map((_, index) => data[index & 1 ? index : index ^ 2]) : data,
  };
}
