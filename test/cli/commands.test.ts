import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { zeros } from '../../core/io/byte-writer.ts';
import { TRACK_DIRECTORY, writeInstall } from '../../examples/writers/install.ts';
import { findBrowser } from '../../services/render/browser.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { decodeScreenshot, toSrgbBytes } from '../support/images.ts';
import { createWorldFiles, getHillHeight } from '../support/worlds.ts';

const FILES = createWorldFiles({ tiers: 2 });
const cwd = createTemporaryDirectory();
const ARCHIVE = `${TRACK_DIRECTORY}/GeoChunk0.minizip`;
const install = writeInstall(FILES);
writeFiles(join(cwd, 'Jeux vidéo/ゲーム #1'), install);
writeFiles(join(cwd, 'damaged'), writeInstall(FILES.with(0, { ...FILES[0], bytes: zeros(50) })));
writeFiles(join(cwd, 'cut'), new Map(install).set(ARCHIVE, install.get(ARCHIVE).subarray(0, 100)));
const GAME = 'Jeux vidéo/ゲーム #1';
const map = [287, 287, 289, 289];
writeFiles(cwd, {
  'empty/notes.txt': '',
  'typed/winter.FARFIELD': `\uFEFF${JSON.stringify(
    {
      version: 1,
      world: '..\\JEUX VIDÉO\\ゲーム #1\\',
      season: 'Winter',
      cells: [
        [0, -1],
        [0, 0],
      ],
    },
    null,
    1,
  ).replaceAll('\n', '\r\n')}`,
  'shots/a.shot.json': {
    version: 1,
    terrain: '..\\typed\\winter.farfield',
    size: [5, 3],
    view: 'albedo',
    camera: { map },
    screenshot: 'game.png',
  },
  'shots/cut.shot.json': { version: 1, terrain: { world: '../cut' }, camera: { map } },
  'future.farfield': { version: 7, world: GAME },
});
const run = (...args) => runFarfield(args, { cwd });

test('info lists cells, seasons and tiers', async () => {
  const { cells, seasons, tiers, problems } = (await run('info', GAME, '--json')).json();
  assert.deepEqual(
    [cells.map(({ i, j }) => `${i},${j}`), seasons, tiers, problems],
    [['-1,-1', '-1,0', '0,-1', '0,0'], ['summer', 'winter'], [1, 2], []],
  );
  assert.match(
    (await run('info', GAME)).stdout,
    /4 cells, from -1,-1 to 0,0[\s\S]*-1,0 +1 2 +summer, winter/,
  );
});

test('info --cell lists one cell in one season', async () => {
  const summer = (await run('info', GAME, '--cell', '-1,0', '--json')).json();
  assert.deepEqual(
    [summer.triangles, summer.maps.mainmap.tiers, summer.maps.gloss.tiers],
    [514, [1, 2], [1]],
  );
  assert.equal(
    (await run('info', GAME, '--cell', '-1,0', '--season', 'WINTER', '--json')).json().triangles,
    512,
  );
});

test('info --verify exits 1 and names a damaged entry, and 0 on an intact game', async () => {
  const damaged = await run('info', 'damaged', '--verify', '--json');
  assert.deepEqual([damaged.status, damaged.json().problems.map(({ file }) => file)], [1, [FILES[0].path]]);
  assert.equal((await run('info', GAME, '--verify')).status, 0);
});

test('probe prints points in the requested order, with the ground under the water', async () => {
  const probes = (
    await run('probe', GAME, '--at', '288,288', '--at', '-64,96', '--at', '320,32', '--json')
  ).json();
  assert.deepEqual(
    probes.map(({ x, waterHeight }) => [x, waterHeight]),
    [
      [288, 135],
      [-64, null],
      [320, null],
    ],
  );
  for (const { x, z, height } of probes) assertClose(height, getHillHeight(x, z), 0.01);
});

