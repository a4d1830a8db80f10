/** Files that release 0.1.0 wrote. They are opened only through the built command line, library and Editor plugin. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { decodeRaster, openWorld, ProblemLog, parseSwatch, probeWorld } from 'farfield/data';
import { decode } from 'fast-png';
import { linearToSrgb, srgbToLinear } from '../core/image/srgb.ts';
import { assertClose } from './support/checks.ts';
import { openEditor } from './support/editor-page.ts';
import { createTemporaryDirectory, writeFiles } from './support/files.ts';
import { parseJson, readFixtureTree } from './support/gzipped-fixtures.ts';
import { createCliHelpers, hashDirectory, RED } from './support/painting.ts';

const files = readFixtureTree('version-1');
const expected = parseJson(files.get('expected.json'));
/** X and Z of the centre of the square that `paint.png` paints. */
const PAINTED_POINT = [192, 320];

/** Copies the fixtures to a new directory, so that each test may modify them. */
function createWorkspace() {
  const directory = writeFiles(createTemporaryDirectory(), files);
  const { run } = createCliHelpers(directory);
  const probePoint = async (...args) => (await run('probe', ...args, '--at', PAINTED_POINT.join()))[0];
  return { directory, run, probePoint };
}

function assertProbe(actual, expectedProbe) {
  for (const [name, value] of Object.entries(expectedProbe)) assertClose(actual[name], value, 1e-6, name);
}

/** The fixture's swatches are fitted, so the texels under `paint.png` depend on the fitter. They span 32 to 63. */
const isPaintedTexel = (texel) => [texel % 128, Math.floor(texel / 128)].every((index) => index >> 5 === 1);

/** Returns the mean difference, in 255ths, between the painted texels' albedo and the paint. */
function measurePaintError([mainmap, submap]) {
  let errorSum = 0;
  for (let texel = 0; texel < 128 * 128; texel++)
    if (isPaintedTexel(texel))
      for (const [channel, paint] of RED.entries()) {
        const albedo = srgbToLinear(submap[4 * texel + channel] / 255) * (mainmap[4 * texel + 3] / 255) ** 2;
        errorSum += Math.abs(255 * linearToSrgb(albedo) - paint);
      }
  return errorSum / (3 * 32 * 32);
}

/** Swatches are build output: the paint must be at least as accurate as the fixture's, and other texels nearly the same. */
function assertMatchesFixtureMod(modDirectory) {
  const names = Object.keys(hashDirectory(join(modDirectory, 'tracks'))).sort();
  const fixturePaths = [...files.keys()].filter((path) => path.startsWith('mod/tracks/'));
  assert.deepEqual(
    names.map((name) => `mod/tracks/${name}`),
    fixturePaths.sort(),
  );
  const [actual, original] = [
    names.map((name) => readFileSync(join(modDirectory, 'tracks', name))),
    fixturePaths.map((path) => files.get(path)),
  ].map((swatches) => swatches.map((bytes) => decodeRaster(parseSwatch(bytes)).data));
  const listOtherBytes = (data) => [...data.filter((_, offset) => !isPaintedTexel(offset >> 2))];
  for (const [index, name] of names.entries())
    assertClose(listOtherBytes(actual[index]), listOtherBytes(original[index]), 2, name);
  const [actualError, originalError] = [actual, original].map(measurePaintError);
  assert.ok(actualError <= originalError && originalError < 2, `errors: ${actualError}, ${originalError}`);
}

test('a terrain applies its replacements over the shipped game', async () => {
  const { run, probePoint } = createWorkspace();
  await run('uninstall', 'game');
  const probe = await probePoint('modded.farfield');
  const { height, roughness } = expected.moddedProbe;
  assertProbe(probe, { height, roughness });
  assertClose(
    probe.albedo.map((value) => 255 * linearToSrgb(value)),
    RED,
    0.5,
    'albedo',
  );
});

test('a shot solves to its stored camera, and renders', { timeout: 400_000 }, async () => {
  const { directory, run } = createWorkspace();
  const { camera } = await run('match', 'north.shot.json');
  assertClose(camera.position, parseJson(files.get('north.shot.json')).camera.position, 0.01, 'position');
  const { size, view, problems } = await run('render', 'north.shot.json', '--out', 'render.png');
  assert.deepEqual([size, view, problems], [[128, 128], 'albedo', []]);
  const { data, channels } = decode(readFileSync(join(directory, 'render.png')));
  const getPixel = (x, y) => data.subarray(channels * (128 * y + x), channels * (128 * y + x) + 3);
  assertClose(getPixel(64, 10), [0, 0, 0], 0, 'sky');
  assert.ok(Math.max(...getPixel(64, 90)) > 30, 'the ground is not drawn');
});

