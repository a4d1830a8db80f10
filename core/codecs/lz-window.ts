import { InputError } from '../io/errors.ts';

/** Below this length a byte loop is faster than a call to `copyWithin` or `set`. */
const SHORT_RUN = 24;

/** Appends literal bytes at `position` and returns the new position. */
export function copyLiterals(
  input: Uint8Array,
  inputOffset: number,
  output: Uint8Array,
  position: number,
  length: number,
): number {
  if (inputOffset + length > input.length) throw new InputError('the compressed data is truncated');
  assertCapacity(output, position + length);
  if (length < SHORT_RUN) for (let i = 0; i < length; i++) output[position + i] = input[inputOffset + i];
  else output.set(input.subarray(inputOffset, inputOffset + length), position);
  return position + length;
}

/** Repeats `length` bytes from `distance` back, which may overlap them, and returns the new position. */
export function copyMatch(output: Uint8Array, position: number, distance: number, length: number): number {
  if (distance <= 0 || distance > position) {
    throw new InputError(`a match at output byte ${position} points outside the data`);
  }
  const end = position + length;
  assertCapacity(output, end);
  if (length < SHORT_RUN) {
    for (let i = position; i < end; i++) output[i] = output[i - distance];
  } else {
    // Each pass doubles the repeated range, so no single copy overlaps itself.
    const start = position - distance;
    for (let i = position; i < end; i += i - start) output.copyWithin(i, start, Math.min(i, start + end - i));
  }
  return end;
}

function assertCapacity(output: Uint8Array, end: number): void {
  if (end > output.length) throw new InputError(`unpacks to more than the expected ${output.length} bytes`);
}
