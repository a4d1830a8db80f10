import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getTexel } from '../../../core/codecs/raster.ts';
import { halveRaster, sampleSwatch } from '../../../core/image/filtering.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../../../core/image/srgb.ts';
import { InputError, ProblemLog } from '../../../core/io/errors.ts';
import { alignWindingWithNormals, createFlatSquare } from '../../../core/math/geometry.ts';
import { getRangeAround } from '../../../core/world/cells.ts';
import { buildMipChain, readTiers } from '../../../core/world/mip-chain.ts';
import { getStandardUvTransform } from '../../../core/world/uv-transform.ts';
import { convertWithBasis } from '../../../loaders/vtex/node/basis.ts';
import { assertClose } from '../../support/checks.ts';
import { paintRaster } from '../../support/worlds.ts';

const createStripes = (size) => paintRaster(size, (x) => (x % 2 ? [255, 255, 255, 255] : [0, 0, 0, 0]));
const createTier = (tier, size) => ({
  tier,
  path: `q${tier}`,
  swatch: { ...convertWithBasis(createStripes(size), 'bc7'), isSrgb: false },
});

test('the standard UV transform is the one observed in the game', () => {
  assertClose(getStandardUvTransform({ i: -3, j: 5 }).offset, [2.99756, 5.99463], 1e-5);
});

test('sRGB is decoded before filtering, alpha is not, and edges clamp', () => {
  const swatch = { ...paintRaster(2, (x) => (x ? [128, 255, 255, 128] : [0, 0, 0, 0])), isSrgb: true };
  assertClose(sampleSwatch(swatch, [0.5, 0.5]), [0.2159 / 2, 0.5, 0.5, 64 / 255], 1e-4);
  assertClose(sampleSwatch(swatch, [-3, 0]), [0, 0, 0, 0], 0);
});

test('every sRGB byte round-trips through linear light', () => {
  assert.deepEqual(
    Array.from(LINEAR_BY_SRGB_BYTE, encodeSrgbByte),
    Array.from({ length: 256 }, (_, byte) => byte),
  );
});

test('mips are averaged in linear light', () => {
  assert.deepEqual(getTexel(halveRaster(createStripes(2), { isSrgb: true }), 0, 0), [188, 188, 188, 127]);
  assert.deepEqual(
    getTexel(halveRaster(createStripes(2), { isSrgb: false, alphaIsRoot: true }), 0, 0),
    [127, 127, 127, 180],
  );
});

test('tiers are used unchanged, and missing mips are generated in their format', () => {
  const tiers = [createTier(3, 64), createTier(1, 16)];
  const { tier, levels } = buildMipChain('mainmap', tiers);
  assert.deepEqual(
    [tier, levels.map(({ width, format }) => `${width} ${format}`)],
    [3, [64, 32, 16, 8, 4, 2, 1].map((width) => `${width} bc7`)],
  );
  assert.ok(levels[0] === tiers[0].swatch && levels[2] === tiers[1].swatch);
  for (const generated of [levels[1], levels[6]])
    assertClose(getTexel(generated, 0, 0), [128, 128, 128, 180], 2);
});

test('a map in a format that we cannot encode is decoded whole', () => {
  const swatch = {
    format: 'bc4',
    width: 4,
    height: 4,
    isSrgb: false,
    data: Uint8Array.of(90, 90, 0, 0, 0, 0, 0, 0),
  };
  const { levels } = buildMipChain('gloss', [{ tier: 1, path: '', swatch }]);
  assert.deepEqual(
    levels.map((level) => [level.format, getTexel(level, 0, 0)[0]]),
    Array(3).fill(['rgba8', 90]),
  );
});

test('the tier is a maximum, a damaged tier falls back to the next, and a finer one is the last resort', async () => {
  const refs = [2, 3, 4, 5].map((tier) => ({
    tier,
    path: `q${tier}`,
    read: async () => (tier === 4 ? Promise.reject(new InputError('damaged')) : {}),
  }));
  const listTiers = async (maxTier) => {
    const log = new ProblemLog();
    const tiers = await Array.fromAsync(readTiers(refs, maxTier, log), ({ tier }) => tier);
    return [tiers, log.all.map(({ kind, file }) => `${kind} ${file}`)];
  };
  assert.deepEqual(await listTiers(3), [[3, 2], []]);
  assert.deepEqual(await listTiers(4), [[3, 2], ['unreadable q4']]);
  assert.deepEqual(await listTiers(1), [[2], ['guess q2']]);
});

test('triangle winding is generated to agree with the normals', () => {
  const square = createFlatSquare(8, 0);
  assert.equal(alignWindingWithNormals(square), square);
  assert.deepEqual(
    alignWindingWithNormals({ ...square, indices: square.indices.toReversed() }).indices,
    square.indices,
  );
});

test('the default 3 x 3 cells stay within the world', () => {
  const cells = Array.from({ length: 25 }, (_, n) => ({ i: (n % 5) - 2, j: Math.floor(n / 5) }));
  assert.deepEqual(getRangeAround(cells), [
    [-1, 1],
    [1, 3],
  ]);
  assert.deepEqual(getRangeAround(cells, [-9000, 2100]), [
    [-2, 2],
    [0, 4],
  ]);
});
