import assert from 'node:assert/strict';
import { test } from 'node:test';
import { linearToSrgb, srgbToLinear } from '../../../core/image/srgb.ts';
import { BuildCache } from '../../../core/repaint/build-cache.ts';
import { COLOUR_STRIDE } from '../../../core/repaint/colour-layout.ts';
import { compositeLayers } from '../../../core/repaint/composite.ts';
import { createPaintStack } from '../../../core/repaint/paint-stack.ts';
import { assertClose } from '../../support/checks.ts';
import { createSquareEdit, createTestLayer } from '../../support/layers.ts';

const GROUND = [60, 120, 40];
const RED = [200, 40, 40];
const toLinear = (byte) => srgbToLinear(byte / 255);
const mixInSrgb = (from, to, fraction) => from.map((value, index) => value + (to[index] - value) * fraction);
const mixInLinear = (from, to, fraction) =>
  mixInSrgb(from.map(toLinear), to.map(toLinear), fraction).map((value) => 255 * linearToSrgb(value));
const createEdit = (colour, properties) => createSquareEdit([0, 0], 8, colour, properties);

/** Returns the sRGB colour and the coverage of one 2 m texel, whose west edge is at `x` metres. */
async function compositeTexel(layers, x = 2) {
  const grid = { origin: [x - 2, 0], texelMetres: [2, 2], width: 4, height: 4 };
  const base = new Float32Array(COLOUR_STRIDE);
  base.set(GROUND.map(toLinear));
  const [red, green, blue, , coverage] = await compositeLayers(
    createPaintStack(await Promise.all(layers)),
    grid,
    { x: 1, y: 1, width: 1, height: 1 },
    base,
    { isSrgb: true, cache: new BuildCache() },
  );
  return { colour: [red, green, blue].map((value) => 255 * linearToSrgb(value)), coverage };
}

test("an image's alpha and opacity blend in sRGB, and a stroke's in linear light", async () => {
  for (const [kind, mix] of [
    ['image', mixInSrgb],
    ['strokes', mixInLinear],
  ]) {
    const layer = createTestLayer([createEdit([...RED, 102])], { kind, opacity: 0.5 });
    assertClose((await compositeTexel([layer])).colour, mix(GROUND, RED, 0.2), 0.05);
  }
});

test('a translucent image filters down as its flattened copy does', async () => {
  const createStripes = (colour) => createEdit((column) => (column % 2 ? colour : [0, 0, 0, 0]));
  const layer = createTestLayer([createStripes([250, 250, 250])], { kind: 'image', opacity: 0.5 });
  const flattened = mixInSrgb(GROUND, [250, 250, 250], 0.5);
  assertClose((await compositeTexel([layer])).colour, mixInLinear(GROUND, flattened, 0.5), 0.05);
});

test("a layer's opacity applies once to its overlapping strokes", async () => {
  const layer = createTestLayer([createEdit([0, 0, 250]), createEdit(RED)], { opacity: 0.3 });
  assertClose((await compositeTexel([layer])).colour, mixInLinear(GROUND, RED, 0.3), 0.05);
});

test('a restore paints the ground over lower layers, and leaves no coverage', async () => {
  const restore = createEdit([0, 0, 0], { restores: true });
  const restored = await compositeTexel([createTestLayer([createEdit(RED)]), createTestLayer([restore])]);
  assertClose([...restored.colour, restored.coverage], [...GROUND, 0], 0.001);
  const faded = await compositeTexel([
    createTestLayer([createEdit(RED)]),
    createTestLayer([restore], { opacity: 0.5 }),
  ]);
  assertClose(faded.colour, mixInLinear(GROUND, RED, 0.5), 0.05);
});

test("a texel across the edge between two of an image's tiles is fully covered", async () => {
  const layer = await createTestLayer([createSquareEdit([0, 0], 520, RED)]);
  assert.equal(layer.images[0].tiles.length, 4);
  const { colour, coverage } = await compositeTexel([layer], 511);
  assertClose([...colour, coverage], [...RED, 1], 0.001);
});
