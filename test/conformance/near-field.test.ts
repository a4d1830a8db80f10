/** The near field against an independently written world. It runs when FARFIELD_SAMPLES names the samples' directory. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, test } from 'node:test';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { decodeScreenshot, measureErrors, renderTestShot } from '../support/images.ts';

describe('forza-near', { skip: !process.env.FARFIELD_SAMPLES && 'FARFIELD_SAMPLES is not set' }, () => {
  const world = resolve(process.env.FARFIELD_SAMPLES, 'forza-near');
  const { probes, images, traps } = JSON.parse(
    readFileSync(resolve(world, 'expected.json'), 'utf8'),
  ).nearField;
  const runProbe = (points, season, ring) =>
    runFarfield([
      'probe',
      world,
      ...points.flatMap(({ x, z }) => ['--at', `${x},${z}`]),
      '--season',
      season,
      '--ring',
      String(ring),
      '--json',
    ]);
  const getCentre = ({ cell: [i, j] }) => ({ x: 512 * i + 256, z: 512 * j + 256 });

  test('every probe has its layers, weights and albedo', async () => {
    for (const group of Map.groupBy(probes, ({ season, ring }) => `${season} ${ring}`).values()) {
      const actual = (await runProbe(group, group[0].season, group[0].ring)).json();
      for (const [index, { where, albedo, layers }] of group.entries()) {
        const { near } = actual[index];
        assert.deepEqual(
          near.layers.map(({ name }) => name),
          layers.map(({ name }) => name),
        );
        assertClose(
          near.layers.map(({ weight }) => weight),
          layers.map(({ weight }) => weight),
          1e-6,
          where,
        );
        assertClose(near.albedo, albedo, 0.03, where);
      }
    }
  });

  test('the rendered albedo matches every image', async (t) => {
    for (const { file, season, rectangle } of images) {
      const expected = decodeScreenshot(readFileSync(resolve(world, file)));
      const size = [expected.width, expected.height];
      const image = await renderTestShot({
        terrain: { world, season },
        view: 'albedo',
        size,
        camera: { map: rectangle },
      });
      const { mean, worst } = measureErrors(image, expected.at);
      t.diagnostic(`${file}: mean ${mean.toFixed(2)}/255, worst ${worst}/255`);
      assert.ok(mean <= 3, `${file}: the mean error is ${mean}/255`);
    }
  });

  test('a truncated splat is named, and costs only its cell', async () => {
    const { season, entry } = traps.truncatedSplat;
    const result = await runProbe([getCentre(traps.truncatedSplat), { x: 1, z: 1 }], season, 3);
    assert.deepEqual([result.status, ...result.json().map(({ near }) => near !== null)], [0, false, true]);
    assert.ok(result.stderr.includes(entry));
  });

  test('a season without a splat takes that of the season whose maps it shows', async () => {
    const probeSeason = async (season) =>
      (await runProbe([getCentre(traps.missingSeasons)], season, 3)).json()[0];
    const shipped = await Promise.all(['summer', 'winter'].map(probeSeason));
    for (const season of traps.missingSeasons.seasons) {
      const { texels, near } = await probeSeason(season);
      const twin = shipped.find((probe) => probe.texels.mainmap.path === texels.mainmap.path);
      assert.deepEqual(near, twin?.near ?? null, season);
    }
  });
});
