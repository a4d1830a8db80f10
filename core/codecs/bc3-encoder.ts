/** A small BC3 encoder for the few mips and fallback tiles that a page creates, which do not justify a 3 MB library. */
import { flushBlock, writeBits } from './block-bits.ts';
import { ALL_TEXELS, type BlockTarget, computeStatistics, STATISTICS_LENGTH } from './block-statistics.ts';
import { createLineFit, fitLine, type LineFormat, swapEndpoints } from './line-fit.ts';

const createLineFormat = (bits: number[], paletteSize: number): LineFormat => ({
  bits,
  pBitCount: 0,
  interpolationWeights: Float64Array.from({ length: paletteSize }, (_, n) => n / (paletteSize - 1)),
});
const ALPHA_LINE = createLineFormat([0, 0, 0, 8], 8);
export const RGB565_LINE = createLineFormat([5, 6, 5, 0], 4);

const blockStatistics = new Float64Array(STATISTICS_LENGTH);
const fit = createLineFit();

export function encodeBc3Block(target: BlockTarget, output: Uint8Array, offset: number): void {
  computeStatistics(target, ALL_TEXELS, blockStatistics);
  encodeLineHalf(target, blockStatistics, ALPHA_LINE);
  encodeLineHalf(target, blockStatistics, RGB565_LINE);
  flushBlock(output, offset);
}

/** Writes two endpoints and 16 indices, which are 8 bytes, with `writeBits`. */
export function encodeLineHalf(target: BlockTarget, statistics: Float64Array, format: LineFormat): void {
  const [redBits, greenBits, blueBits, alphaBits] = format.bits;
  fitLine(target, ALL_TEXELS, statistics, format, fit);
  // The greater endpoint goes first; otherwise decoders select the palette with fewer interpolated values.
  if (packEndpoint(format, 0) < packEndpoint(format, 1)) swapEndpoints(fit, ALL_TEXELS, format);
  const [first, second] = [packEndpoint(format, 0), packEndpoint(format, 1)];
  const endpointBitCount = redBits + greenBits + blueBits + alphaBits;
  writeBits(first, endpointBitCount);
  writeBits(second, endpointBitCount);
  // Stored indices 0 and 1 are the endpoints. The interpolated values follow.
  const maxIndex = format.interpolationWeights.length - 1;
  const indexBitCount = Math.log2(maxIndex + 1);
  for (const index of fit.indices)
    writeBits(index === 0 || first === second ? 0 : index === maxIndex ? 1 : index + 1, indexBitCount);
}

function packEndpoint({ bits }: LineFormat, endpoint: number): number {
  let word = 0;
  for (let channel = 0; channel < 4; channel++)
    if (bits[channel] > 0) word = (word << bits[channel]) | fit.endpoints[4 * endpoint + channel];
  return word;
}
