import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { Minizip } from '../../../core/games/forza/minizip.ts';
import { createDataView } from '../../../core/io/byte-reader.ts';
import { createByteSource, createMemorySource } from '../../../core/io/byte-source.ts';
import { pack, text, u8 } from '../../../core/io/byte-writer.ts';
import { createDeflatedEntry, createStoredEntry, writeMinizip } from '../../../examples/writers/minizip.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';

const openArchive = (bytes) => Minizip.open(createMemorySource('GeoChunk0.minizip', bytes));
const packLiteralLz4 = (bytes) => ({
  method: 31,
  stored: pack(u8(bytes.length << 4), bytes),
  size: bytes.length,
});
const PACKERS = [createStoredEntry, createDeflatedEntry, packLiteralLz4];
const SAMPLE = writeMinizip(
  PACKERS.map((packEntry) => packEntry(text('some bytes'))),
  2,
);

test('entries of every method read back, across groups and padding', () => {
  const entries = fc.array(fc.tuple(fc.uint8Array({ maxLength: 14 }), fc.constantFrom(...PACKERS)), {
    maxLength: 12,
  });
  return checkProperty(
    fc.asyncProperty(entries, fc.integer({ min: 1, max: 5 }), async (contents, groupSize) => {
      const archive = await openArchive(
        writeMinizip(
          contents.map(([bytes, packEntry]) => packEntry(bytes)),
          groupSize,
        ),
      );
      assert.equal(archive.entryCount, contents.length);
      for (const [index, [bytes]] of contents.entries()) assert.deepEqual(await archive.read(index), bytes);
    }),
  );
});

test('an entry past 4 GiB is read from its 64-bit offset', async () => {
  const small = writeMinizip([createStoredEntry(text('far away'))]);
  const farOffset = 37 * 2 ** 30;
  const dataOffset = Number(createDataView(small).getBigUint64(40, true));
  createDataView(small).setBigUint64(40, BigInt(farOffset), true);
  const source = createByteSource('big', farOffset + 8, async (offset, length) =>
    small.subarray(offset >= farOffset ? offset - farOffset + dataOffset : offset).subarray(0, length),
  );
  const archive = await Minizip.open(source);
  assert.equal(archive.getEntry(0).offset, farOffset);
  assert.deepEqual(await archive.read(0), text('far away'));
});

test('version 100 has a wider method field and zlib streams', async () => {
  const stored = new Uint8Array(deflateSync('an older title'));
  const bytes = writeMinizip([{ method: 8, stored, size: 14 }]);
  createDataView(bytes).setUint32(4, 100, true);
  createDataView(bytes).setUint16(56, 8 | ((-stored.length & 3) << 14), true);
  assert.deepEqual(await (await openArchive(bytes)).read(0), text('an older title'));
});

test('a wrong file, an unknown version and a truncated directory are refused by name', async () => {
  await assert.rejects(openArchive(text('PK'.repeat(40))), /GeoChunk0.minizip: not a GeoChunk archive/);
  await assert.rejects(
    openArchive(SAMPLE.with(4, 102)),
    /GeoChunk0.minizip: archive version 102 is unknown; 100 and 101/,
  );
  await assert.rejects(openArchive(SAMPLE.subarray(0, 50)), /GeoChunk0.minizip: truncated/);
});

test('an encrypted entry, or one that claims an impossible size, does not affect other entries', async () => {
  const validEntry = createStoredEntry(text('fine'));
  const archive = await openArchive(
    writeMinizip([
      { ...validEntry, method: 22 },
      { ...validEntry, method: 8, size: 2 ** 32 - 1 },
      validEntry,
    ]),
  );
  await assert.rejects(archive.read(0), /encrypted/);
  await assert.rejects(archive.read(1), /damaged/);
  assert.deepEqual(await archive.read(2), text('fine'));
});

test('damage is refused cleanly', () =>
  assertRejectsCorruption(
    SAMPLE,
    async (bytes) => {
      const archive = await openArchive(bytes);
      for (let index = 0; index < archive.entryCount; index++) await archive.read(index);
    },
    { runs: 1000 },
  ));
