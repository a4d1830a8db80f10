import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { decode } from 'fast-png';
import { encodePng } from '../../../core/codecs/png.ts';

for (const [colourType, sourceStride, channelCount] of [
  ['grey', 1, 1],
  ['rgb', 4, 3],
  ['rgba', 4, 4],
]) {
  test(`an independent decoder reads ${colourType} PNGs back exactly, from either compressor`, () => {
    const images = fc
      .tuple(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 5 }))
      .chain(([width, height]) => {
        const length = width * height * sourceStride;
        return fc
          .uint8Array({ minLength: length, maxLength: length })
          .map((data) => ({ width, height, data }));
      });
    const property = fc.property(images, fc.constantFrom(undefined, deflateSync), (image, compress) => {
      const { width, height, channels, data } = decode(encodePng(image, colourType, compress), {
        checkCrc: true,
      });
      assert.deepEqual([width, height, channels], [image.width, image.height, channelCount]);
      assert.deepEqual(
        data,
        image.data.filter((_, offset) => offset % sourceStride < channelCount),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
}
