/** Random sequences of operations on a mod, with kills between writes, against a reference model. */
import assert from 'node:assert/strict';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { encode } from 'fast-png';
import { createLayer } from '../../core/mod/mod.ts';
import { encodeEdit } from '../../core/repaint/stored-edit.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { requireMod } from '../../services/mod/open-mod.ts';
import { operations } from '../../services/runners/local-runner.ts';
import { checkProperty } from '../support/checks.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { runUntilKilled } from '../support/killed-process.ts';
import { hashDirectory } from '../support/painting.ts';
import { createWorldFiles, paintRaster } from '../support/worlds.ts';

const world = writeFiles(
  createTemporaryDirectory(),
  writeInstall(createWorldFiles({ from: [0, 0], side: 1 })),
);
const terrain = {
  version: 1,
  world,
  cells: [
    [0, 0],
    [0, 0],
  ],
};
const exportDirectory = createTemporaryDirectory();
/** Two exports with the same file name. */
const imagePaths = await Array.fromAsync(['first', 'second'], async (name) => {
  mkdirSync(join(exportDirectory, name));
  const out = join(exportDirectory, name, 'paint.png');
  await operations.exportImage({ terrain, out });
  return out;
});

/** Each paint has a unique red value, which identifies it in the mod. */
function createStroke(red) {
  return encodeEdit({
    map: 'albedo',
    origin: [100 + red, 300],
    texelMetres: [8, 8],
    width: 4,
    height: 4,
    values: paintRaster(4, () => [red, 200, 40, 255]).data,
    coverage: new Uint8Array(16).fill(200),
  });
}

function saveLayer(path, red) {
  const isPainted = (x, y) => red !== undefined && x >= 20 && x < 50 && y >= 40 && y < 60;
  writeFileSync(
    path,
    encode(paintRaster(128, (x, y) => (isPainted(x, y) ? [red, 9, 250, 160] : [0, 0, 0, 0]))),
  );
}

/** Returns the stack in the model's form, with each paint decoded from its file. */
async function readStack(path) {
  const mod = await requireMod(path);
  return Array.fromAsync(mod.edits, async (edit) => ({
    kind: edit.kind,
    season: edit.season,
    visible: edit.visible,
    opacity: edit.opacity,
    paints: await Array.fromAsync(
      edit.images,
      async ({ tiles }) => (await createLayer(mod, edit).readTile(tiles[0])).values[0],
    ),
  }));
}

const omitSources = (stack) => stack.map(({ imageIndex: _, ...edit }) => edit);
const NEW_EDIT = { visible: true, opacity: 1 };

function commit(model, stack) {
  return isDeepStrictEqual(stack, model.stack)
    ? model
    : { stack, undo: [...model.undo, model.stack], redo: [] };
}

/** Returns the model after `step` and the real operation, or nothing if the step does not apply to this state. */
function planStep(model, ids, mod, step, red) {
  const { stack, undo, redo } = model;
  const { type, season } = step;
  const index = step.index % stack.length;
  const selected = stack[index];
  const change = (fields) => () => operations.changeMod({ mod, change: { type, ...fields } });
  if (type === 'paint') {
    const isAppended = selected?.kind === 'strokes' && selected.season === season && selected.visible;
    const next = isAppended
      ? stack.with(index, { ...selected, paints: [...selected.paints, red] })
      : stack.toSpliced(index + 1 || 0, 0, { kind: 'strokes', season, ...NEW_EDIT, paints: [red] });
    return [
      commit(model, next),
      async () => change({ editId: ids[index], season, images: [await createStroke(red)] })(),
    ];
  }
  if (type === 'import' || type === 'erase') {
    const imageIndex = step.index % imagePaths.length;
    const existingIndex = stack.findIndex((edit) => edit.imageIndex === imageIndex && edit.season === season);
    const edit = { kind: 'image', season, ...NEW_EDIT, imageIndex, ...stack[existingIndex], paints: [red] };
    saveLayer(imagePaths[imageIndex], type === 'import' ? red : undefined);
    return [
      commit(
        model,
        stack.toSpliced(
          existingIndex < 0 ? stack.length : existingIndex,
          1,
          ...(type === 'import' ? [edit] : []),
        ),
      ),
      () => operations.repaintMod({ world, out: mod, picture: imagePaths[imageIndex], season }),
    ];
  }
  if (type === 'build') return [model, () => operations.repaintMod({ world, out: mod })];
  if (type === 'undo' && undo.length > 0)
    return [{ stack: undo.at(-1), undo: undo.slice(0, -1), redo: [...redo, stack] }, change()];
  if (type === 'redo' && redo.length > 0)
    return [{ stack: redo.at(-1), undo: [...undo, stack], redo: redo.slice(0, -1) }, change()];
  if (type === 'remove' && selected)
    return [commit(model, stack.toSpliced(index, 1)), change({ id: ids[index] })];
  if (type === 'set' && selected) {
    const [settings, newIndex] = [
      { visible: step.visible, opacity: step.opacity },
      step.newIndex % stack.length,
    ];
    return [
      commit(model, stack.toSpliced(index, 1).toSpliced(newIndex, 0, { ...selected, ...settings })),
      change({ id: ids[index], ...settings, index: newIndex }),
    ];
  }
}

