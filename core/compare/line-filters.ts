/**
 * Symmetric and antisymmetric row filters. Each writes its result transposed, so two passes filter an image along
 * both axes. They are unrolled with the window in local variables, so each value is read once. `lN` and `rN` are the
 * values N pixels to the left and right of the centre.
 */

/** The weights from the centre outward. The left-hand weights are these multiplied by `sign`. */
export interface Kernel {
  readonly weights: readonly number[];
  readonly sign: 1 | -1;
}

export const WIDE_RADIUS = 9;
export const NARROW_RADIUS = 4;

/** `source` has `rowCount` rows of `columnCount` values, with `WIDE_RADIUS` values of padding at both ends of each row. */
export function filterWide(
  source: Float32Array,
  destination: Float32Array,
  rowCount: number,
  columnCount: number,
  { weights, sign }: Kernel,
): void {
  const [w0, w1, w2, w3, w4, w5, w6, w7, w8, w9] = weights;
  for (let row = 0; row < rowCount; row++) {
    let readIndex = row * (columnCount + 2 * WIDE_RADIUS);
    let l9 = source[readIndex++];
    let l8 = source[readIndex++];
    let l7 = source[readIndex++];
    let l6 = source[readIndex++];
    let l5 = source[readIndex++];
    let l4 = source[readIndex++];
    let l3 = source[readIndex++];
    let l2 = source[readIndex++];
    let l1 = source[readIndex++];
    let centre = source[readIndex++];
    let r1 = source[readIndex++];
    let r2 = source[readIndex++];
    let r3 = source[readIndex++];
    let r4 = source[readIndex++];
    let r5 = source[readIndex++];
    let r6 = source[readIndex++];
    let r7 = source[readIndex++];
    let r8 = source[readIndex++];
    for (let writeIndex = row, end = readIndex + columnCount; readIndex < end; writeIndex += rowCount) {
      const r9 = source[readIndex++];
      // biome-ignore format: a line for each formula
      destination[writeIndex] = sign > 0
        ? w0 * centre + w1 * (r1 + l1) + w2 * (r2 + l2) + w3 * (r3 + l3) + w4 * (r4 + l4) + w5 * (r5 + l5) + w6 * (r6 + l6) + w7 * (r7 + l7) + w8 * (r8 + l8) + w9 * (r9 + l9)
        : w1 * (r1 - l1) + w2 * (r2 - l2) + w3 * (r3 - l3) + w4 * (r4 - l4) + w5 * (r5 - l5) + w6 * (r6 - l6) + w7 * (r7 - l7) + w8 * (r8 - l8) + w9 * (r9 - l9);
      l9 = l8;
      l8 = l7;
      l7 = l6;
      l6 = l5;
      l5 = l4;
      l4 = l3;
      l3 = l2;
      l2 = l1;
      l1 = centre;
      centre = r1;
      r1 = r2;
      r2 = r3;
      r3 = r4;
      r4 = r5;
      r5 = r6;
      r6 = r7;
      r7 = r8;
      r8 = r9;
    }
  }
}

/** Takes the same padded rows as `filterWide`, with a symmetric kernel of radius `NARROW_RADIUS`. */
export function filterNarrow(
  source: Float32Array,
  destination: Float32Array,
  rowCount: number,
  columnCount: number,
  { weights }: Kernel,
): void {
  const [w0, w1, w2, w3, w4] = weights;
  for (let row = 0; row < rowCount; row++) {
    let readIndex = row * (columnCount + 2 * WIDE_RADIUS) + WIDE_RADIUS - NARROW_RADIUS;
    let l4 = source[readIndex++];
    let l3 = source[readIndex++];
    let l2 = source[readIndex++];
    let l1 = source[readIndex++];
    let centre = source[readIndex++];
    let r1 = source[readIndex++];
    let r2 = source[readIndex++];
    let r3 = source[readIndex++];
    for (let writeIndex = row, end = readIndex + columnCount; readIndex < end; writeIndex += rowCount) {
      const r4 = source[readIndex++];
      destination[writeIndex] =
        w0 * centre + w1 * (l1 + r1) + w2 * (l2 + r2) + (w3 * (l3 + r3) + w4 * (l4 + r4));
      l4 = l3;
      l3 = l2;
      l2 = l1;
      l1 = centre;
      centre = r1;
      r1 = r2;
      r2 = r3;
      r3 = r4;
    }
  }
}
