/** Damages each file of a Forza install and of a vtex in turn, and then reads everything. */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { ProblemLog } from '../../../core/io/errors.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { createPatchData } from '../../../core/streaming/patches/patch-data.ts';
import { getTileAddress } from '../../../core/vtex/tile-index.ts';
import { probeWorld } from '../../../core/world/probe.ts';
import { writeInstall } from '../../../examples/writers/install.ts';
import { createStoredEntry } from '../../../examples/writers/minizip.ts';
import { VtexTileLoader } from '../../../loaders/vtex/vtex-tile-loader.ts';
import { openWorld } from '../../../loaders/world/open-world.ts';
import { checkProperty, createCorruptedBytes } from '../../support/checks.ts';
import { createMemoryDirectory, readFixtureDirectory } from '../../support/files.ts';
import { createTownFiles } from '../../support/town.ts';
import { createCentredVtex, createLevelTiles } from '../../support/worlds.ts';

async function readWorld(directory, log) {
  const world = await openWorld(directory, log);
  const [id] = world.cells;
  for (const [season, detail] of [
    ['summer', 0],
    ['winter', 0],
    ['summer', 1],
    ['summer', 2],
    ['summer', 3],
  ]) {
    const refs = [];
    const nameTexture = (use, tiers) => refs.push(...tiers) && { path: '', use, tiers: [] };
    await createPatchData(await world.readCell(id, season, { detail }), {
      tier: 5,
      log,
      registerTexture: nameTexture,
    });
    for (const { path, read } of refs) await log.attempt(path, () => read());
  }
  await probeWorld(world, [[512 * id.i + 200, 512 * id.j + 200]], { season: 'summer', tier: 5, log });
}

async function readStore(directory, log) {
  using loader = await VtexTileLoader.open(directory, { workers: 1, order: 'row', border: 0 });
  for (let level = 0; level < 7; level++) {
    for (const row of (await log.attempt('no file', () => loader.store.listRows(level)))?.slice(0, 8) ?? [])
      await log.attempt('no file', () => loader.readTile(getTileAddress(level, row, 'row')));
  }
}

/** Returns the logged messages. Anything but an `InputError` is thrown. */
async function collectMessages(read, files) {
  const log = new ProblemLog();
  await log.attempt('no file', () => read(createMemoryDirectory(files, 'install'), log));
  return log.all.map(({ file, reason }) => `${file}: ${reason}`);
}

const tiles = await createLevelTiles();
const INSTALLS = {
  'a Forza install': [readWorld, writeInstall(createTownFiles(), ({ bytes }) => createStoredEntry(bytes))],
  'extracted files': [readWorld, readFixtureDirectory('extracted')],
  'a vtex': [readStore, createCentredVtex(({ level }) => tiles[level], { side: 2 })],
};

for (const [name, [read, files]] of Object.entries(INSTALLS)) {
  test(`${name}: a file that is empty, truncated or full of out-of-range counts is named`, async () => {
    const baselineMessages = await collectMessages(read, files);
    for (const [path, bytes] of files) {
      // These variants are never read.
      if (path.includes('_cb_')) continue;
      const damages = {
        empty: bytes.subarray(0, 0),
        truncated: bytes.subarray(0, bytes.length >> 1),
        'out of range': bytes.slice().fill(0xff, path.endsWith('.dat') ? 0 : 8),
      };
      for (const [damage, damagedFile] of Object.entries(damages)) {
        const newMessages = (await collectMessages(read, new Map(files).set(path, damagedFile))).filter(
          (message) => !baselineMessages.includes(message),
        );
        assert.ok(
          newMessages.some((message) => message.toLowerCase().includes(getBaseName(path).toLowerCase())),
          `${path}, ${damage}: ${newMessages}`,
        );
      }
    }
  });

  test(`${name}: any damage gives an InputError that names a file`, () => {
    const damagedFile = fc
      .constantFrom(...files.keys())
      .chain((path) =>
        fc.tuple(
          fc.constant(path),
          fc.oneof(createCorruptedBytes(files.get(path), 2000), createCorruptedBytes(files.get(path))),
        ),
      );
    return checkProperty(
      fc.asyncProperty(fc.noShrink(damagedFile), async ([path, bytes]) => {
        assert.ok(
          (await collectMessages(read, new Map(files).set(path, bytes))).every(
            (message) => !message.startsWith('no file'),
          ),
        );
      }),
      60,
    );
  });
}
