/** Writes images as editors save them. */
import { writePsdUint8Array } from 'ag-psd';
import { encode } from 'fast-png';
import sharp from 'sharp';
import { insertPngChunk } from '../../core/codecs/png.ts';

/** `chunks` maps a type to its data. The samples may be 8-bit or 16-bit RGBA. */
export function encodeTaggedPng({ width, height, data }, chunks = {}) {
  return Object.entries(chunks).reduce(
    (png, [type, bytes]) => insertPngChunk(png, type, Uint8Array.from(bytes)),
    encode({ width, height, data, depth: 8 * data.BYTES_PER_ELEMENT }, { zlib: { level: 1 } }),
  );
}

/** Returns the data of a `gAMA` or `cHRM` chunk. */
export function encodeFixedPoint(...values) {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt32BE(Math.round(1e5 * value), 4 * index);
  return bytes;
}

export function openWithSharp({ width, height, data }) {
  return sharp(data, { raw: { width, height, channels: 4 } });
}

/** Returns one of sharp's built-in ICC profiles. */
export async function getProfile(name) {
  const png = await openWithSharp({ width: 1, height: 1, data: new Uint8Array(4) })
    .withIccProfile(name)
    .png()
    .toBuffer();
  return (await sharp(png).metadata()).icc;
}

export function encodeTga(
  { width, height, data },
  { hasAlpha = true, isTopDown = false, isRunLength = false } = {},
) {
  const header = Buffer.alloc(18);
  header[2] = isRunLength ? 10 : 2;
  header.writeUInt16LE(width, 12);
  header.writeUInt16LE(height, 14);
  header.set([hasAlpha ? 32 : 24, (hasAlpha ? 8 : 0) | (isTopDown ? 0x20 : 0)], 16);
  const body = [];
  for (let row = 0; row < height; row++) {
    for (let x = 0; x < width; x++) {
      const offset = 4 * ((isTopDown ? row : height - 1 - row) * width + x);
      if (isRunLength) body.push(x % 2 ? 0x80 : 0);
      body.push(data[offset + 2], data[offset + 1], data[offset]);
      if (hasAlpha) body.push(data[offset + 3]);
    }
  }
  return Buffer.concat([header, Uint8Array.from(body)]);
}

/** `layers` are ag-psd's, bottom first. */
export function encodePsd(composite, layers, imageResources = {}) {
  const { width, height } = composite;
  return writePsdUint8Array(
    { width, height, imageData: composite, children: layers, imageResources },
    { noBackground: true },
  );
}
