import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { decodeBc7Block } from '../../../core/codecs/bc7.ts';
import { LzRateModel } from '../../../core/codecs/lz-rate-model.ts';
import { encodeLz4 } from '../../../core/codecs/lz4-writer.ts';
import {
  computeBlockError,
  createWeightedBlock,
  refitEndpoints,
  refitIndices,
} from '../../../core/codecs/refit-bc7.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { checkProperty } from '../../support/checks.ts';

const createNoise = (length, seed) =>
  Uint8Array.from({ length }, (_, offset) => 1e6 * Math.abs(hashIntegers(offset, seed)));

function decodeBlock(block) {
  const texels = new Int32Array(16);
  decodeBc7Block(block, 0, texels);
  return texels;
}

test('in every mode, a block is recovered from its texels and either half of its bits', async () => {
  await checkProperty(
    fc.property(fc.nat(7), fc.nat(1e6), (mode, seed) => {
      const block = createNoise(16, seed);
      block[0] = ((block[0] << 1) | 1) << mode;
      const target = createWeightedBlock();
      target.values.set(new Uint8Array(decodeBlock(block).buffer));
      target.weights.fill(1);
      // In every mode, byte 15 holds only indices, and byte 3 only endpoints.
      for (const [refit, damagedByte, limit] of [
        [refitIndices, 15, 16],
        [refitEndpoints, 3, 400],
      ]) {
        const damaged = block.with(damagedByte, ~block[damagedByte]);
        refit(damaged, target);
        const error = computeBlockError(target, decodeBlock(damaged), 0, Number.POSITIVE_INFINITY);
        assert.ok(error <= limit, `${refit.name}: squared error ${error}`);
      }
    }),
  );
});

test("the rate model is within 2% of the LZ4 writer's size", () => {
  const data = createNoise(16 * 500, 1);
  for (let offset = 160; offset < data.length; offset += 16) {
    const [from, to] = [
      [0, 16],
      [0, 8],
      [8, 16],
      [0, 0],
    ][data[offset] & 3];
    const source = offset - 16 * (1 + (data[offset + 1] % 10));
    data.copyWithin(offset + from, source + from, source + to);
  }
  const model = new LzRateModel(data, true);
  let bytes = 0;
  for (let offset = 0; offset < data.length; offset += 16) {
    model.seek(offset, 0);
    bytes += model.appendBlock(offset, 0);
  }
  const ratio = bytes / encodeLz4(data).shortest.length;
  assert.ok(Math.abs(ratio - 1) < 0.02, `ratio ${ratio}`);
});
