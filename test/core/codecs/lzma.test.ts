import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import lzmaPure from 'lzma-purejs';
import { decodeWithLzmaJs } from '../../../bench/lzma-js.ts';
import { decodeLzma } from '../../../core/codecs/lzma.ts';
import { pack } from '../../../core/io/byte-writer.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';

const TEXT = 'terrain terrain te';
const WITHOUT_END_MARKER = Uint8Array.fromHex('003a194abdeca697c61ca108bc0000');
const WITH_END_MARKER = Uint8Array.fromHex('003a194abdeca697c61ca1612f57ffffd66a0000');

function decodeStream(stream, size, properties = 0x5d) {
  const output = new Uint8Array(size);
  return { end: decodeLzma(stream, 0, properties, output), output };
}

/** Runs and repeats at mixed distances, so that every kind of symbol occurs. */
const compressibleBytes = fc
  .tuple(
    fc.array(fc.uint8Array({ minLength: 1, maxLength: 40 }), { minLength: 2, maxLength: 8 }),
    fc.array(fc.tuple(fc.nat(7), fc.nat(12)), { minLength: 1, maxLength: 120, size: 'max' }),
  )
  .map(([words, selections]) =>
    pack(
      selections.map(([word, repeats]) =>
        Array(1 + (repeats > 9 ? repeats : 0)).fill(words[word % words.length]),
      ),
    ),
  );

const encodedStreams = fc
  .record({ data: compressibleBytes, lc: fc.nat(8), lp: fc.nat(4), pb: fc.nat(4), eos: fc.boolean() })
  .map(({ data, ...settings }) => {
    const file = Uint8Array.from(
      lzmaPure.compressFile(data, null, { a: 1, d: 16, fb: 32, mf: 'bt4', ...settings }),
    );
    assert.equal(file[0], settings.lc + 9 * settings.lp + 45 * settings.pb);
    return { data, properties: file[0], stream: file.subarray(13) };
  });

test('a stream decodes to the same text with or without an end marker', () => {
  for (const stream of [WITHOUT_END_MARKER, WITH_END_MARKER]) {
    const { end, output } = decodeStream(pack(stream, Uint8Array.of(9, 9, 9)), TEXT.length);
    assert.deepEqual([end, new TextDecoder().decode(output)], [stream.length, TEXT]);
  }
});

test('any legal lc, lp and pb decodes as lzma-js does, and stops exactly at the next stream', async () => {
  await checkProperty(
    fc.property(encodedStreams, ({ data, properties, stream }) => {
      const { end, output } = decodeStream(
        pack(stream, Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8)),
        data.length,
        properties,
      );
      assert.deepEqual(output, data);
      assert.deepEqual(output, decodeWithLzmaJs({ bytes: stream, start: 0, properties, size: data.length }));
      assert.equal(end, stream.length);
    }),
    120,
  );
});

test('a stream that is truncated by any number of bytes is rejected', async () => {
  await checkProperty(
    fc.property(
      encodedStreams,
      fc.integer({ min: 1, max: 64 }),
      ({ data, properties, stream }, missingBytes) => {
        assert.throws(
          () =>
            decodeStream(
              stream.subarray(0, Math.max(stream.length - missingBytes, 0)),
              data.length,
              properties,
            ),
          /is truncated/,
        );
      },
    ),
    60,
  );
});

test('a stream of the wrong length, or with illegal properties, is rejected', () => {
  assert.throws(() => decodeStream(WITH_END_MARKER, TEXT.length + 1), /ends after 18 of 19 bytes/);
  assert.throws(() => decodeStream(WITHOUT_END_MARKER, 4), /does not end after 4 bytes/);
  assert.throws(() => decodeStream(WITHOUT_END_MARKER, TEXT.length, 225), /property byte 225/);
});

test('corrupt input gives an InputError', () =>
  assertRejectsCorruption(WITH_END_MARKER, (bytes) => decodeStream(bytes, TEXT.length)));
