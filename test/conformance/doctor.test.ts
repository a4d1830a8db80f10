import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runDoctor } from '../../services/doctor.ts';

const SAMPLES = process.env.FARFIELD_SAMPLES;
const skip = !SAMPLES && 'FARFIELD_SAMPLES is not set';

function diagnoseSample(name) {
  return runDoctor({ world: join(SAMPLES, name), all: true, season: 'summer', farfieldVersion: 'test' });
}

test('doctor names only the truncated splat, and counts tiles and blocks as the generator did', {
  skip,
}, async () => {
  const { traps, splats } = JSON.parse(
    readFileSync(join(SAMPLES, 'forza-near/expected.json'), 'utf8'),
  ).nearField;
  const { checks, counts } = await diagnoseSample('forza-near');
  assert.deepEqual(
    checks.flatMap(({ examples }) => examples.map(({ subject }) => subject)),
    [traps.truncatedSplat.entry],
  );
  assert.ok(checks.every(({ checked }) => checked > 0));

  const sumOverSplats = (getCount) => splats.reduce((sum, splat) => sum + (getCount(splat) ?? 0), 0);
  for (const [layerCount, tileCount] of Object.entries(counts.layersPerTile))
    assert.equal(
      tileCount,
      sumOverSplats(({ tilesByLayerCount }) => tilesByLayerCount[layerCount]),
    );
  for (const kind of ['grey', 'empty', 'greyTriple'])
    assert.equal(
      counts.weightBlockKinds[kind],
      sumOverSplats(({ blocksByKind }) => blocksByKind[kind]),
    );
});

test('doctor passes the samples that have no near field', { skip }, async () => {
  for (const name of ['forza', 'forza-small']) assert.equal((await diagnoseSample(name)).passed, true, name);
});
