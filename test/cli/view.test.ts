import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { TRACK_DIRECTORY, writeInstall } from '../../examples/writers/install.ts';
import { startView } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createWorldFiles } from '../support/worlds.ts';

const home = createTemporaryDirectory();
const install = writeInstall(createWorldFiles({ side: 1 }));
const game = writeFiles(join(home, 'game'), new Map(install).set('save.txt', 'private'));
const other = writeFiles(join(home, 'other'), install);
const ARCHIVE = `${TRACK_DIRECTORY}/GeoChunk0.minizip`;

async function startWorkbench(t) {
  const url = new URL(await startView(t, [game, '--port', '0']));
  /** Returns each line of the response: the events, then the outcome. */
  const post = async (name, input) => {
    const response = await fetch(`${url}api/${name}`, { method: 'POST', body: JSON.stringify(input) });
    return (await response.text())
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  };
  const call = async (name, input) => (await post(name, input)).at(-1);
  const getStatus = async (path, options) => {
    const clientRequest = request({ host: url.hostname, port: url.port, path, ...options }).end(
      options?.method === 'POST' ? '[]' : undefined,
    );
    return (await once(clientRequest, 'response'))[0].resume().statusCode;
  };
  return { url, post, call, getStatus };
}

test('the server listens on loopback, answers ranges, and serves only the terrain files of what was opened', async (t) => {
  const { url, call, getStatus } = await startWorkbench(t);
  const { route } = (await call('mount', [game, 'world'])).value;
  const part = await fetch(`${url}${route}/${ARCHIVE}`, { headers: { range: 'bytes=0-3' } });
  assert.deepEqual([url.hostname, part.status, await part.text()], ['127.0.0.1', 206, 'PGZP']);
  assert.equal(
    await getStatus(`${url.pathname}${route}/${ARCHIVE}`, { headers: { range: 'bytes=99999999-' } }),
    416,
  );
  for (const path of ['save.txt', 'media%2F..%2Fsave.txt', `..%2Fother/${ARCHIVE}`]) {
    assert.equal(await getStatus(`${url.pathname}${route}/${path}`), 404, path);
  }
});

test('every route rejects a missing token, a foreign Host and a foreign Origin', async (t) => {
  const { url, call, getStatus } = await startWorkbench(t);
  const { route } = (await call('mount', [game, 'world'])).value;
  for (const [method, path] of [
    ['GET', ''],
    ['GET', 'workbench-page.js'],
    ['HEAD', `${route}/${ARCHIVE}`],
    ['POST', 'api/start'],
  ]) {
    const statuses = [
      await getStatus(url.pathname + path, { method }),
      await getStatus(`/${path}`, { method }),
      await getStatus(url.pathname + path, { method, headers: { host: 'farfield.example' } }),
      await getStatus(url.pathname + path, { method, headers: { origin: 'http://farfield.example' } }),
    ];
    assert.deepEqual(statuses, [200, 403, 403, 403], path);
  }
});

test('the server reads and writes only where the user chose, only terrain files, and never in a game', async (t) => {
  const { call } = await startWorkbench(t);
  const settings = { version: 1, world: game };
  const saved = join(home, 'a.farfield');
  await call('choose', ['chosen', home]);
  const chosen = join(home, 'chosen');
  for (const [name, input] of [
    ['mount', [other, 'world']],
    ['readTerrain', { path: other }],
    ['waitForChange', { path: saved }],
    ['saveTerrain', { path: saved, terrain: settings }],
    ['exportGlb', { out: chosen, terrain: { ...settings, replacements: other } }],
    ['installMod', { world: game, mod: other }],
    ['compareShots', { shots: [chosen], out: chosen, overrides: { replacements: other } }],
  ]) {
    assert.match((await call(name, input)).inputError.reason, /has not been opened or chosen/, name);
  }
  for (const [path, reason] of [
    [join(home, 'notes.txt'), /as a \.farfield file/],
    [join(game, 'a.farfield'), /inside the game directory/],
  ]) {
    await call('choose', [path, '']);
    assert.match((await call('saveTerrain', { path, terrain: settings })).inputError.reason, reason);
    assert.ok(!existsSync(path));
  }
  assert.ok(!existsSync(saved));
  assert.deepEqual((await call('choose', ['a.farfield', home])).value, { path: saved, exists: false });
  assert.deepEqual(await call('saveTerrain', { path: saved, terrain: settings }), {});
  assert.equal((await call('readTerrain', { path: saved })).value.world, game);
});

test('an operation in a thread streams its progress, then its result', async (t) => {
  const { post, call } = await startWorkbench(t);
  const { path: out } = (await call('choose', ['baked', home])).value;
  const lines = await post('bakeVtex', { terrain: { version: 1, world: game, tier: 1 }, out });
  const { tiles } = lines.at(-1).value;
  assert.ok(tiles > 0);
  assert.deepEqual(lines.findLast(({ event }) => event?.type === 'progress').event, {
    type: 'progress',
    stage: 'Packing tiles',
    doneCount: tiles,
    totalCount: tiles,
  });
  assert.match((await call('bakeVtex', { out })).inputError.reason, /^terrain: is missing/);
});

test('when the default port is taken, another is used', async (t) => {
  const [first, second] = [await startView(t, [game]), await startView(t, [game])];
  assert.notEqual(new URL(first).port, new URL(second).port);
  assert.equal((await fetch(second)).status, 200);
});
