import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { ProblemLog } from '../../core/io/errors.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { bakeVtex } from '../../services/vtex/bake-vtex.ts';
import { packVtex } from '../../services/vtex/pack-vtex.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const readFiles = (name) =>
  readdirSync(join(cwd, name)).map((file) => [file, readFileSync(join(cwd, name, file))]);

async function interruptAfter(tileCount, write) {
  const controller = new AbortController();
  const onProgress = (doneCount) => {
    if (doneCount >= tileCount) controller.abort();
    controller.signal.throwIfAborted();
  };
  await assert.rejects(write({ signal: controller.signal, onProgress }), { name: 'AbortError' });
}

test('a bake that resumes after an install or an uninstall equals a new bake', async () => {
  const world = writeFiles(join(cwd, 'game'), writeInstall(createWorldFiles()));
  const bake = (name, progress = {}) =>
    bakeVtex(join(cwd, name), { version: 1, world, season: 'summer', tier: 1 }, new ProblemLog(), progress);
  const shippedWorld = await openWorld(world, new ProblemLog());
  const [mainmap] = shippedWorld.getMapsByName(shippedWorld.cells[1], 'summer').mainmap;
  const swatch = await mainmap.read();
  const [replacement] = shippedWorld.getMapsByName(shippedWorld.cells[1], 'winter').mainmap;
  writeFiles(join(cwd, 'mod'), {
    [mainmap.path]: shippedWorld.encodeSwatchFile({ ...swatch, data: (await replacement.read()).data }),
  });
  const env = { ...process.env, FARFIELD_CACHE: createTemporaryDirectory() };
  for (const args of [
    ['install', 'game', 'mod'],
    ['uninstall', 'game'],
  ]) {
    const [resumedName, expectedName] = [`${args[0]}-resumed`, `${args[0]}-expected`];
    await interruptAfter(3, (progress) => bake(resumedName, progress));
    const { status, stderr } = await runFarfield(args, { cwd, env });
    assert.equal(status, 0, stderr);
    assert.equal((await bake(resumedName)).resumed, 1);
    await bake(expectedName);
    assert.deepEqual(readFiles(resumedName), readFiles(expectedName));
  }
});

const image = join(cwd, 'image.png');
const writeImage = (bottomRed) =>
  writeFileSync(image, encode(paintRaster(260, (x, y) => [y < 256 ? x >> 1 : bottomRed, y >> 1, 9, 255])));
const packImage = (name, progress = {}) =>
  packVtex({ image, out: join(cwd, name), origin: [0, 0], texelMetres: 1 }, new ProblemLog(), progress);

test('a pack redoes the tiles of a changed image, or of a truncated level file', async () => {
  writeImage(0);
  await interruptAfter(13, (progress) => packImage('changed', progress));
  writeImage(255);
  await interruptAfter(13, (progress) => packImage('truncated', progress));
  truncateSync(join(cwd, 'truncated/static.vtex1'), 5);
  assert.deepEqual([(await packImage('changed')).resumed, (await packImage('truncated')).resumed], [8, 6]);
  await packImage('unchanged');
  for (const name of ['changed', 'truncated']) assert.deepEqual(readFiles(name), readFiles('unchanged'));
});

test("a pack resumes after a kill during each atomic write, and keeps the user's files", async () => {
  writeImage(0);
  await packImage('expected');
  const getTemporaryName = (name) => `${name}.${crypto.randomUUID()}.tmp`;
  writeFiles(join(cwd, 'first'), { [getTemporaryName('farfield-unfinished.jsonl')]: '{"com' });
  await packImage('first');
  assert.deepEqual(readFiles('first'), readFiles('expected'));

  const userName = getTemporaryName('notes.txt');
  await interruptAfter(18, (progress) => packImage('last', progress));
  for (const name of ['farfield-unfinished.jsonl', 'farfield-store.json', 'static.vtex_idx'])
    writeFiles(join(cwd, 'last'), { [getTemporaryName(name)]: 'partial' });
  writeFiles(join(cwd, 'last'), { [userName]: 'notes' });
  assert.equal((await packImage('last')).resumed, 18);
  rmSync(join(cwd, 'last', userName));
  assert.deepEqual(readFiles('last'), readFiles('expected'));

  writeFiles(join(cwd, 'occupied'), { [userName]: 'notes' });
  await assert.rejects(packImage('occupied'), /not empty/);
  assert.deepEqual(readdirSync(join(cwd, 'occupied')), [userName]);
});
