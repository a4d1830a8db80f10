import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseJournalFile } from '../../../core/documents/journal-file.ts';
import { parseListing } from '../../../core/documents/listing-file.ts';
import { parseModFile } from '../../../core/documents/mod-file.ts';
import { parseShotFile } from '../../../core/documents/shot-file.ts';
import { parseSidecar } from '../../../core/documents/sidecar-file.ts';
import { parseStoreFile } from '../../../core/documents/store-file.ts';
import {
  getNearFieldSource,
  getSeasonVtex,
  mapTerrainPaths,
  overrideTerrain,
  parseTerrainDocument,
} from '../../../core/documents/terrain-document.ts';
import { text } from '../../../core/io/byte-writer.ts';
import { ProblemLog } from '../../../core/io/errors.ts';
import { assertRejectsCorruption, checkProperty } from '../../support/checks.ts';

const encodeDocument = (value) =>
  text(typeof value === 'string' ? value : JSON.stringify({ version: 1, ...value }));
const parseTerrain = (value) => parseTerrainDocument(encodeDocument(value), 'a.farfield');
const parseShot = (value) =>
  parseShotFile(
    encodeDocument({ terrain: 'a.farfield', camera: { map: [0, 0, 1, 1] }, ...value }),
    'a.shot.json',
  );

test('only the version and the world are required', () => {
  assert.deepEqual(parseTerrain({ world: 'game' }), { version: 1, world: 'game', season: 'summer', tier: 5 });
  assert.deepEqual(parseTerrain({ world: 'game', nearField: { vtex: 'vt' } }).nearField.rings, {
    texels: 2048,
    fade: 0.05,
  });
  const { view, lighting } = parseShot({});
  assert.deepEqual(
    [view, lighting],
    ['lit', { sunAzimuthDegrees: 135, sunElevationDegrees: 45, exposure: 1 }],
  );
});

test('a byte-order mark, CR LF and letter case change nothing', () => {
  assert.deepEqual(
    parseTerrain('\uFEFF{\r\n"version": 1,\r\n"world": "game",\r\n"season": "Winter"\r\n}\r\n'),
    parseTerrain({ world: 'game', season: 'winter' }),
  );
});

test('a validation error names its file and its field', () => {
  const camera = { position: [0, 9, 0], target: [0, 0, 0] };
  for (const [parse, value, message] of [
    [parseTerrain, {}, /^a.farfield: world: is missing$/],
    [parseTerrain, { world: 'g', seasn: 'winter' }, /seasn: is not a known field/],
    [parseTerrain, { world: 'g', season: 'fall' }, /season: .*"autumn"/],
    [parseTerrain, { world: 'g', nearField: { vtex: 'v', rings: { fade: 5 } } }, /nearField\.rings\.fade: /],
    [parseTerrain, { version: 2, place: 'g' }, /^a.farfield: version: 2 is unknown; 1 is supported$/],
    [parseTerrain, '{"version": 1, "world": "C:\\Games"}', /not valid JSON.*write each backslash twice/],
    [parseTerrain, '{"version": 1, "world": "..\\forza"}', /world: holds a control character.*backslash/],
    [parseShot, { camera: { position: [0, 9, 0] } }, /^a.shot.json: camera\.target: is missing$/],
    [parseShot, { camera: { ...camera, verticalFovDegrees: 200 } }, /camera\.verticalFovDegrees: /],
    [parseShot, { camera: { ...camera, target: camera.position } }, /camera\.target: is the same point/],
    [parseShot, { camera: { map: [0, 0, 5] } }, /camera\.map/],
    [parseShot, { camera: undefined }, /camera: is missing/],
    [parseShot, { terrain: { world: 'g', tier: 9 } }, /terrain\.tier: /],
    [parseShot, { size: [100000, 5] }, /size\[0\]: /],
  ]) {
    assert.throws(() => parse(value), { name: 'InputError', message });
  }
});

test('overrides are merged into a terrain field by field, and are validated', () => {
  const base = parseTerrain({ world: 'g', nearField: { vtex: 'vt', rings: { texels: 512 } } });
  const { season, nearField } = overrideTerrain(base, {
    season: 'winter',
    nearField: { rings: { fade: 0.2 } },
  });
  assert.deepEqual([season, nearField.vtex, nearField.rings], ['winter', 'vt', { texels: 512, fade: 0.2 }]);
  assert.deepEqual(overrideTerrain(base, { nearField: false }).nearField, {
    ...base.nearField,
    enabled: false,
  });
  assert.throws(() => overrideTerrain(base, { tier: 0 }), /tier: /);
});

