import assert from 'node:assert/strict';
import { matchesGlob } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseRuleFile } from '../../../core/documents/rule-file.ts';
import { applyCubeLut, parseCubeLut } from '../../../core/rules/cube-lut.ts';
import { PRESETS } from '../../../core/rules/presets.ts';
import { matchesLayerPattern } from '../../../core/rules/selection.ts';
import { assertClose, assertRejectsCorruption, checkProperty } from '../../support/checks.ts';

const encodeText = (text) => new TextEncoder().encode(text);
const parseRule = (fields) =>
  parseRuleFile(
    encodeText(JSON.stringify({ version: 1, apply: { fill: '#fff' }, ...fields })),
    'a.rule.json',
  );

test('a mistake in a rule names its field', async () => {
  for (const [fields, message] of [
    [{ apply: {} }, /apply: expected exactly one of fill, texture, adjust, lut, deband/],
    [{ apply: { fill: '#fff', deband: true } }, /apply: expected exactly one/],
    [{ apply: { fill: 'white' } }, /apply\.fill: expected an sRGB colour/],
    [{ apply: { adjust: { exposure: 1 } } }, /apply\.adjust\.exposure: is not a known field/],
    [{ where: { heightMetres: [200, 100] } }, /where\.heightMetres: the minimum exceeds the maximum/],
    [{ where: { heightMetres: 160 } }, /where\.heightMetres: expected \[min, max\]/],
    [{ where: { surface: ['grass'] } }, /where\.surface\[0\]: .*"ground"/],
    [{ where: { feather: 10 } }, /where\.feather: /],
  ])
    assert.throws(() => parseRule(fields), message);
  for (const { rule, ...fields } of Object.values(PRESETS)) {
    assert.partialDeepStrictEqual(parseRule({ ...fields, ...rule }), rule);
    await assertRejectsCorruption(encodeText(JSON.stringify({ version: 1, ...rule })), (bytes) =>
      parseRuleFile(bytes, 'a'),
    );
  }
});

test('a LUT reproduces any affine function, however its text is saved', async () => {
  const fraction = fc.integer({ min: 0, max: 1000 }).map((value) => value / 1000);
  const createList = (length) => fc.array(fraction, { minLength: length, maxLength: length });
  const property = fc.property(
    fc.integer({ min: 2, max: 6 }),
    createList(9),
    createList(3),
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.boolean(),
    (size, matrix, input, lineEnd, hasCurves) => {
      const transform = (rgb) =>
        [0, 1, 2].map((row) => rgb.reduce((sum, value, column) => sum + matrix[3 * row + column] * value, 0));
      const rows = Array.from({ length: size ** 3 }, (_, index) =>
        transform(
          [1, size, size ** 2].map((stride) => (Math.floor(index / stride) % size) / (size - 1)),
        ).join('\t'),
      );
      const curves = hasCurves ? ['LUT_1D_SIZE 2', 'LUT_1D_INPUT_RANGE 0 2', '1 1 1', '0 0 0'] : [];
      const text = ['\uFEFF# Comment', 'TITLE "1 2 3"', `lut_3d_size ${size}`, ...curves, '', ...rows].join(
        lineEnd,
      );
      const colour = Float64Array.from(input);
      applyCubeLut(parseCubeLut(encodeText(text)), colour);
      assertClose(colour, transform(input.map((value) => (hasCurves ? 1 - value / 2 : value))), 1e-5);
    },
  );
  await checkProperty(property);
});

test('a damaged LUT names its cause', async () => {
  for (const [text, message] of [
    ['0 0 0', /no LUT_3D_SIZE/],
    ['LUT_3D_SIZE 2\n0 0 0', /table has 1 rows; its size requires 8/],
    ['LUT_3D_SIZE 9999', /line 1: LUT_3D_SIZE is 9999; expected 2 to 129/],
    ['LUT_1D_SIZE 2\n0,5 0,5 0,5', /line 2: expected 3 numbers/],
  ])
    assert.throws(() => parseCubeLut(encodeText(text)), message);
  await assertRejectsCorruption(encodeText('DOMAIN_MAX 1 1 1\nLUT_1D_SIZE 2\n0 0 0\n1 1 1\n'), parseCubeLut);
});

test('a layer pattern is a glob, or a substring if it has no wildcard', async () => {
  const createText = (characters) =>
    fc.string({ unit: fc.constantFrom(...characters), minLength: 1, maxLength: 6 });
  await checkProperty(
    fc.property(createText('ab_'), createText('ab*?'), (name, pattern) => {
      const expected = /[*?]/.test(pattern) ? matchesGlob(name, pattern) : name.includes(pattern);
      assert.equal(matchesLayerPattern(name, pattern.toUpperCase()), expected);
    }),
  );
});
