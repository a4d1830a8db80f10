/** Builds a copy of the project with one more line in the registry, and runs its command line on the second game. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { decode, encode } from 'fast-png';
import { encodeRaster } from '../../../core/codecs/raster.ts';
import { assertClose } from '../../support/checks.ts';
import { createTemporaryDirectory, ROOT, writeFiles } from '../../support/files.ts';
import { GROUND_HEIGHT, MAP_SIZE } from '../../support/plain-game.ts';
import { paintRaster } from '../../support/worlds.ts';

const LAYERS = ['core', 'materials', 'loaders', 'services', 'plugin', 'cli'];
const REGISTRATION = "export { plain } from '../../test/support/plain-game.ts';\n";
const [WEST_COLOUR, EAST_COLOUR, PAINT_COLOUR] = [
  [60, 160, 80],
  [40, 90, 200],
  [200, 40, 90],
];

const cwd = createTemporaryDirectory();
const runNode = (...args) => promisify(execFile)(process.execPath, args, { cwd });
const runCommand = async (...args) => (await runNode('dist/node/cli.js', ...args)).stdout;

for (const path of [
  ...LAYERS,
  ...['examples', 'scripts', 'package.json', 'tsconfig.json', 'test/support/plain-game.ts'],
])
  cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
appendFileSync(join(cwd, 'core/games/registry.ts'), REGISTRATION);
await runNode('scripts/build.ts');

const encodeMap = (getTexel) => encodeRaster(paintRaster(MAP_SIZE, getTexel), 'bc7').data;
writeFiles(join(cwd, 'world'), {
  'tracks/mainmap.pb': encodeMap(() => [128, 128, 0, 255]),
  'tracks/submap.pb': encodeMap((column) => [...(column < MAP_SIZE / 2 ? WEST_COLOUR : EAST_COLOUR), 255]),
  'tracks/gloss.pb': encodeMap(() => [200, 0, 0, 255]),
});

/** Renders the cell from above through the scene loader, and checks the centres of its four quadrants, north-west first. */
async function assertQuadrantColours(terrain, expectedColours) {
  writeFiles(cwd, {
    'top.shot.json': {
      version: 1,
      terrain: { version: 1, ...terrain },
      size: [64, 64],
      view: 'albedo',
      camera: { map: [0, 0, 512, 512] },
    },
  });
  await runCommand('render', 'top.shot.json', '--out', 'top.png');
  const { data, width, channels } = decode(readFileSync(join(cwd, 'top.png')));
  for (const [quadrant, expected] of expectedColours.entries()) {
    const offset = channels * ((16 + 32 * (quadrant >> 1)) * width + 16 + 32 * (quadrant & 1));
    assertClose([...data.subarray(offset, offset + 3)], expected, 3, `quadrant ${quadrant}`);
  }
}

test('a second game is detected, listed and probed', async () => {
  const { cells } = JSON.parse(
    await runCommand('info', 'world', '--json', '--write-listing', 'listing.json'),
  );
  assert.equal(cells.length, 1);
  const { files } = JSON.parse(readFileSync(join(cwd, 'listing.json'), 'utf8'));
  assert.deepEqual(files.toSorted(), ['tracks/gloss.pb', 'tracks/mainmap.pb', 'tracks/submap.pb']);
  const [{ height }] = JSON.parse(await runCommand('probe', 'world', '--at=100,100', '--json'));
  assert.equal(height, GROUND_HEIGHT);
});

test('a second game loads and renders in Chromium', () =>
  assertQuadrantColours({ world: 'world' }, [WEST_COLOUR, EAST_COLOUR, WEST_COLOUR, EAST_COLOUR]));

test('a second game is repainted into files of its own format, which then render', async () => {
  await runCommand('export', 'world', '--cells', '0,0', '--out', 'cell.png');
  const image = decode(readFileSync(join(cwd, 'cell.png')));
  for (let row = 0; row < image.height / 2; row++)
    for (let column = 0; column < image.width / 2; column++)
      image.data.set(PAINT_COLOUR, image.channels * (row * image.width + column));
  writeFileSync(join(cwd, 'cell.png'), encode(image));

  const { files } = JSON.parse(await runCommand('repaint', 'world', 'cell.png', '--out', 'mod', '--json'));
  assert.ok(files.includes('tracks/submap.pb'), `${files}`);
  assert.equal(readFileSync(join(cwd, 'mod/tracks/submap.pb')).length, MAP_SIZE ** 2);
  await assertQuadrantColours({ world: 'world', replacements: 'mod' }, [
    PAINT_COLOUR,
    EAST_COLOUR,
    WEST_COLOUR,
    EAST_COLOUR,
  ]);
});

test('a command that a game does not implement is refused, and an unknown directory names every game', async () => {
  await assert.rejects(runCommand('uninstall', 'world'), /world: game "plain" does not support install/);
  await assert.rejects(runCommand('doctor', 'world'), /world: game "plain" has no doctor checks/);
  await assert.rejects(runCommand('info', 'scripts'), /GeoChunk0\.minizip.*; or tracks\/mainmap\.pb/);
});

test("only the registries and the export of parseSwatch import Forza's directory", () => {
  const importers = globSync(`{${LAYERS}}/**/*.{ts,tsx}`, { cwd: ROOT })
    .filter((path) => /(from |import\()'[./\w]*\/forza\//.test(readFileSync(join(ROOT, path), 'utf8')))
    .map((path) => path.replaceAll('\\', '/'));
  assert.deepEqual(importers.sort(), [
    'core/games/doctor-registry.ts',
    'core/games/registry.ts',
    'loaders/data.ts',
  ]);
});