test("the near field is the game's unless a vtex is named, and can be switched without losing it", () => {
  const getSource = (nearField, overrides = {}) =>
    getNearFieldSource(overrideTerrain(parseTerrain({ world: 'g', nearField }), overrides));
  assert.equal(getSource(undefined), 'game');
  assert.equal(getSource({ rings: { texels: 512 } }), 'game');
  assert.equal(getSource({ vtex: 'vt' }), 'vtex');
  assert.equal(getSource({ vtex: 'vt', source: 'Game' }), 'game');
  assert.equal(getSource({ vtex: 'vt', enabled: false }), 'off');
  assert.equal(getSource(undefined, { nearField: false }), 'off');
  assert.equal(getSource({ source: 'game', enabled: false }, { nearField: { vtex: 'other' } }), 'vtex');
  assert.throws(() => getSource({ source: 'vtex' }), /nearField\.vtex: is missing, but source is "vtex"/);
});

test('a season may have a vtex of its own, whose path is mapped like the others', () => {
  const nearField = { vtex: 'vt', seasons: { winter: 'snow' } };
  const getMappedVtex = (season) =>
    getSeasonVtex(mapTerrainPaths(parseTerrain({ world: 'g', season, nearField }), (path) => `/${path}`));
  assert.deepEqual(['autumn', 'winter'].map(getMappedVtex), ['/vt', '/snow']);
});

test('a listing cannot lead out of its directory', () => {
  assert.throws(
    () => parseListing(encodeDocument({ files: ['a/../../b'] }), 'l.json'),
    /files\[0\]: leads out/,
  );
});

const placement = { origin: [0, 0], texelMetres: [1, 1] };
const hash = 'a'.repeat(64);
const DOCUMENTS = [
  [parseShotFile, parseShot({ points: [{ pixel: [1, 2], world: [3, 4, 5] }] })],
  [
    parseTerrainDocument,
    {
      world: 'g',
      cells: [
        [0, 0],
        [1, 1],
      ],
      nearField: { vtex: 'v', rings: { texels: 64 } },
    },
  ],
  [parseListing, { files: ['a/b'] }],
  [parseStoreFile, { ...placement, texelMetres: 1, layout: 'colour', order: 'row', border: 0 }],
  [
    parseSidecar,
    {
      map: 'albedo',
      cells: [
        [0, 0],
        [0, 0],
      ],
      season: 'summer',
      tier: 5,
      bounds: [0, 0, 1, 1],
      size: [1, 1],
      sources: { a: 1 },
      picture: 2,
    },
  ],
  [
    parseModFile,
    { edits: [{ id: 'a', map: 'albedo', season: 'all', ...placement }], swatches: { 'tracks/a.pb': [hash] } },
  ],
  [parseJournalFile, { entries: [{ path: 'a', archive: 'b', mod: 'c', shipped: hash, installed: hash }] }],
];

test('damage to any document, or any value in any of its fields, gives an InputError', async () => {
  for (const [parse, fields] of DOCUMENTS) {
    const document = { version: 1, ...fields };
    parse(encodeDocument(document), 'a');
    await assertRejectsCorruption(encodeDocument(document), (bytes) => parse(bytes, 'a'));
    await checkProperty(
      fc.asyncProperty(fc.constantFrom(...Object.keys(document)), fc.jsonValue(), async (field, value) => {
        const log = new ProblemLog();
        await log.attempt('a', () => parse(encodeDocument({ ...document, [field]: value }), 'a'));
        for (const { reason } of log.all) assert.ok(reason.startsWith(field), reason);
      }),
    );
  }
});

test('no name in a mod or a journal can lead out of its directory', () => {
  const [[, { edits }], [, { entries }]] = DOCUMENTS.slice(-2);
  for (const name of ['../x', 'tracks/../../x.pb', 'tracks\\..\\x.pb', '/x.pb', 'C:x']) {
    assert.throws(
      () => parseModFile(encodeDocument({ version: 1, edits: [{ ...edits[0], id: name }] }), 'a'),
      /edits\[0\]\.id/,
    );
    assert.throws(
      () => parseModFile(encodeDocument({ version: 1, edits, swatches: { [name]: [] } }), 'a'),
      /swatches/,
    );
    assert.throws(
      () =>
        parseJournalFile(encodeDocument({ version: 1, entries: [{ ...entries[0], shipped: name }] }), 'a'),
      /shipped/,
    );
  }
});
