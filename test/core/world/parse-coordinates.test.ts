import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { InputError } from '../../../core/io/errors.ts';
import { parseNumber, parsePositiveNumber } from '../../../core/io/parse-number.ts';
import { describeRange } from '../../../core/world/cells.ts';
import { parseCell, parseCellRange, parsePoint } from '../../../core/world/parse-coordinates.ts';
import { checkProperty } from '../../support/checks.ts';

const cellArbitrary = fc.tuple(fc.integer(), fc.integer()).map(([i, j]) => [i, j]);

test('every printed form of a cell range parses to that range', () => {
  checkProperty(
    fc.property(cellArbitrary, cellArbitrary, (from, to) => {
      for (const text of [`${from}:${to}`, `${from} : ${to}`, describeRange([from, to])])
        assert.deepEqual(parseCellRange(text), [from, to]);
      for (const text of [`${from}`, from.join(' '), ` Cell ${from} · x0_z0 · 1, 2`])
        assert.deepEqual(parseCellRange(text), [from, from]);
    }),
  );
  const findLabelledCell = (label) => (label === 'x0_z1023' ? [0, 1] : undefined);
  assert.deepEqual(parseCellRange('X0_Z1023 : 2,3', findLabelledCell).flat(), [0, 1, 2, 3]);
});

test('every printed form of a point parses to that point', () => {
  for (const text of [
    '100.5,-200',
    '100.5 \u2212200',
    '[100.5, -200]',
    'X 100.5, Z -200',
    'x100.5 z-200',
    'X 100.5, Y 31, Z -200',
    'X 100.5, Z -200, height 12.0, on water',
    'X 100.5, Z -200 in cell 0,-1',
    'cell 0,-1 · x0_z-1023 · 100.5, -200',
  ])
    assert.deepEqual(parsePoint(text), [100.5, -200], text);
});

test('a number may be a fraction or carry its unit, and its error names the limits in that unit', () => {
  const range = { min: 0, max: 50, unit: '%' };
  assert.deepEqual(
    [' 50 ', '12.5 %', '1/4'].map((text) => parseNumber(text, range)),
    [50, 12.5, 0.25],
  );
  for (const text of ['', '%', '50.1', '0x10', '1/0', '1,5'])
    assert.throws(() => parseNumber(text, range), { message: 'Expected a number from 0 to 50%.' }, text);
  assert.throws(() => parseNumber('1.5', { min: 0, max: 8, isInteger: true }), /an integer from 0 to 8/);
});

test('malformed text is an InputError', () => {
  for (const text of ['', '1', '1,', '1,,2', '1.5,0', '1,2,3', '1,2:', '1,2:3,4:5,6'])
    assert.throws(() => parseCellRange(text), InputError, text);
  for (const text of ['', '1,2,3', 'Z 1, X 2', 'X 1', '1e999,0'])
    assert.throws(() => parsePoint(text), InputError, text);
  checkProperty(
    fc.property(fc.string({ unit: fc.constantFrom(...'019-.,:/ exz·') }), (text) => {
      for (const parse of [parseCell, parseCellRange, parsePoint, parsePositiveNumber]) {
        try {
          assert.ok([parse(text)].flat(2).every(Number.isFinite));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      }
    }),
  );
});
