import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { test } from 'node:test';
import { deflateRawSync, deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { decodeDeflate } from '../../../core/codecs/deflate.ts';
import { decodeFastLz } from '../../../core/codecs/fastlz.ts';
import { decodeLz4 } from '../../../core/codecs/lz4.ts';
import { SEGMENT_BYTES } from '../../../core/codecs/lz4-parse.ts';
import { encodeLz4 } from '../../../core/codecs/lz4-writer.ts';
import { pack, text, u8, zeros } from '../../../core/io/byte-writer.ts';
import { hashIntegers } from '../../../examples/island/noise.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';
import { packLz4, unpackLz4 } from '../../support/packed-game.ts';

const repetitiveBytes = fc
  .array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }), fc.nat(40)), { maxLength: 6 })
  .map((runs) =>
    pack(
      zeros(64),
      runs.map(([bytes, count]) => Array(count).fill(bytes)),
    ),
  );

const SAMPLE = text('the quick brown fox '.repeat(30));

test("LZ4 decodes another library's blocks, and rejects them when truncated", async () => {
  await checkProperty(
    fc.property(repetitiveBytes, (data) => {
      const block = packLz4(data);
      assert.deepEqual(decodeLz4(block, data.length), data);
      assert.throws(() => decodeLz4(block.subarray(0, -1), data.length), /truncated/);
    }),
  );
});

test('LZ4 rejects a block of the wrong size', () => {
  assert.throws(() => decodeLz4(packLz4(SAMPLE), SAMPLE.length + 1), /gives 600 bytes, not 601/);
  assert.throws(() => decodeLz4(packLz4(SAMPLE), SAMPLE.length - 1), /more than the expected 599/);
});

test('FastLZ decodes both levels', () => {
  const expected = pack(zeros(512).fill(0xff), u8(0x41));
  assert.deepEqual(decodeFastLz(Uint8Array.fromHex('00ffe0ff00e0ee000041'), 1000), expected);
  assert.deepEqual(decodeFastLz(Uint8Array.fromHex('20ffe0fff7000041'), 1000), expected);
  assert.throws(() => decodeFastLz(u8(0x40, 1), 10), /level 3 is unknown/);
});

test('FastLZ level 2 matches beyond 8,191 bytes with a big-endian distance', () => {
  const filler = [u8(0, 0, 0xe0), Array(33).fill(u8(255)), u8(24, 0)];
  const output = decodeFastLz(pack(u8(0x22), text('far'), filler, u8(0x3f, 0xff, 0x01, 0x04)), 10_000);
  assert.deepEqual([output.length, output.subarray(-3)], [8455, text('far')]);
});

test('DEFLATE allows trailing zeros and a zlib wrapper, and rejects the wrong size', () => {
  const stream = new Uint8Array(deflateRawSync(SAMPLE));
  assert.deepEqual(decodeDeflate(pack(stream, zeros(40)), SAMPLE.length, 'raw'), SAMPLE);
  assert.deepEqual(decodeDeflate(new Uint8Array(deflateSync(SAMPLE)), SAMPLE.length, 'zlib'), SAMPLE);
  for (const size of [SAMPLE.length - 9, SAMPLE.length - 1, SAMPLE.length + 1])
    assert.throws(() => decodeDeflate(stream, size, 'raw'), /DEFLATE/);
});

test('corrupt input gives an InputError', async () => {
  await assertRejectsCorruption(packLz4(SAMPLE), (bytes) => decodeLz4(bytes, SAMPLE.length));
  await assertRejectsCorruption(Uint8Array.fromHex('20ffe0fff7000041'), (bytes) => decodeFastLz(bytes, 600));
  await assertRejectsCorruption(new Uint8Array(deflateRawSync(SAMPLE)), (bytes) =>
    decodeDeflate(bytes, SAMPLE.length, 'raw'),
  );
});

/** The official decoder rejects a block whose last match starts within 12 bytes of the end, or ends within 5. */
function assertEndOfBlockRules(block, size) {
  let [inputOffset, outputOffset] = [0, 0];
  const readLength = (nibble) => {
    let length = nibble;
    for (let hasMoreBytes = nibble === 15; hasMoreBytes; hasMoreBytes = block[inputOffset++] === 255)
      length += block[inputOffset];
    return length;
  };
  for (;;) {
    const token = block[inputOffset++];
    const literalCount = readLength(token >> 4);
    [inputOffset, outputOffset] = [inputOffset + literalCount + 2, outputOffset + literalCount];
    if (inputOffset > block.length) return;
    assert.ok(outputOffset <= size - 12);
    outputOffset += readLength(token & 15) + 4;
    assert.ok(outputOffset <= size - 5);
  }
}

test('an LZ4 block can be written at any length from its shortest to its longest, and another library reads it', async () => {
  const smallAlphabetBytes = fc.uint8Array({ max: 3, minLength: 100, maxLength: 3000, size: 'max' });
  await checkProperty(
    fc.property(
      fc.oneof(repetitiveBytes, smallAlphabetBytes),
      fc.double({ min: 0, max: 1, noNaN: true }),
      fc.nat(1000),
      (data, edgeFraction, permille) => {
        const { shortest } = encodeLz4(data);
        // That library saves a few bytes by matching nearer the end than the format allows.
        assert.ok(shortest.length <= packLz4(data).length + 5);
        assert.equal(encodeLz4(data, shortest.length - 1).exact, undefined);
        // A shipped block is either all literals, or more than a few bytes shorter than that.
        const longest = data.length + Math.floor((data.length - 15) / 255) + 2;
        for (const length of [
          longest,
          ...[edgeFraction, permille / 1000].map(
            (fraction) => shortest.length + Math.round(fraction * (longest - 3 - shortest.length)),
          ),
        ]) {
          const { exact } = encodeLz4(data, length);
          // With only a few matches to drop, some lengths are unreachable.
          if (!exact && longest - shortest.length < 12) continue;
          assert.equal(exact?.length, length);
          assert.deepEqual(unpackLz4(exact, data.length), data);
          assertEndOfBlockRules(exact, data.length);
        }
      },
    ),
    1000,
  );
});

test('a quick or a cached parse of several segments gives an exact block, and an edit is parsed locally', () => {
  const data = Uint8Array.from({ length: 3 * SEGMENT_BYTES + 7 }, (_, offset) =>
    Math.abs(250 * hashIntegers(Math.floor(50 * hashIntegers(offset >> 3, 1)), offset & 7)),
  );
  const parses = new Map();
  const cache = (key, bytes, parse) => parses.getOrInsertComputed(key + hash('sha1', bytes), parse);
  const { shortest } = encodeLz4(data, 0, { cache });
  const quick = encodeLz4(data, data.length >> 1, { allowQuickParse: true });
  assert.ok(shortest.length < quick.shortest.length);
  const tight = encodeLz4(data, shortest.length + 9, { allowQuickParse: true });
  assert.deepEqual([quick.exact.length, tight.exact.length], [data.length >> 1, shortest.length + 9]);
  for (const block of [shortest, quick.exact, tight.exact]) {
    assert.ok(Buffer.from(data).equals(unpackLz4(block, data.length)));
    assertEndOfBlockRules(block, data.length);
  }
  data.fill(9, SEGMENT_BYTES + 100, SEGMENT_BYTES + 200);
  assert.ok(Buffer.from(encodeLz4(data, 0, { cache }).shortest).equals(encodeLz4(data).shortest));
  assert.equal(parses.size, 4 + 1);
});
