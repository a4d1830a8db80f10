import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { decodeWithLzmaJs, splitStreams } from '../../bench/lzma-js.ts';
import { decodeLzma } from '../../core/codecs/lzma.ts';
import { InputError } from '../../core/io/errors.ts';

export function assertClose(actual, expected, tolerance, description = 'value') {
  const [actualValues, expectedValues] = [actual, expected].map((value) =>
    typeof value === 'number' ? [value] : Array.from(value),
  );
  const isClose =
    actualValues.length === expectedValues.length &&
    expectedValues.every((value, index) => Math.abs(actualValues[index] - value) <= tolerance);
  assert.ok(isClose, `${description}: ${actualValues} is not within ${tolerance} of ${expectedValues}`);
}

/** `npm run fuzz` sets these, for many more runs from another seed. */
const { FARFIELD_SEED = '20270105', FARFIELD_RUNS = '1' } = process.env;

export function checkProperty(property, numRuns = 200) {
  return fc.assert(property, { seed: Number(FARFIELD_SEED), numRuns: numRuns * Number(FARFIELD_RUNS) });
}

/** An arbitrary of `bytes` with a few words overwritten, often by extreme counts, and possibly truncated. */
export function createCorruptedBytes(bytes, span = bytes.length) {
  const word = fc.oneof(
    fc.constantFrom(0, 1, 0x7fffffff, 0xffffffff, 0x80000000, 0xffff),
    fc.nat(2 ** 31 - 1),
  );
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(Math.min(span, bytes.length) - 4)), word), {
    minLength: 1,
    maxLength: 3,
  });
  return fc
    .tuple(edits, fc.option(fc.noBias(fc.nat(bytes.length)), { freq: 2, nil: bytes.length }))
    .map(([words, length]) => {
      const copy = new Uint8Array(bytes);
      for (const [offset, value] of words) new DataView(copy.buffer).setUint32(offset, value, true);
      return copy.subarray(0, length);
    });
}

/** Asserts that `parse` succeeds or throws an InputError for each corrupted input, and throws at least once. */
export async function assertRejectsCorruption(bytes, parse, { span, runs } = {}) {
  let rejectionCount = 0;
  const property = fc.asyncProperty(createCorruptedBytes(bytes, span), async (input) => {
    try {
      await parse(input);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      rejectionCount++;
    }
  });
  await checkProperty(property, runs);
  assert.ok(rejectionCount > 0, 'no corrupted input was rejected');
}

/** Decodes each of a stored tile's streams with both decoders, and returns how many there were. */
export function assertAgreesWithLzmaJs(stored) {
  return splitStreams(stored, (stream) => {
    const output = new Uint8Array(stream.size);
    const end = decodeLzma(stored, stream.start, stream.properties, output);
    assert.deepEqual(output, decodeWithLzmaJs(stream));
    return end;
  }).length;
}
