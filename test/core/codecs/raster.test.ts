import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { decodeBc7Block } from '../../../core/codecs/bc7.ts';
import { encodeBc7Block } from '../../../core/codecs/bc7-encoder.ts';
import { createBlockTarget } from '../../../core/codecs/block-statistics.ts';
import { parseDds, writeDds } from '../../../core/codecs/dds.ts';
import { cropRaster, decodeRaster, encodeRaster, getTexel } from '../../../core/codecs/raster.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { convertWithBasis } from '../../../loaders/vtex/node/basis.ts';
import { assertClose, assertRejectsCorruption, checkProperty } from '../../support/checks.ts';
import { readFixture } from '../../support/files.ts';
import { paintRaster } from '../../support/worlds.ts';

const createBlock = (format, hex) => ({ format, width: 4, height: 4, data: Uint8Array.fromHex(hex) });
const getFirstRow = (raster) => [0, 1, 2, 3].map((x) => getTexel(raster, x, 0));

const WAVES = paintRaster(64, (x, y) => [
  128 + 90 * Math.sin(x / 7),
  128 + 90 * Math.cos(y / 9),
  2 * x + y,
  128 + 100 * Math.sin((x * y) / 90),
]);

function computePsnr(encoded) {
  const squaredError = decodeRaster(encoded).data.reduce(
    (sum, value, index) => sum + (value - WAVES.data[index]) ** 2,
    0,
  );
  return 10 * Math.log10((255 ** 2 * WAVES.data.length) / squaredError);
}

test('BC7 decodes every mode, partition and rotation exactly', () => {
  const vectors = readFixture('bc7-vectors.bin');
  assert.equal(vectors.length, 2236 * 80);
  for (let offset = 0; offset < vectors.length; offset += 80) {
    const { data } = decodeRaster({
      format: 'bc7',
      width: 4,
      height: 4,
      data: vectors.subarray(offset, offset + 16),
    });
    assert.deepEqual(data, vectors.subarray(offset + 16, offset + 80), `block ${offset / 80}`);
  }
});

test('BC1 uses punch-through alpha when its endpoints ascend, and BC3 does not', () => {
  const blueToRed = '1f0000f8e4000000';
  assert.deepEqual(getFirstRow(createBlock('bc1', blueToRed)), [
    [0, 0, 255, 255],
    [255, 0, 0, 255],
    [127, 0, 127, 255],
    [0, 0, 0, 0],
  ]);
  assert.deepEqual(getFirstRow(createBlock('bc3', `ffff000000000000${blueToRed}`)).slice(2), [
    [85, 0, 170, 255],
    [170, 0, 85, 255],
  ]);
});

test('BC2, BC4 and BC5 decode to the correct channels', () => {
  assert.deepEqual(
    getFirstRow(createBlock('bc2', '10f8000000000000ffffffff00000000')).map((texel) => texel[3]),
    [0, 17, 136, 255],
  );
  // Indices 0, 2, 6 and 7, under the eight-value palette and then the six-value one.
  const [descending, ascending] = ['e000900f00000000', '0064900f00000000'];
  assert.deepEqual(
    getFirstRow(createBlock('bc4', descending)).map(([red]) => red),
    [224, 192, 64, 32],
  );
  assert.deepEqual(getFirstRow(createBlock('bc5', descending + ascending)), [
    [224, 0, 0, 255],
    [192, 20, 0, 255],
    [64, 0, 0, 255],
    [32, 255, 0, 255],
  ]);
});

test('random BC7 and BC3 blocks decode as Basis decodes them', async () => {
  await checkProperty(
    fc.property(
      fc.noBias(fc.uint8Array({ minLength: 256, maxLength: 256 })),
      fc.constantFrom('bc7', 'bc3'),
      (bytes, format) => {
        // Basis rejects BC7's reserved mode.
        const raster = {
          format,
          width: 16,
          height: 16,
          data: bytes.map((byte, offset) => byte || Number(offset % 16 === 0)),
        };
        assertClose(
          decodeRaster(raster).data,
          convertWithBasis(raster, 'rgba8').data,
          format === 'bc7' ? 0 : 1,
        );
      },
    ),
  );
});

test('BC7 encodes within 0.3 dB of Basis, and BC3, which serves only for mips, within 2', () => {
  for (const [format, margin] of [
    ['bc7', 0.3],
    ['bc3', 2],
  ]) {
    const [actualPsnr, basisPsnr] = [encodeRaster(WAVES, format), convertWithBasis(WAVES, format)].map(
      computePsnr,
    );
    assert.ok(
      basisPsnr > 30 && actualPsnr > basisPsnr - margin,
      `${format}: ${actualPsnr} dB against ${basisPsnr} dB`,
    );
  }
});

test('any uniform colour round-trips through BC7 to within 1, even in a 1 x 1 mip', async () => {
  await checkProperty(
    fc.property(fc.uint8Array({ minLength: 4, maxLength: 4 }), (data) => {
      assertClose(
        decodeRaster(encodeRaster({ format: 'rgba8', width: 1, height: 1, data }, 'bc7')).data,
        data,
        1,
      );
    }),
  );
});

test('cropping returns the inner texels, and stays compressed on a block boundary', () => {
  const encoded = convertWithBasis(WAVES, 'bc3');
  for (const [border, format] of [
    [0, 'bc3'],
    [3, 'rgba8'],
    [4, 'bc3'],
  ]) {
    const cropped = cropRaster(encoded, border, border, 64 - 2 * border, 64 - 2 * border);
    assert.deepEqual([cropped.format, cropped.width], [format, 64 - 2 * border]);
    for (const [x, y] of [
      [0, 0],
      [17, 5],
      [cropped.width - 1, cropped.width - 1],
    ]) {
      assert.deepEqual(getTexel(cropped, x, y), getTexel(encoded, x + border, y + border));
    }
  }
});

test('BC7 has under a third of the error in a heavily weighted channel or texel', () => {
  const blocks = Array.from({ length: 100 }, (_, seed) =>
    new Uint8Array(64).map((_, index) => 256 * hashIntegers(index, seed)),
  );
  const measureError = (offsets, setWeights) =>
    blocks.reduce((sum, values) => {
      const [target, stored, texels] = [createBlockTarget(), new Uint8Array(16), new Int32Array(16)];
      target.values.set(values);
      setWeights?.(target);
      encodeBc7Block(target, stored, 0);
      decodeBc7Block(stored, 0, texels);
      return offsets.reduce(
        (total, offset) => total + Math.abs(new Uint8Array(texels.buffer)[offset] - values[offset]),
        sum,
      );
    }, 0);
  const greenOffsets = Array.from({ length: 16 }, (_, index) => 4 * index + 1);
  assert.ok(
    measureError(greenOffsets, ({ channelWeights }) => channelWeights.fill(1000, 1, 2)) <
      measureError(greenOffsets) / 3,
  );
  const texel5Offsets = [20, 21, 22, 23];
  assert.ok(
    measureError(texel5Offsets, ({ texelWeights }) => texelWeights.fill(1000, 5, 6)) <
      measureError(texel5Offsets) / 3,
  );
});

test('a DDS file round-trips, and a corrupt one is rejected', async () => {
  for (const raster of [WAVES, encodeRaster(WAVES, 'bc7'), encodeRaster(WAVES, 'bc3')]) {
    assert.deepEqual(parseDds(writeDds(raster)), raster);
    await assertRejectsCorruption(writeDds(raster), (bytes) => decodeRaster(parseDds(bytes)), { span: 148 });
  }
});
