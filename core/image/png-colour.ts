/** The colour space that a PNG's chunks declare. */
import { hasPngSignature } from 'fast-png';
import { createDataView } from '../io/byte-reader.ts';
import { InputError } from '../io/errors.ts';
import { type Chromaticities, type ColourEncoding, SRGB_CHROMATICITIES } from './colour-encoding.ts';
import { srgbToLinear } from './srgb.ts';

export const HDR_ERROR = 'HDR images are not supported; tone-map it, and save it as 8-bit or 16-bit sRGB';

/** The codes of ITU-T H.273. */
const D65 = SRGB_CHROMATICITIES.slice(0, 2);
const P3_PRIMARIES = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06];
const CHROMATICITIES_BY_CODE: Record<number, Chromaticities | undefined> = {
  1: SRGB_CHROMATICITIES,
  5: [...D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06],
  6: [...D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07],
  9: [...D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046],
  11: [0.314, 0.351, ...P3_PRIMARIES],
  12: [...D65, ...P3_PRIMARIES],
};
/** Codes 1, 6, 14 and 15 are video, which BT.1886 displays with a gamma of 2.4. */
const GAMMA_BY_CODE: Record<number, number | undefined> = {
  1: 2.4,
  4: 2.2,
  5: 2.8,
  6: 2.4,
  8: 1,
  14: 2.4,
  15: 2.4,
};
const SRGB_TRANSFER_CODE = 13;
/** PQ and HLG. */
const HDR_TRANSFER_CODES = [16, 18];
const FIXED_POINT_SCALE = 100_000;

/**
 * Applies the PNG specification's precedence: `cICP`, `iCCP`, `sRGB`, then `gAMA` with `cHRM`.
 *
 * @returns `'profile'` if an embedded ICC profile decides, as it does in any other format.
 */
export function readPngEncoding(bytes: Uint8Array): ColourEncoding | 'srgb' | 'profile' {
  if (!hasPngSignature(bytes)) return 'profile';
  const chunks = readHeaderChunks(bytes);
  const readChunk = (type: string, byteLength: number): Uint8Array | undefined => {
    const chunk = chunks.get(type);
    if (chunk && chunk.length !== byteLength)
      throw new InputError(`${type} chunk has ${chunk.length} bytes; expected ${byteLength}`);
    return chunk;
  };
  const readFixedPoint = (type: string, count: number): number[] | undefined => {
    const chunk = readChunk(type, 4 * count);
    return (
      chunk &&
      Array.from(
        { length: count },
        (_, index) => createDataView(chunk).getUint32(4 * index) / FIXED_POINT_SCALE,
      )
    );
  };
  const codes = readChunk('cICP', 4);
  if (codes) return parseCicp(codes);
  if (chunks.has('iCCP')) return 'profile';
  if (chunks.has('sRGB')) return 'srgb';

  // Editors write a gamma of 1 / 2.2 and rounded chromaticities to mean sRGB. A gamma of 0 is meaningless.
  const [gamma] = readFixedPoint('gAMA', 1) ?? [0];
  const chromaticities = readFixedPoint('cHRM', 8) ?? SRGB_CHROMATICITIES;
  const hasSrgbGamma = gamma === 0 || Math.abs(gamma - 1 / 2.2) < 0.001;
  if (
    hasSrgbGamma &&
    chromaticities.every((value, index) => Math.abs(value - SRGB_CHROMATICITIES[index]) < 0.001)
  )
    return 'srgb';
  if (!isWhiteInsideGamut(chromaticities))
    throw new InputError(
      `cHRM chunk is invalid: white is outside the primaries in ${chromaticities.join(', ')}`,
    );
  return { chromaticities, toLinear: gamma === 0 ? srgbToLinear : (encoded) => encoded ** (1 / gamma) };
}

function isWhiteInsideGamut([whiteX, whiteY, ...primaries]: Chromaticities): boolean {
  const signs = [0, 2, 4].map((index) => {
    const [x, y, nextX, nextY] = [...primaries, ...primaries].slice(index);
    return Math.sign((x - whiteX) * (nextY - whiteY) - (y - whiteY) * (nextX - whiteX));
  });
  return whiteY > 0 && Math.abs(signs[0] + signs[1] + signs[2]) === 3;
}

function parseCicp([primariesCode, transferCode, matrixCode, fullRangeFlag]: Uint8Array):
  | ColourEncoding
  | 'srgb' {
  if (HDR_TRANSFER_CODES.includes(transferCode)) throw new InputError(HDR_ERROR);
  const chromaticities = CHROMATICITIES_BY_CODE[primariesCode];
  const gamma = GAMMA_BY_CODE[transferCode];
  if (!chromaticities || (!gamma && transferCode !== SRGB_TRANSFER_CODE) || matrixCode !== 0)
    throw new InputError(
      `cICP colour space ${primariesCode}/${transferCode}/${matrixCode} is not supported; save the image as sRGB`,
    );
  if (!gamma && fullRangeFlag && chromaticities === SRGB_CHROMATICITIES) return 'srgb';
  return {
    chromaticities,
    toLinear(sample) {
      const encoded = fullRangeFlag ? sample : Math.max((255 * sample - 16) / 219, 0);
      return gamma ? encoded ** gamma : srgbToLinear(encoded);
    },
  };
}

/** Returns the data of each chunk before the first `IDAT`, by type. */
function readHeaderChunks(bytes: Uint8Array): Map<string, Uint8Array> {
  const chunks = new Map<string, Uint8Array>();
  const view = createDataView(bytes);
  for (let offset = 8; offset + 8 <= bytes.length; ) {
    const type = String.fromCharCode(...bytes.subarray(offset + 4, offset + 8));
    if (type === 'IDAT') break;
    const end = offset + 8 + view.getUint32(offset);
    chunks.set(type, bytes.subarray(offset + 8, end));
    offset = end + 4;
  }
  return chunks;
}
