/** An archive and a vtex that share no code with our writers. Both data files are prefixes of larger ones. */
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { test } from 'node:test';
import { Minizip } from '../../../core/games/forza/minizip.ts';
import { NameList } from '../../../core/games/forza/name-list.ts';
import { createMemorySource } from '../../../core/io/byte-source.ts';
import { VtexTileLoader } from '../../../loaders/vtex/vtex-tile-loader.ts';
import { createMemoryDirectory } from '../../support/files.ts';
import { parseJson, readFixtureTree } from '../../support/gzipped-fixtures.ts';

test("an archive's directory, name list and entries match the generator's records", async () => {
  const files = readFixtureTree('archive');
  const { entryCount, entries } = parseJson(files.get('expected.json'));
  const source = createMemorySource('GeoChunk0.minizip', files.get('GeoChunk0.minizip'));
  const archive = await Minizip.open(source);
  const names = new NameList(files.get('ChunkContentsMiniZip0.txt'));
  assert.deepEqual([archive.entryCount, names.lineCount], [entryCount, entryCount]);

  const decodedMethods = new Set();
  for (const { path, index, offset, stored, size, method, sha256 } of entries) {
    assert.equal(names.getPath(index), path);
    assert.deepEqual(archive.getEntry(index), { offset, storedBytes: stored, size, method }, path);
    if (offset + stored > source.size) await assert.rejects(archive.read(index), /past the end/);
    else {
      assert.equal(hash('sha256', await archive.read(index)), sha256, path);
      decodedMethods.add(method);
    }
  }
  assert.deepEqual(decodedMethods, new Set([0, 8, 31]));
});

test("a vtex's index and tiles match the generator's records", async () => {
  const files = readFixtureTree('vtex');
  const { tiles } = parseJson(files.get('expected.json'));
  using loader = await VtexTileLoader.open(createMemoryDirectory(files), {
    workers: 1,
    order: 'row',
    border: 0,
  });
  const tilesByLevel = Map.groupBy(tiles, ({ level }) => level);
  assert.equal(tilesByLevel.size, 7);
  for (const [level, expected] of tilesByLevel)
    assert.deepEqual(
      [...loader.store.listRows(level)],
      expected.map(({ index }) => index),
    );

  const includedTiles = tilesByLevel.get(6).filter(({ index }) => {
    const { position, storedBytes, file } = loader.store.getTile(6, index);
    return position + storedBytes <= file.size;
  });
  assert.equal(includedTiles.length, 4);
  for (const { level, x, y, sha256 } of includedTiles)
    assert.equal(hash('sha256', await loader.readTile({ level, x, y })), sha256);
});
