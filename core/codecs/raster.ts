import { encodeBc3Block } from './bc3-encoder.ts';
import { decodeBc7Block } from './bc7.ts';
import { encodeBc7Block } from './bc7-encoder.ts';
import { type BlockTarget, createBlockTarget } from './block-statistics.ts';
import {
  decodeBc1Block,
  decodeBc2Block,
  decodeBc3Block,
  decodeBc4Block,
  decodeBc5Block,
  SIGN_BIT,
} from './s3tc.ts';

/** A signed format decodes with -1 as 0 and +1 as 255. */
export type TexelFormat = 'bc1' | 'bc2' | 'bc3' | 'bc4' | 'bc4s' | 'bc5' | 'bc5s' | 'bc7' | 'rgba8' | 'r8';

/** One image as stored: top row first, blocks in row order. */
export interface Raster {
  readonly format: TexelFormat;
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
}

interface Codec {
  /** A block's width and height in texels. An uncompressed format has blocks of one texel. */
  readonly blockSize: 1 | 4;
  readonly blockBytes: number;
  readonly decode: (data: Uint8Array, blockOffset: number, texels: Int32Array) => void;
  readonly encode?: (target: BlockTarget, output: Uint8Array, offset: number) => void;
}

const CODECS: Record<TexelFormat, Codec> = {
  bc1: { blockSize: 4, blockBytes: 8, decode: decodeBc1Block },
  bc2: { blockSize: 4, blockBytes: 16, decode: decodeBc2Block },
  bc3: { blockSize: 4, blockBytes: 16, decode: decodeBc3Block, encode: encodeBc3Block },
  bc4: { blockSize: 4, blockBytes: 8, decode: decodeBc4Block },
  bc4s: {
    blockSize: 4,
    blockBytes: 8,
    decode: (data, offset, texels) => decodeBc4Block(data, offset, texels, SIGN_BIT),
  },
  bc5: { blockSize: 4, blockBytes: 16, decode: decodeBc5Block },
  bc5s: {
    blockSize: 4,
    blockBytes: 16,
    decode: (data, offset, texels) => decodeBc5Block(data, offset, texels, SIGN_BIT),
  },
  bc7: { blockSize: 4, blockBytes: 16, decode: decodeBc7Block, encode: encodeBc7Block },
  rgba8: {
    blockSize: 1,
    blockBytes: 4,
    decode(data, offset, texels) {
      texels[0] =
        data[offset] | (data[offset + 1] << 8) | (data[offset + 2] << 16) | (data[offset + 3] << 24);
    },
  },
  r8: {
    blockSize: 1,
    blockBytes: 1,
    decode(data, offset, texels) {
      texels[0] = data[offset] | (0xff << 24);
    },
  },
};

const blockTexels = new Int32Array(16);
const uniformTarget = createBlockTarget();

export function getRasterByteLength(format: TexelFormat, width: number, height: number): number {
  const { blockSize, blockBytes } = CODECS[format];
  return Math.ceil(width / blockSize) * Math.ceil(height / blockSize) * blockBytes;
}

/** A raster of zero bytes, which in RGBA8, BC3 and BC7 is transparent black. */
export function createBlankRaster(format: TexelFormat, width: number, height: number): Raster {
  return { format, width, height, data: new Uint8Array(getRasterByteLength(format, width, height)) };
}

/** One texel, as RGBA from the lowest byte up. Only its own block is decoded. */
export function getPackedTexel({ format, width, data }: Raster, x: number, y: number): number {
  const { blockSize, blockBytes, decode } = CODECS[format];
  decode(
    data,
    (Math.floor(y / blockSize) * Math.ceil(width / blockSize) + Math.floor(x / blockSize)) * blockBytes,
    blockTexels,
  );
  return blockTexels[(y % blockSize) * blockSize + (x % blockSize)];
}

/** Returns one texel as `[r, g, b, a]` bytes. */
export function getTexel(raster: Raster, x: number, y: number): number[] {
  const word = getPackedTexel(raster, x, y);
  return [0, 8, 16, 24].map((shift) => (word >>> shift) & 0xff);
}

/** Decodes `raster` to RGBA8. An RGBA8 raster is returned without a copy. */
export function decodeRaster(raster: Raster): Raster {
  const { format, width, height, data } = raster;
  if (format === 'rgba8') return raster;
  const { blockSize, blockBytes, decode } = CODECS[format];
  const texels = new Int32Array(width * height);
  for (let top = 0, blockOffset = 0; top < height; top += blockSize) {
    const rows = Math.min(blockSize, height - top);
    for (let left = 0; left < width; left += blockSize, blockOffset += blockBytes) {
      decode(data, blockOffset, blockTexels);
      const columns = Math.min(blockSize, width - left);
      for (
        let sourceIndex = 0, targetIndex = top * width + left;
        sourceIndex < blockSize * rows;
        sourceIndex += blockSize, targetIndex += width
      ) {
        texels[targetIndex] = blockTexels[sourceIndex];
        if (columns > 1) texels[targetIndex + 1] = blockTexels[sourceIndex + 1];
        if (columns > 2) texels[targetIndex + 2] = blockTexels[sourceIndex + 2];
        if (columns > 3) texels[targetIndex + 3] = blockTexels[sourceIndex + 3];
      }
    }
  }
  return { format: 'rgba8', width, height, data: new Uint8Array(texels.buffer) };
}

/** Compresses an RGBA8 image. Returns `undefined` if `format` has no encoder. */
export function encodeRaster({ width, height, data }: Raster, format: TexelFormat): Raster | undefined {
  const { blockBytes, encode } = CODECS[format];
  if (!encode) return undefined;
  const encoded = createBlankRaster(format, width, height);
  for (let top = 0, blockOffset = 0; top < height; top += 4) {
    for (let left = 0; left < width; left += 4, blockOffset += blockBytes) {
      for (let texel = 0; texel < 16; texel++) {
        const offset =
          4 * (Math.min(top + (texel >> 2), height - 1) * width + Math.min(left + (texel & 3), width - 1));
        for (let channel = 0; channel < 4; channel++)
          uniformTarget.values[4 * texel + channel] = data[offset + channel];
      }
      encode(uniformTarget, encoded.data, blockOffset);
    }
  }
  return encoded;
}

/** Copies `source` to (x, y) in `destination`, clipped. The formats must match, and (x, y) must be block-aligned. */
export function pasteRaster(source: Raster, destination: Raster, x: number, y: number): Raster {
  const { format } = destination;
  const [left, right] = [Math.max(x, 0), Math.min(x + source.width, destination.width)];
  const getByteOffset = ({ width }: Raster, column: number, row: number): number =>
    getRasterByteLength(format, width, row) + getRasterByteLength(format, column, 1);
  for (
    let row = Math.max(y, 0);
    row < Math.min(y + source.height, destination.height) && left < right;
    row += CODECS[format].blockSize
  ) {
    destination.data.set(
      source.data.subarray(
        getByteOffset(source, left - x, row - y),
        getByteOffset(source, right - x, row - y),
      ),
      getByteOffset(destination, left, row),
    );
  }
  return destination;
}

/** Copies a rectangle. The result stays compressed if the rectangle is block-aligned. */
export function cropRaster(raster: Raster, x: number, y: number, width: number, height: number): Raster {
  const source =
    (x | y | width | height) % CODECS[raster.format].blockSize === 0 ? raster : decodeRaster(raster);
  return pasteRaster(source, createBlankRaster(source.format, width, height), -x, -y);
}