test('a terrain as typed on Windows gives the same answers as the plain options', async () => {
  const fromTerrainFile = await run('probe', 'typed/winter.FARFIELD', '--at', '5,5');
  assert.deepEqual(
    [fromTerrainFile.status, fromTerrainFile.stdout],
    [0, (await run('probe', GAME, '--season', 'winter', '--at', '5,5')).stdout],
  );
});

test('render writes the image that probe predicts', async () => {
  const { status, json } = await run('render', 'shots/a.shot.json', '--out', 'new/folder/a.png', '--json');
  assert.deepEqual([status, json().size], [0, [5, 3]]);
  const [{ albedo }] = (await run('probe', 'typed/winter.FARFIELD', '--at', '288,288', '--json')).json();
  assertClose(decodeScreenshot(readFileSync(join(cwd, 'new/folder/a.png'))).at(2, 1), toSrgbBytes(albedo), 2);
});

test("render does not write over the shot's screenshot, by any name", async () => {
  const screenshot = join(cwd, 'shots/game.png');
  await run('render', 'shots/a.shot.json', '--season', 'summer', '--out', screenshot);
  const before = readFileSync(screenshot);
  symlinkSync(join(cwd, 'shots'), join(cwd, 'linked'), 'junction');
  for (const out of ['shots/game.png', 'SHOTS/Game.PNG', 'linked/game.png']) {
    const { status, stderr } = await run('render', 'shots/a.shot.json', '--out', out);
    assert.deepEqual([status, readFileSync(screenshot)], [2, before]);
    assert.match(stderr, /output path equals input path .*game\.png/);
  }
});

for (const [args, message] of [
  [['info', 'nowhere'], /nowhere: there is no such file or directory/],
  [['info', 'empty'], /empty: no terrain here/],
  [['view', 'empty', '--no-open'], /empty: no terrain here/],
  [['view', 'cut', '--no-open'], /GeoChunk0\.minizip: truncated/],
  [['info', 'cut', '--json'], /GeoChunk0\.minizip: truncated/],
  [
    ['render', 'shots/cut.shot.json', '--out', 'x.png'],
    /cut.media.Tracks.Brio.GeoChunk0\.minizip: truncated/,
  ],
  [['info', 'future.farfield'], /future\.farfield: version: 7 is unknown; 1 is supported/],
  [['info', GAME, '--cell', '9,9'], /no cell 9,9; its cells run from -1,-1 to 0,0/],
  [['info', GAME, '--cell', '1.5,0'], /--cell.*Expected something like -1,0/],
  [['probe', GAME, '--at', '5000,0'], /no cell 9,0/],
  [['probe', GAME], /--at/],
  [['info', GAME, '--write-listing', `${GAME}/x.json`], /inside the game directory/],
  [['render', 'shots/a.shot.json', '--out', `${GAME}/media/x.png`], /inside the game directory/],

  [['example', '--out', 'empty'], /already exists/],
]) {
  test(`farfield ${args.join(' ')} exits 2 with the cause and no stack`, async () => {
    const { status, stdout, stderr } = await run(...args);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n\s+at /);
    assert.ok(!['x.png', `${GAME}/x.json`].some((path) => existsSync(join(cwd, path))));
  });
}

test('Edge is found where Windows keeps it, and a browser that does not start is named', async () => {
  const programs = writeFiles(createTemporaryDirectory(), { 'Microsoft/Edge/Application/msedge.exe': '' });
  assert.equal(
    findBrowser({ 'PROGRAMFILES(X86)': programs }),
    join(programs, 'Microsoft/Edge/Application/msedge.exe'),
  );
  const { status, stderr } = await runFarfield(['render', 'shots/a.shot.json', '--out', 'x.png'], {
    cwd,
    env: { ...process.env, FARFIELD_BROWSER: join(cwd, 'no-browser') },
  });
  assert.equal(status, 2);
  assert.match(stderr, /no-browser: the browser did not start/);
});
