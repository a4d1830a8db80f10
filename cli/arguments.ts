/** Parsers of option values. Each error says what was expected. */
import { InvalidArgumentError, Option } from 'commander';
import { InputError } from '../core/io/errors.ts';
import * as numbers from '../core/io/parse-number.ts';
import * as coordinates from '../core/world/parse-coordinates.ts';

export function createJsonOption(): Option {
  return new Option('--json', 'print one JSON value, and nothing else on standard output');
}

/** Wraps a parser of `core`, so that Commander adds the option's name to its errors. */
function createOptionParser<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw error instanceof InputError ? new InvalidArgumentError(error.message) : error;
    }
  };
}

export const parseCell = createOptionParser(coordinates.parseCell);
export const parseCells = createOptionParser(coordinates.parseCellRange);
export const parsePoint = createOptionParser(coordinates.parsePoint);
export const parsePositiveNumber = createOptionParser(numbers.parsePositiveNumber);

export function createIntegerParser(min: number, max: number): (text: string) => number {
  return createOptionParser((text) => numbers.parseNumber(text, { min, max, isInteger: true }));
}

export function createNumberParser(min: number, max: number): (text: string) => number {
  return createOptionParser((text) => numbers.parseNumber(text, { min, max }));
}

/** The parser ignores letter case. */
export function createEnumParser<Choice extends string>(
  choices: readonly Choice[],
): (text: string) => Choice {
  return (text) => {
    const match = choices.find((choice) => choice === text.toLowerCase());
    if (!match) throw new InvalidArgumentError(`Expected ${choices.join(', ')}.`);
    return match;
  };
}
