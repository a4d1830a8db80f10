import assert from 'node:assert/strict';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encode } from 'fast-png';
import sharp from 'sharp';
import { insertPngChunk } from '../../core/codecs/png.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { readImageFile } from '../../loaders/io/node/image-file.ts';
import { openImageStrips } from '../../loaders/io/node/image-strips.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { paintRaster } from '../support/worlds.ts';

const IMAGE = paintRaster(70, (x, y) => [3 * x, 3 * y, 200 - x, 255 - x - y]);
const BAND_BYTES = 4 * 70 * 32;
const createSharpImage = () => sharp(IMAGE.data, { raw: { width: 70, height: 70, channels: 4 } });
function writeImage(bytes) {
  const path = join(createTemporaryDirectory(), 'image');
  writeFileSync(path, bytes);
  return path;
}

test('strips equal the whole image in every encoding, and a whole decode is logged', async () => {
  for (const [name, bytes, expectedProblemCount] of [
    ['PNG', encode(IMAGE), 0],
    ['linear PNG', insertPngChunk(encode(IMAGE), 'gAMA', Uint8Array.fromHex('000186a0')), 0],
    ['16-bit PNG', createSharpImage().toColourspace('rgb16').png().toBuffer(), 0],
    ['P3 PNG', createSharpImage().withIccProfile('p3').png().toBuffer(), 0],
    ['JPEG', createSharpImage().jpeg().toBuffer(), 0],
    ['TIFF', createSharpImage().tiff({ compression: 'lzw' }).toBuffer(), 0],
    ['rotated JPEG', createSharpImage().withMetadata({ orientation: 6 }).jpeg().toBuffer(), 1],
    ['WebP', createSharpImage().webp().toBuffer(), 1],
  ]) {
    const [path, log] = [writeImage(await bytes), new ProblemLog()];
    const strips = await Array.fromAsync(
      (await openImageStrips(path, 16, log, BAND_BYTES)).strips,
      (strip) => ({ ...strip, data: strip.data.slice() }),
    );
    assert.deepEqual(
      [strips.map(({ height }) => height), log.all.length],
      [[16, 16, 16, 16, 6], expectedProblemCount],
      name,
    );
    assert.ok(Buffer.concat(strips.map(({ data }) => data)).equals((await readImageFile(path)).data), name);
  }
});

test('an image that is modified between two bands is rejected', async () => {
  const path = writeImage(encode(IMAGE));
  const { strips } = await openImageStrips(path, 16, new ProblemLog(), BAND_BYTES);
  await assert.rejects(
    Array.fromAsync(strips, () => utimesSync(path, 1, 1)),
    /modified while it was being read/,
  );
});
