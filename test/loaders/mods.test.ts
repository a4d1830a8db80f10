/** How readers show mods: several at once, unbuilt, installed, packed, and changing under a loaded terrain. */
import assert from 'node:assert/strict';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { listWorldFiles } from '../../core/games/find-game.ts';
import { encodeEdit } from '../../core/repaint/stored-edit.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import { operations } from '../../services/runners/local-runner.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createSquareEdit } from '../support/layers.ts';
import { bundleApp, openApp } from '../support/library-page.ts';
import { createCliHelpers, RED } from '../support/painting.ts';
import { createWorldFiles } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getPath = (...parts) => join(cwd, ...parts);
const { run, refuses, colourAt } = createCliHelpers(cwd);
const gameFiles = writeInstall(createWorldFiles({ tiers: 2 }));
writeFiles(getPath('game'), gameFiles);
const BLUE = [30, 60, 220];
/** The north-west corners of two 64 m squares in cell 0,0, and their centres. */
const [WEST, EAST] = [
  [96, 160],
  [352, 160],
];
const [WEST_CENTRE, EAST_CENTRE] = ['128,128', '384,128'];

/** Adds a stroke to a mod, and builds nothing. */
async function paint(name, origin, colour, properties) {
  const mod = getPath(name);
  await operations.createMod({ mod });
  const images = [await encodeEdit(createSquareEdit(origin, 64, colour, properties))];
  await operations.changeMod({ mod, change: { type: 'paint', season: 'summer', images } });
}

test('repeated --with composes unbuilt mods by their edits, in order', async () => {
  await paint('red', WEST, RED);
  await paint('red', EAST, RED);
  await paint('blue', EAST, BLUE);
  const getColours = (...mods) =>
    Array.fromAsync([WEST_CENTRE, EAST_CENTRE], (point) =>
      colourAt('game', point, ...mods.flatMap((mod) => ['--with', mod])),
    );
  assertClose((await getColours('red', 'blue')).flat(), [...RED, ...BLUE], 2);
  assertClose((await getColours('blue', 'red')).flat(), [...RED, ...RED], 2);
});

test("a mod's damaged swatch is built again, and a plain directory that collides is refused", async () => {
  await paint('built', WEST, RED);
  const { files } = await run('repaint', 'game', '--out', 'built');
  cpSync(getPath('built/tracks'), getPath('plain/tracks'), { recursive: true });
  for (const name of files) writeFileSync(getPath('built', name), 'damaged');
  assertClose(await colourAt('game', WEST_CENTRE, '--with', 'built'), RED, 2);
  await refuses(
    ['probe', 'game', '--at', WEST_CENTRE, '--with', 'built', '--with', 'plain'],
    /plain: plain swatches cannot be composed with .*built, which also changes the maps of cell 0,0/,
  );
  await paint('distant', [-300, -300], BLUE);
  assertClose(await colourAt('game', WEST_CENTRE, '--with', 'plain', '--with', 'distant'), RED, 2);
});

test('with its journal deleted, an installed mod is not read as the shipped ground', async () => {
  const track = join(writeFiles(getPath('unjournalled'), gameFiles), 'media/Tracks/Brio');
  await paint('lost', WEST, RED);
  await run('install', 'unjournalled', 'lost');
  rmSync(join(track, 'farfield-journal'), { recursive: true });
  await refuses(
    ['export', 'unjournalled', '--cells', '0,0', '--out', 'lost.png'],
    /have the store verify the game's files/,
  );
  assert.ok(!readdirSync(cwd).includes('lost.png'));
});

test('a loaded terrain follows a mod, installed or over a baked store, and uploads only the maps that change', {
  timeout: 400_000,
}, async (t) => {
  const game = writeFiles(getPath('served'), gameFiles);
  await run('vtex', 'bake', 'served', '--out', 'store');
  await paint('live', WEST, RED);
  await run('install', 'served', 'live');
  const pack = (name) => run('mod', 'pack', 'live', '--out', name);
  await pack('installed.zip');
  await paint('live', WEST, BLUE, { restores: true });
  await pack('restored.zip');
  await paint('live', WEST, BLUE);
  await pack('blue.zip');
  writeFiles(cwd, {
    'served.listing.json': { version: 1, files: await listWorldFiles(await openDiskDirectory(game)) },
    'terrain.farfield': {
      version: 1,
      world: 'served',
      cells: [
        [-1, -1],
        [0, 0],
      ],
    },
  });
  const { page, snap } = await openApp(t, await bundleApp(cwd));
  const getColour = async () => (await snap([128, 135, 127], [128, 120, 128])).at(80, 60);
  const load = (options) =>
    page.evaluate(async (given) => {
      globalThis.terrain?.root.dispose();
      await load(given);
    }, options);
  /** Returns the number of textures that were uploaded. */
  const replace = (mod, options) =>
    page.evaluate(
      async (args) => {
        const gl = engine._gl;
        let uploadCount = 0;
        for (const name of ['texSubImage2D', 'compressedTexSubImage2D'])
          gl[name] = (target, mip, ...rest) => {
            if (mip === 0) uploadCount++;
            WebGL2RenderingContext.prototype[name].call(gl, target, mip, ...rest);
          };
        await terrain.replace(...args);
        return uploadCount;
      },
      [mod, options],
    );

  await load({ shipped: true });
  const shippedColour = await getColour();
  await load({ replacements: 'installed.zip' });
  assertClose(await getColour(), RED, 3);
  assert.equal(await replace('installed.zip'), 0);
  assert.equal(await replace('blue.zip'), 2, "only one cell's mainmap and submap change");
  assertClose(await getColour(), BLUE, 3);
  await replace('blue.zip', { isHidden: true });
  assertClose(await getColour(), shippedColour, 0, 'hidden');
  await replace('restored.zip');
  assertClose(await getColour(), shippedColour, 0, 'restored');
  await replace(undefined);
  assertClose(await getColour(), RED, 3, 'closed, and so as installed');

  await load({ farField: { vtex: 'store' }, shipped: true });
  const storedColour = await getColour();
  await replace('blue.zip');
  assertClose(await getColour(), BLUE, 3, 'over the store');
  await replace(undefined);
  assertClose(await getColour(), storedColour, 0, 'the store again');
});
