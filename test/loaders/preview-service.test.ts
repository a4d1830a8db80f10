import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { ModdedWorld } from '../../core/mod/replacements.ts';
import { probeWorld } from '../../core/world/probe.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { openReplacementSources } from '../../loaders/world/open-replacements.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { PreviewService } from '../../loaders/world/preview-service.ts';
import changeMod from '../../services/operations/change-mod.ts';
import createMod from '../../services/operations/create-mod.ts';
import repaintMod from '../../services/operations/repaint-mod.ts';
import { assertClose } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createWorldFiles } from '../support/worlds.ts';

const home = createTemporaryDirectory();
const game = writeFiles(
  join(home, 'game'),
  writeInstall(createWorldFiles({ from: [0, 0], side: 1, tiers: 2 })),
);
const mod = join(home, 'mod');
const log = new ProblemLog();
const shipped = await openWorld(game, log);
const modded = new ModdedWorld(shipped, log);
const service = new PreviewService(modded, (world) => world, log);
const [{ path, ...ref }] = service.world.getMapsByName({ i: 0, j: 0 }, 'summer').mainmap;

async function reloadMod() {
  await modded.setReplacements({ sources: await openReplacementSources(mod, log) });
  return service.update();
}
const probe = async (world, season = 'summer') =>
  (await probeWorld(world, [[102, 106]], { season, tier: 2, log }))[0];
const toSrgbBytes = (albedo) => albedo.map((value) => 255 * linearToSrgb(value));

await createMod.run({ mod });
const rule = { where: { slopeDegrees: [0, 80] }, apply: { adjust: { exposureStops: -1 } } };
const { editId } = await changeMod.run({
  mod,
  change: { type: 'addRule', name: 'Dusk', season: 'summer', rule },
});
await reloadMod();

test('an unbuilt rule is previewed uncompressed, in its own season', async () => {
  assert.equal((await ref.read()).format, 'rgba8');
  const halved = (await probe(shipped)).albedo.map((value) => value / 2);
  assertClose(toSrgbBytes((await probe(service.world)).albedo), toSrgbBytes(halved), 1.5);
  assert.deepEqual(await probe(service.world, 'winter'), await probe(shipped, 'winter'));
});

test('a read that a draft overtakes returns the draft, and saving the draft changes no preview', async () => {
  const settings = {
    rule: { apply: { fill: '#3060c0' }, where: { feather: 0, slopeDegrees: [0, 80] } },
    flatten: 1,
  };
  await service.setDraft({ editId, settings: { opacity: 0.5 } });
  const [{ albedo, normal }, isChanged] = await Promise.all([
    probe(service.world),
    service.setDraft({ editId, settings }),
  ]);
  assert.equal(isChanged(path), true);
  assertClose(toSrgbBytes(albedo), [0x30, 0x60, 0xc0], 2);
  assertClose([normal[0], normal[2]], [0, 0], 0.08);
  await changeMod.run({ mod, change: { type: 'set', id: editId, ...settings } });
  assert.equal((await reloadMod())(path), false);
  assert.equal((await service.setDraft(undefined))(path), false);
});

test('built swatches replace the preview', async () => {
  await repaintMod.run({ world: game, out: mod });
  assert.equal((await reloadMod())(path), true);
  assert.equal((await ref.read()).format, 'bc7');
  await service.setDraft({ editId, settings: { opacity: 0 } });
  assert.deepEqual(await probe(service.world), await probe(shipped));
});
