/** Checks against a full set of independently written samples. It runs when FARFIELD_SAMPLES names their directory. */

import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, test } from 'node:test';
import sharp from 'sharp';
import { decodeRaster, encodeRaster } from '../../core/codecs/raster.ts';
import { fillSlot } from '../../core/codecs/slot.ts';
import { Minizip } from '../../core/games/forza/minizip.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { decodeTile, getTileLayer } from '../../core/vtex/tile.ts';
import { VtexStore } from '../../core/vtex/vtex-store.ts';
import { probeWorld } from '../../core/world/probe.ts';
import { MAP_KINDS } from '../../core/world/world.ts';
import { openDiskDirectory, openDiskFile } from '../../loaders/io/node/disk-directory.ts';
import { readImageFile } from '../../loaders/io/node/image-file.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import { VtexTileLoader } from '../../loaders/vtex/vtex-tile-loader.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { assertAgreesWithLzmaJs, assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { assertMatches, decodeScreenshot, renderTestShot } from '../support/images.ts';
import { createPackedGame } from '../support/packed-game.ts';
import { createPaintableCell } from '../support/repainted-cell.ts';

const skip = !process.env.FARFIELD_SAMPLES && 'FARFIELD_SAMPLES is not set';
const getSamplePath = (...parts) => resolve(process.env.FARFIELD_SAMPLES, ...parts);
const readJson = (...parts) => JSON.parse(readFileSync(getSamplePath(...parts), 'utf8'));
const readPng = (...parts) => decodeScreenshot(readFileSync(getSamplePath(...parts)));

for (const name of ['forza', 'forza-small']) {
  describe(name, { skip }, () => {
    const expected = readJson(name, 'expected.json');

    test('every entry has the expected offset and hash', async () => {
      const archives = {};
      for (const [chunk, count] of Object.entries(expected.entryCounts)) {
        archives[chunk] = await Minizip.open(
          await openDiskFile(getSamplePath(name, expected.track, `GeoChunk${chunk}.minizip`)),
        );
        assert.equal(archives[chunk].entryCount, count);
      }
      for (const [file, { chunk, index, offset, stored, size, method, sha256 }] of Object.entries(
        expected.entries,
      )) {
        assert.deepEqual(
          archives[chunk].getEntry(index),
          { offset, storedBytes: stored, size, method },
          file,
        );
        assert.equal(hash('sha256', await archives[chunk].read(index)), sha256, file);
        if (file.endsWith('.pb'))
          assert.ok(
            fillSlot(await archives[chunk].read(index), archives[chunk].getSlot(index)).filled,
            `${file} fits its own slot`,
          );
      }
    });

    test('every cell has its models, triangles, bounds and maps in every season', async () => {
      const { cells, problems } = (
        await runFarfield(['info', getSamplePath(name), '--verify', '--json'])
      ).json();
      assert.deepEqual(
        [cells.map(({ i, j }) => [i, j]), problems],
        [expected.cells.map(({ i, j }) => [i, j]), []],
      );
      for (const { i, j, seasons } of expected.cells) {
        for (const [season, expectedCell] of Object.entries(seasons)) {
          const cell = (
            await runFarfield([
              'info',
              getSamplePath(name),
              '--cell',
              `${i},${j}`,
              '--season',
              season,
              '--json',
            ])
          ).json();
          assert.deepEqual([cell.models, cell.families], [expectedCell.models, expectedCell.triangles]);
          assertClose(
            [...cell.bounds.min, ...cell.bounds.max],
            [...expectedCell.bounds.min, ...expectedCell.bounds.max],
            1e-3,
            'bounds',
          );
          assertClose(
            [...cell.blendMapScale, ...cell.blendMapOffset],
            [...expectedCell.blendMapScale, ...expectedCell.blendMapOffset],
            1e-8,
            'uv',
          );
          for (const kind of MAP_KINDS) {
            assert.deepEqual(
              Object.fromEntries(cell.maps[kind].files.map((file) => [file.tier, file.path])),
              expectedCell.maps[kind],
            );
          }
        }
      }
    });

    test('every probe has the expected values', async () => {
      const log = new ProblemLog();
      const world = await openWorld(getSamplePath(name), log);
      for (const expectedProbe of expected.probes) {
        const [probe] = await probeWorld(world, [[expectedProbe.x, expectedProbe.z]], {
          ...expectedProbe,
          log,
        });
        for (const field of ['height', 'albedo', 'normal', 'roughness'])
          assertClose(probe[field], expectedProbe[field], 2e-4, `${expectedProbe.where} ${field}`);
        assertClose(probe.waterHeight ?? 0, expectedProbe.waterHeight ?? 0, 1e-3, 'water');
      }
    });

    for (const { file, cell, season, tier } of expected.images) {
      test(`${file} is what the material draws`, async (t) => {
        const expectedImage = readPng(name, file);
        // Each image is one or four cells' mainmap grids, texel for texel.
        const [i0, j0] = cell ?? expected.origin;
        const cellsPerAxis = cell ? 1 : 2;
        const size = expectedImage.width / cellsPerAxis;
        for (let index = 0; index < cellsPerAxis * cellsPerAxis; index++) {
          const [east, south] = [index % cellsPerAxis, Math.floor(index / cellsPerAxis)];
          const [i, j] = [i0 + east, j0 + cellsPerAxis - 1 - south];
          const map = [512 * i - 0.25, 512 * j - 0.25, 512 * i + 512.25, 512 * j + 512.25];
          const terrain = {
            world: getSamplePath(name),
            season,
            tier,
            cells: [
              [i, j],
              [i, j],
            ],
          };
          const image = await renderTestShot({
            terrain,
            view: 'albedo',
            size: [size, size],
            camera: { map },
          });
          // The outermost texels may lie on the cell's very edge.
          assertMatches(
            t,
            image,
            (x, y) =>
              Math.min(x, y) > 0 &&
              Math.max(x, y) < size - 1 &&
              expectedImage.at(east * size + x, south * size + y),
          );
        }
      });
    }
  });
}

for (const name of ['vtex', 'vtex-stock']) {
  describe(name, { skip }, () => {
    const { order, border, missingLevels, levels, tiles } = readJson(name, 'expected.json');

    test('every tile has its hash and agrees with lzma-js, and only the broken ones are rejected', async () => {
      using loader = await VtexTileLoader.open(getSamplePath(name));
      assert.deepEqual(loader.layout, { order, border });
      const store = await VtexStore.open(await openDiskDirectory(getSamplePath(name)));
      assert.deepEqual(loader.store.missingLevels, missingLevels);
      for (const tile of tiles) {
        if (missingLevels.includes(tile.level)) assert.equal(await loader.readTile(tile), undefined);
        else if (tile.broken)
          await assert.rejects(
            loader.readTile(tile),
            new RegExp(`static.vtex${tile.level}: tile ${tile.index} `),
          );
        else {
          assert.equal(hash('sha256', await loader.readTile(tile)), tile.sha256);
          assertAgreesWithLzmaJs(await store.read(store.locateTile(tile, order)));
        }
      }
    });

    test('verify names exactly the broken tiles', async () => {
      const { status, json: report } = await runFarfield([
        'vtex',
        'verify',
        getSamplePath(name),
        '--cross-check',
        '--json',
      ]);
      const expectedBroken = tiles
        .filter(({ broken, level }) => broken && !missingLevels.includes(level))
        .map(({ level, index }) => [level, index]);
      assert.deepEqual(
        [status, report().broken.map(({ level, index }) => [level, index]), report().disagreements],
        [Math.sign(expectedBroken.length), expectedBroken, []],
      );
    });

    for (const level of [0, 3, 6].filter((level) => !missingLevels.includes(level))) {
      test(`level ${level} is exported as the expected image`, async (t) => {
        const [x0, y0, x1, y1] = levels[level].window;
        const out = join(createTemporaryDirectory(), 'level.png');
        await runFarfield([
          'vtex',
          'export',
          getSamplePath(name),
          '--level',
          `${level}`,
          '--tiles',
          `${x0},${y0}:${x1},${y1}`,
          '--layer',
          '0',
          '--out',
          out,
        ]);
        assertMatches(
          t,
          decodeScreenshot(readFileSync(out)),
          readPng(name, `expected/level${level}-layer0.png`).at,
        );
      });

      test(`ring ${level} draws level ${level}`, async (t) => {
        const expectedImage = readPng(name, `expected/level${level}-layer0.png`);
        const [x0, y0, x1, y1] = levels[level].window;
        const tileMetres = ((128 - 2 * border) * 2 ** level) / 256;
        const map = [
          -256 + x0 * tileMetres,
          256 - (y1 + 1) * tileMetres,
          -256 + (x1 + 1) * tileMetres,
          256 - y0 * tileMetres,
        ];
        const nearField = { vtex: getSamplePath(name), origin: [-256, 256] };
        const image = await renderTestShot({
          terrain: { world: getSamplePath('forza-small'), nearField },
          view: 'albedo',
          size: [expectedImage.width, expectedImage.height],
          camera: { map },
        });
        assertMatches(t, image, expectedImage.at);
      });
    }
  });
}

describe('tiles and blocks', { skip }, () => {
  for (const mode of [1, 16]) {
    test(`each game-sized mode ${mode} tile has its CRC, and agrees with lzma-js`, () => {
      const bytes = new Uint8Array(readFileSync(getSamplePath(`tiles/game-mode${mode}.bin`)));
      for (const { offset, size, crc } of readJson(`tiles/game-mode${mode}.json`)) {
        const stored = bytes.subarray(offset, offset + size);
        assert.equal(getTileLayer(decodeTile(stored, crc), 2).length, 16384);
        assertAgreesWithLzmaJs(stored);
      }
    });
  }

  test('every BC7 vector decodes exactly', () => {
    for (const { block, rgba } of readJson('bc7-vectors.json')) {
      assert.equal(
        decodeRaster({ format: 'bc7', width: 4, height: 4, data: Uint8Array.fromHex(block) }).data.toHex(),
        rgba,
      );
    }
  });
});

test('BC7 encodes both photographs within 0.3 dB of Basis', { skip }, async (t) => {
  for (const name of ['ground037', 'rock023']) {
    const image = await readImageFile(getSamplePath('images', `${name}_alb_ht.png`));
    const [ours, basis] = [encodeRaster, convertWithBasis].map((encode) => {
      const { data } = decodeRaster(encode(image, 'bc7'));
      return (
        10 *
        Math.log10(
          (255 ** 2 * data.length) /
            data.reduce((sum, value, index) => sum + (value - image.data[index]) ** 2, 0),
        )
      );
    });
    t.diagnostic(`${name}: ${ours.toFixed(2)} dB against ${basis.toFixed(2)} dB`);
    assert.ok(ours >= basis - 0.3);
  }
});

/** Returns the colour at each texel of a sample photograph, resized to `side` x `side`. */
async function readPhotograph(name, side) {
  // The alpha is a height, which must not weight the resizing.
  const opaque = await sharp(getSamplePath('images', `${name}_alb_ht.png`))
    .removeAlpha()
    .toBuffer();
  const rgb = await sharp(opaque).resize(side, side).raw().toBuffer();
  return (x, y) => rgb.subarray(3 * (y * side + x), 3 * (y * side + x + 1));
}

test('both photographs keep their colour and the normals when fitted', { skip }, async (t) => {
  const { side, paint } = await createPaintableCell(4, createPackedGame);
  for (const [name, limit] of [
    ['rock023', 2],
    // Its hue changes with every texel, and the submap's slot has room for few new blocks.
    ['ground037', 4.6],
  ]) {
    const { report, meanError } = await paint(await readPhotograph(name, side));
    const deltaE = meanError();
    t.diagnostic(`${name}: CIEDE2000 ${deltaE.toFixed(2)}, normals ${report.normalError.toFixed(2)}°`);
    assert.ok(report.slots.some(({ unfitted, available }) => unfitted > available));
    assert.ok(report.slots.every(({ fits }) => fits));
    assert.ok(deltaE <= limit && report.normalError <= 0.5 && report.seamError <= 1);
  }
});

test('both photographs round-trip through 100 m of a cell', { skip }, async (t) => {
  const cells = { 4: await createPaintableCell(4), 5: await createPaintableCell(5) };
  for (const [name, tier, limit] of [
    ['rock023', 4, 2],
    ['rock023', 5, 2],
    ['ground037', 4, 2],
    // Its hue changes with every texel, and the game stores hue at half this tier's resolution.
    ['ground037', 5, 4],
  ]) {
    const { side, paint } = cells[tier];
    const { meanError } = await paint(await readPhotograph(name, side));
    const deltaE = meanError();
    t.diagnostic(`${name}, tier ${tier}: CIEDE2000 ${deltaE.toFixed(2)}`);
    assert.ok(deltaE <= limit);
  }
});

test("mean FLIP is within 0.001 of NVIDIA's", { skip }, async (t) => {
  for (const [name, expected] of Object.entries(readJson('flip', 'expected.json'))) {
    const { flip } = (
      await runFarfield([
        'diff',
        getSamplePath('flip', 'reference.png'),
        getSamplePath('flip', name),
        '--json',
      ])
    ).json();
    t.diagnostic(`${name}: off by ${Math.abs(flip - expected).toFixed(5)}`);
    assertClose(flip, expected, 0.001, name);
  }
});