/** Returns every paint that redo, undo and restore can bring back, and checks each state on the way. */
async function recoverPaints(mod, { stack, undo, redo }) {
  const change = (type, id) => operations.changeMod({ mod, change: { type, ...(id && { id }) } });
  const stacks = [];
  for (const _ of redo) await change('redo');
  for (const [index, expected] of [...undo, stack, ...redo.toReversed()].reverse().entries()) {
    if (index > 0) await change('undo');
    stacks.push(await readStack(mod));
    assert.deepEqual(stacks.at(-1), omitSources(expected));
  }
  for (const { id } of (await operations.readMod({ mod })).history.discarded) await change('restore', id);
  return new Set([...stacks, await readStack(mod)].flat().flatMap(({ paints }) => paints));
}

const stepArbitrary = fc.record({
  type: fc.constantFrom(
    ...[
      'paint',
      'paint',
      'import',
      'import',
      'erase',
      'set',
      'remove',
      'undo',
      'undo',
      'redo',
      'build',
      'move',
    ],
  ),
  season: fc.constantFrom('summer', 'summer', 'winter', 'all'),
  index: fc.nat(5),
  newIndex: fc.nat(5),
  visible: fc.boolean(),
  opacity: fc.constantFrom(0.25, 1),
  killAfterWrites: fc.option(fc.noBias(fc.nat(14)), { freq: 2, nil: Number.POSITIVE_INFINITY }),
});

test('after any operations and kills, a mod equals the model, builds as from nothing, and has lost no paint', async () => {
  const outcomes = new Set();
  const property = fc.asyncProperty(
    fc.array(stepArbitrary, { minLength: 15, maxLength: 25 }),
    async (steps) => {
      const directory = createTemporaryDirectory();
      let mod = join(directory, 'mod');
      let model = { stack: [], undo: [], redo: [] };
      const savedPaints = new Set();
      await operations.createMod({ mod });
      for (const [stepIndex, step] of steps.entries()) {
        if (step.type === 'move') {
          renameSync(mod, `${mod}x`);
          mod = `${mod}x`;
        }
        const { edits, history } = await operations.readMod({ mod });
        const [next, run] =
          planStep(
            model,
            edits.map(({ id }) => id),
            mod,
            step,
            10 * stepIndex,
          ) ?? [];
        if (!run) continue;
        const wasKilled = await runUntilKilled(step.killAfterWrites, run);
        const wasCommitted = (await operations.readMod({ mod })).history.undo.length !== history.undo.length;
        if (wasKilled) outcomes.add(wasCommitted ? 'killed after the commit' : 'killed before the commit');
        if (!wasKilled || wasCommitted) model = next;
        assert.deepEqual(await readStack(mod), omitSources(model.stack), `step ${stepIndex}`);
        for (const red of model.stack.flatMap(({ paints }) => paints)) savedPaints.add(red);
      }

      const [zip, copy] = [join(directory, 'mod.zip'), join(directory, 'copy')];
      await operations.packMod({ mod, out: zip });
      await operations.mergeMods({ mods: [zip], out: copy });
      const [swatches, expectedSwatches] = await Array.fromAsync([mod, copy], async (out) => {
        await operations.repaintMod({ world, out });
        return hashDirectory(join(out, 'tracks'));
      });
      assert.deepEqual(swatches, expectedSwatches);
      if ((await operations.readMod({ mod })).history.discarded.length > 0) outcomes.add('discarded');
      assert.deepEqual(await recoverPaints(mod, model), savedPaints);
    },
  );
  await checkProperty(property, 12);
  assert.equal(outcomes.size, 3, `the sequences reached only: ${[...outcomes]}`);
});
