/** Parses cells and points in every form that Farfield prints, for the command line and the panel alike. */
import { InputError } from '../io/errors.ts';
import { readDecimal } from '../io/parse-number.ts';
import type { XZ } from '../math/vectors.ts';
import type { CellRange } from './cells.ts';

type Pair = readonly [number, number];
/** Returns the cell that has `label` in the game's file names, if there is one. */
export type FindLabelledCell = (label: string) => Pair | undefined;

/** The panel prints several descriptions of one position on a line: `cell 0,1 · x0_z1023 · 100, 600`. */
const DESCRIPTION_SEPARATOR = '·';
const LABELLED_POINT = /^x ?([^ ,]+),? ?(?:y ?[^ ,]+,? ?)?z ?([^ ,]+)(?:, ?height .*| in cell .*)?$/;

const normaliseText = (text: string): string => text.replace(/\s+/g, ' ').trim().toLowerCase();

const readNumbers = (text: string): number[] =>
  text
    .trim()
    .replace(/^[[(](.*)[\])]$/, '$1')
    .trim()
    .split(/ ?[,;] ?| /)
    .map(readDecimal);

function toPair(numbers: readonly number[], isValid: (value: number) => boolean): Pair | undefined {
  return numbers.length === 2 && numbers.every(isValid) ? [numbers[0], numbers[1]] : undefined;
}

function readCell(text: string, findLabelledCell?: FindLabelledCell): Pair | undefined {
  const description = text
    .split(DESCRIPTION_SEPARATOR)[0]
    .trim()
    .replace(/^cells? /, '');
  return toPair(readNumbers(description), Number.isSafeInteger) ?? findLabelledCell?.(description);
}

/** Accepts `0,-1`, `0 -1` and `cell 0,-1`. */
export function parseCell(text: string): Pair {
  const cell = readCell(normaliseText(text));
  if (!cell) throw new InputError('Expected something like -1,0.');
  return cell;
}

/** Accepts one cell, or two opposite corners separated by `:` or `to`. */
export function parseCellRange(text: string, findLabelledCell?: FindLabelledCell): CellRange {
  const corners = normaliseText(text)
    .split(/:| to /)
    .map((corner) => readCell(corner, findLabelledCell));
  const [from, to] = [corners[0], corners.at(-1)];
  if (!from || !to || corners.length > 2) throw new InputError('Expected something like -1,0 or -1,0:1,2.');
  return [from, to];
}

/** Accepts `100,200`, `100 200`, `X 100, Z 200`, and `X 100, Y 50, Z 200`, whose Y is ignored. */
export function parsePoint(text: string): XZ {
  const description = (normaliseText(text).split(DESCRIPTION_SEPARATOR).at(-1) ?? '').trim();
  const numbers = LABELLED_POINT.exec(description)?.slice(1).map(readDecimal) ?? readNumbers(description);
  const point = toPair(numbers, Number.isFinite);
  if (!point) throw new InputError('Expected something like -120.5,300.');
  return point;
}
