/** Parses numbers that a user has typed, on the command line or in a field. */
import { InputError } from './errors.ts';

export interface NumberRange {
  readonly min: number;
  readonly max: number;
  readonly isInteger?: boolean | undefined;
  /** Follows each limit in the error message, as in `%` or ` m`. */
  readonly unit?: string | undefined;
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Returns the value of a decimal, or `NaN`. A minus sign (U+2212) counts as a hyphen. */
export function readDecimal(text: string): number {
  const decimal = text.trim().replace('\u2212', '-');
  return DECIMAL.test(decimal) ? Number(decimal) : Number.NaN;
}

/** Returns the value of a decimal or of a fraction such as 1/256, or `NaN`. */
function readFraction(text: string): number {
  const [numerator, denominator = '1', ...rest] = text.split('/');
  return rest.length === 0 ? readDecimal(numerator) / readDecimal(denominator) : Number.NaN;
}

/** Parses a decimal or a fraction, which may be followed by `unit`. The limits are inclusive. */
export function parseNumber(text: string, { min, max, isInteger, unit = '' }: NumberRange): number {
  const [trimmedText, suffix] = [text.trim(), unit.trim().toLowerCase()];
  const hasUnit = suffix !== '' && trimmedText.toLowerCase().endsWith(suffix);
  const value = readFraction(hasUnit ? trimmedText.slice(0, -suffix.length) : trimmedText);
  if (value >= min && value <= max && (!isInteger || Number.isInteger(value))) return value;
  throw new InputError(`Expected ${isInteger ? 'an integer' : 'a number'} from ${min} to ${max}${unit}.`);
}

/** Parses a decimal or a fraction that is finite and above 0. */
export function parsePositiveNumber(text: string): number {
  const value = readFraction(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InputError('Expected a number above 0, such as 0.05 or 1/256.');
}
