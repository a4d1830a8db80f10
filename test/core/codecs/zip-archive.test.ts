import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { ZipArchive } from '../../../core/codecs/zip-archive.ts';
import { parseMaterialLayer } from '../../../core/games/forza/material.ts';
import { MaterialLibrary } from '../../../core/games/forza/material-library.ts';
import { createDataView } from '../../../core/io/byte-reader.ts';
import { createByteSource, createMemorySource } from '../../../core/io/byte-source.ts';
import { pack, text, u16, u32, u64, zeros } from '../../../core/io/byte-writer.ts';
import { writeMaterialInstance, writeMaterialLibrary } from '../../../examples/writers/materials.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';
import { createMemoryDirectory, readFixture } from '../../support/files.ts';

const CONTENT = text('terrain');

async function readAllEntries(source) {
  const archive = await ZipArchive.open(source);
  return Object.fromEntries(
    await Array.fromAsync(archive.entries, async (entry) => [entry.name, await archive.readEntry(entry)]),
  );
}

const unzipBytes = (bytes) => readAllEntries(createMemorySource('a.zip', bytes));

/** One stored entry at `baseOffset`, with its sizes and offset in ZIP64 fields, and an archive comment. */
function writeZip64({ baseOffset = 0, method = 0, size = CONTENT.length, entryCount = 1 } = {}) {
  const commonFields = [u16(45, 0, method, 0, 0), u32(crc32(CONTENT), -1, -1), u16(1)];
  const local = pack(u32(0x04034b50), commonFields, u16(4), text('a'), u16(9, 0), CONTENT);
  const extraFields = pack(u16(9, 2, 0), u16(1, 24), u64(size, CONTENT.length, baseOffset));
  const directory = pack(
    u32(0x02014b50),
    u16(45),
    commonFields,
    u16(extraFields.length),
    zeros(10),
    u32(-1),
    text('a'),
    extraFields,
  );
  const directoryOffset = baseOffset + local.length;
  return pack(
    local,
    directory,
    [
      u32(0x06064b50),
      u64(44),
      u16(45, 45),
      zeros(8),
      u64(entryCount, entryCount, directory.length, directoryOffset),
    ],
    [u32(0x07064b50, 0), u64(directoryOffset + directory.length), u32(1)],
    [u32(0x06054b50, 0, -1, -1, -1), u16(7), text('comment')],
  );
}

test('agrees with fflate on an independently written archive and on arbitrary archives', async () => {
  const bytes = readFixture('extracted/bin.zip');
  assert.deepEqual(await unzipBytes(bytes), { ...unzipSync(bytes) });
  const files = fc.dictionary(
    fc.stringMatching(/^[a-z]{1,8}\/[A-Z]{1,8}$/),
    fc.uint8Array({ maxLength: 300 }),
    { noNullPrototype: true },
  );
  await checkProperty(
    fc.asyncProperty(files, fc.constantFrom(0, 6), async (expected, level) =>
      assert.deepEqual(await unzipBytes(zipSync(expected, { level })), expected),
    ),
  );
});

test('reads a ZIP64 entry at an offset above 4 GiB', async () => {
  const baseOffset = 5 * 2 ** 30;
  const paddingBytes = 2 ** 17;
  const tail = pack(zeros(paddingBytes), writeZip64({ baseOffset }));
  const tailOffset = baseOffset - paddingBytes;
  const source = createByteSource('a.zip', tailOffset + tail.length, async (offset, length) =>
    tail.subarray(offset - tailOffset, offset - tailOffset + length),
  );
  assert.deepEqual(await readAllEntries(source), { a: CONTENT });
});

test('errors name the file and the cause', async () => {
  const corrupt = writeZip64();
  createDataView(corrupt).setUint8(36, 0);
  for (const [bytes, message] of [
    [writeZip64({ method: 22 }), /^a\.zip\/a: entry is encrypted \(method 22\)/],
    [writeZip64({ method: 21 }), /^a\.zip\/a: compression method 21 is not supported/],
    [writeZip64({ size: 2 ** 40 }), /^a\.zip\/a: entry size is 1099511627776 bytes; the limit/],
    [writeZip64({ method: 8, size: 1e6 }), /^a\.zip\/a: directory record is damaged/],
    [writeZip64({ entryCount: 2 ** 33 }), /^a\.zip: entry count is 8589934592; the limit/],
    [corrupt, /^a\.zip\/a: CRC-32 is/],
    [zeros(0), /^a\.zip: not a zip archive/],
  ])
    await assert.rejects(unzipBytes(bytes), { name: 'InputError', message });
});

test('damage gives an InputError', async () => {
  await assertRejectsCorruption(writeZip64(), unzipBytes, { runs: 1000 });
  await assertRejectsCorruption(zipSync({ a: zeros(500), b: CONTENT }), unzipBytes, { runs: 1000 });
});

test('MaterialLibrary reads only the entries of a chain, once for concurrent calls', async () => {
  const bytes = zipSync({ ...unzipSync(writeMaterialLibrary()), unused: [zeros(1e6), { level: 0 }] });
  const directory = createMemoryDirectory(new Map([['bin.zip', bytes]]));
  const library = await MaterialLibrary.open(await directory.open('bin.zip'));
  const openReadCount = directory.reads.length;
  const instance = parseMaterialLayer(writeMaterialInstance('ocean', {}));
  const materials = await Promise.all(
    ['summer', 'winter'].map((season) => library.resolve(instance, season)),
  );
  assert.deepEqual(
    materials.map(({ family }) => family),
    ['ocean', 'ocean'],
  );
  // A local header and the data, for the parent and for the shader.
  assert.equal(directory.reads.length - openReadCount, 4);
  assert.ok(directory.reads.reduce((sum, { length }) => sum + length, 0) < 1e5);
});