test('a listing opens its world over HTTP', async (t) => {
  const server = createServer(({ url, method, headers }, response) => {
    const bytes = files.get(url.slice(1));
    if (!bytes) return response.writeHead(404).end();
    if (method === 'HEAD' || !headers.range)
      return response.writeHead(200, { 'content-length': bytes.length }).end(bytes);
    const [start, end] = headers.range.match(/\d+/g).map(Number);
    return response
      .writeHead(206, { 'content-range': `bytes ${start}-${end}/${bytes.length}` })
      .end(bytes.subarray(start, end + 1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const log = new ProblemLog();
  const world = await openWorld(`http://127.0.0.1:${server.address().port}/game`, log);
  const [probe] = await probeWorld(world, [PAINTED_POINT], { season: 'summer', tier: 1, log });
  assertProbe(probe, expected.moddedProbe);
  assert.deepEqual(log.all, []);
});

test("a mod's edits rebuild with no loss of accuracy", async () => {
  const { directory, run } = createWorkspace();
  rmSync(join(directory, 'mod/tracks'), { recursive: true });
  const report = await run('repaint', 'game', '--out', 'mod');
  assert.deepEqual([report.edits.map(({ map }) => map), report.files.length], [['albedo', 'submap'], 2]);
  assertMatchesFixtureMod(join(directory, 'mod'));
});

test('the exports and their sidecars repaint to the same mod', async () => {
  const { directory, run } = createWorkspace();
  for (const image of ['paint.png', 'submap.png']) await run('repaint', 'game', image, '--out', 'new-mod');
  assertMatchesFixtureMod(join(directory, 'new-mod'));
});

test('a baked store verifies and probes', async () => {
  const { run, probePoint } = createWorkspace();
  const { checked, broken } = await run('vtex', 'verify', 'store');
  assert.deepEqual([checked, broken], [3, []]);
  assertProbe(await probePoint('store.farfield'), expected.storeProbe);
  assertProbe(await probePoint('store/terrain.farfield'), expected.storeProbe);
});

test('a journal is migrated when its mod is installed again from another path', async () => {
  const { directory, run } = createWorkspace();
  assert.partialDeepStrictEqual((await run('installed', 'game')).mods, [{ name: 'mod', entryCount: 2 }]);
  await run('install', 'game', 'mod');
  const { mods } = await run('installed', 'game');
  assert.deepEqual(
    mods.map(({ id }) => id),
    [(await run('mod', 'list', 'mod')).id],
  );
  await run('uninstall', 'game', 'mod');
  assert.deepEqual(hashDirectory(join(directory, 'game')), expected.shippedHashes);
});

test('a journal lists its entries, and uninstall restores the shipped bytes', async () => {
  const { directory, run, probePoint } = createWorkspace();
  assert.partialDeepStrictEqual(await run('installed', 'game'), expected.installed);
  assertProbe(await probePoint('game'), expected.moddedProbe);
  assertProbe(await probePoint('game', '--shipped'), expected.shippedProbe);
  await run('uninstall', 'game');
  assert.deepEqual(hashDirectory(join(directory, 'game')), expected.shippedHashes);
  assert.deepEqual((await run('installed', 'game')).entries, []);
});

test("an Editor scene's recipe loads its terrain and is saved unchanged", { timeout: 400_000 }, async (t) => {
  const scene = parseJson(files.get('project/scene.json'));
  const { run, panel } = await openEditor(t, join(createWorkspace().directory, 'project'));
  await run(`await fake.openScene(${JSON.stringify(scene)}); fake.plugin.main(fake.editor);`);
  await panel.title('Terrain');
  assert.deepEqual(await run('return [scene.meshes.length, fake.record.errors]'), [2, []]);
  const [{ metadata }] = (await run('return fake.save()')).transformNodes;
  assert.partialDeepStrictEqual(metadata, scene.transformNodes[0].metadata);
});
