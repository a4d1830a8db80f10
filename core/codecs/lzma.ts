/**
 * Bare LZMA1, with the output buffer as its dictionary.
 *
 * It exists because tiles hold streams back to back, so a decoder must know exactly where one ends, with or
 * without an end marker, and must reject a truncated one. No JavaScript library does both.
 *
 * It is one long function on purpose. Speed depends on the range coder staying in registers, and engines
 * will not inline a shared `decodeBit` this many times: with one, tiles decode about a quarter slower. The
 * coder's arithmetic is in the small functions at the end; only the assignments repeat.
 */
import { createDataView } from '../io/byte-reader.ts';
import { InputError } from '../io/errors.ts';

// Where each group of probabilities starts in the one array that holds them all.
const IS_MATCH = 0; // 12 states x 16 position states
const IS_REP = IS_MATCH + 192; // 4 flags x 12 states
const IS_REP0_LONG = IS_REP + 48;
const DISTANCE_SLOT = IS_REP0_LONG + 192; // 4 lengths x 64 slots
const DISTANCE_LOW = DISTANCE_SLOT + 256;
const DISTANCE_ALIGN = DISTANCE_LOW + 128;
const MATCH_LENGTH = DISTANCE_ALIGN + 16; // 2 choice bits, 16 x 8 low, 16 x 8 mid, 256 high
const REP_LENGTH = MATCH_LENGTH + 514;
const LITERALS = REP_LENGTH + 514;
const LITERAL_CODER_SIZE = 0x300;

// A symbol's kind is coded in unary. The REP kinds reuse one of the last four distances.
const LITERAL = 0;
const MATCH = 1;
const REP0 = 2;
const REP1 = 3;
const REP2 = 4;
const REP3 = 5;

// So is its class of length, which only REP0 starts from SHORT_REP, a match of one byte.
const SHORT_REP = -1;
const LENGTH_LOW = 0;
const LENGTH_HIGH = 2;

const MIN_MATCH = 2;
/** States below this follow a literal. */
const LITERAL_STATE_COUNT = 7;
const STATE_AFTER_LITERAL = Uint8Array.of(0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5);
const END_MARKER = -1;

/** Decoding is synchronous, so every call can share one model. */
const sharedProbabilities = new Uint16Array(LITERALS + (LITERAL_CODER_SIZE << 12));
/** A bit-tree node's two children share a word. Loading both before the bit is known shortens the critical path. */
const sharedPairs = new Int32Array(sharedProbabilities.buffer);

const REVERSED_5_BITS = Uint8Array.from({ length: 32 }, (_, value) =>
  Number.parseInt([...value.toString(2).padStart(5, '0')].reverse().join(''), 2),
);

/**
 * Fills `output` from the stream at `input[start]`, and returns the offset of the first byte after it.
 *
 * @param properties The byte that packs lc, lp and pb. Every legal value is accepted.
 */
export function decodeLzma(input: Uint8Array, start: number, properties: number, output: Uint8Array): number {
  if (properties >= 225) throw new InputError(`LZMA property byte ${properties} is not below 225`);
  if (input[start] > 0) throw new InputError('the LZMA stream does not start with a zero byte');
  const lc = properties % 9;
  const lp = ((properties / 9) | 0) % 5;
  const lpMask = (1 << lp) - 1;
  const pbMask = (1 << (properties / 45)) - 1;
  const probabilities = sharedProbabilities;
  const childPairs = sharedPairs;
  probabilities.fill(1024, 0, LITERALS + (LITERAL_CODER_SIZE << (lc + lp)));
  const size = output.length | 0;
  const outputView = createDataView(output);

  // The range coder. It is normalised after every bit, the last included, which leaves `inputOffset` on the next
  // stream. Reads past the end of the input give zeros, and are caught at the end.
  let range = -1;
  let code = (input[start + 1] << 24) | (input[start + 2] << 16) | (input[start + 3] << 8) | input[start + 4];
  let inputOffset = (start + 5) | 0;

  let position = 0;
  let state = 0;
  let previousByte = 0;
  // The last four match distances, each less one.
  let rep0 = 0;
  let rep1 = 0;
  let rep2 = 0;
  let rep3 = 0;
  let errorMessage: string | undefined;

  // Once the output is full, a code of 0 means that the stream has no end marker.
  while (position < size || code !== 0) {
    const positionState = position & pbMask;

    let kind = LITERAL;
    for (let index = (IS_MATCH + (state << 4) + positionState) | 0; kind < REP3; kind++) {
      const probability = probabilities[index];
      const bound = Math.imul(range >>> 11, probability);
      if (code >>> 0 < bound >>> 0) {
        range = bound;
        probabilities[index] = updateProbability(probability, 0);
        break;
      }
      range = (range - bound) | 0;
      code = (code - bound) | 0;
      probabilities[index] = updateProbability(probability, 1);
      if (range >>> 24 === 0) {
        range <<= 8;
        code = (code << 8) | input[inputOffset++];
      }
      index = (IS_REP + Math.imul(12, kind) + state) | 0;
    }
    if (range >>> 24 === 0) {
      range <<= 8;
      code = (code << 8) | input[inputOffset++];
    }

    if (kind === LITERAL) {
      if (position === size) {
        errorMessage = `does not end after ${size} bytes`;
        break;
      }
      const context = ((position & lpMask) << lc) + (previousByte >> (8 - lc));
      const base = (LITERALS + Math.imul(LITERAL_CODER_SIZE, context)) | 0;
      let node = 1;
      if (state >= LITERAL_STATE_COUNT) {
        // A matched literal: the byte at `rep0` selects the probabilities, until a bit differs.
        for (let match = output[position - rep0 - 1] << 1; node < 0x100; match <<= 1) {
          const index = (base + 0x100 + (match & 0x100) + node) | 0;
          const probability = probabilities[index];
          const bound = Math.imul(range >>> 11, probability);
          const bit = compareCode(code, bound);
          range = narrowRange(range, bound, bit);
          code = (code - (bound & -bit)) | 0;
          probabilities[index] = updateProbability(probability, bit);
          node = (node << 1) | ((match >> 8) & 1);
          if (range >>> 24 === 0) {
            range <<= 8;
            code = (code << 8) | input[inputOffset++];
          }
          if (bit !== (node & 1)) {
            node ^= 1;
            break;
          }
        }
      }
      for (let probability = probabilities[(base + node) | 0]; node < 0x100; ) {
        const index = (base + node) | 0;
        const pair = childPairs[((base >> 1) + node) | 0];
        const bound = Math.imul(range >>> 11, probability);
        const bit = compareCode(code, bound);
        range = narrowRange(range, bound, bit);
        code = (code - (bound & -bit)) | 0;
        probabilities[index] = updateProbability(probability, bit);
        probability = (pair >> (bit << 4)) & 0xffff;
        node = (node << 1) | bit;
        if (range >>> 24 === 0) {
          range <<= 8;
          code = (code << 8) | input[inputOffset++];
        }
      }
      output[position++] = previousByte = node & 0xff;
      state = STATE_AFTER_LITERAL[state];
      continue;
    }

    if (kind !== REP0) {
      const distance = kind === REP1 ? rep1 : kind === REP2 ? rep2 : rep3;
      if (kind === MATCH || kind === REP3) rep3 = rep2;
      if (kind !== REP1) rep2 = rep1;
      rep1 = rep0;
      rep0 = distance;
    }

    const lengthCoder = kind === MATCH ? MATCH_LENGTH : REP_LENGTH;
    let lengthClass = kind === REP0 ? SHORT_REP : LENGTH_LOW;
    for (
      let index = (kind === REP0 ? IS_REP0_LONG + (state << 4) + positionState : lengthCoder) | 0;
      lengthClass < LENGTH_HIGH;
    ) {
      const probability = probabilities[index];
      const bound = Math.imul(range >>> 11, probability);
      if (code >>> 0 < bound >>> 0) {
        range = bound;
        probabilities[index] = updateProbability(probability, 0);
        break;
      }
      range = (range - bound) | 0;
      code = (code - bound) | 0;
      probabilities[index] = updateProbability(probability, 1);
      if (range >>> 24 === 0) {
        range <<= 8;
        code = (code << 8) | input[inputOffset++];
      }
      index = (lengthCoder + ++lengthClass) | 0;
    }
    if (range >>> 24 === 0) {
      range <<= 8;
      code = (code << 8) | input[inputOffset++];
    }

    let length = 1;
    if (lengthClass !== SHORT_REP) {
      const base =
        (lengthCoder + 2 + (lengthClass << 7) + (lengthClass === LENGTH_HIGH ? 0 : positionState << 3)) | 0;
      const bits = lengthClass === LENGTH_HIGH ? 8 : 3;
      let node = 1;
      for (let i = 0, probability = probabilities[(base + 1) | 0]; i < bits; i++) {
        const index = (base + node) | 0;
        const pair = childPairs[((base >> 1) + node) | 0];
        const bound = Math.imul(range >>> 11, probability);
        const bit = compareCode(code, bound);
        range = narrowRange(range, bound, bit);
        code = (code - (bound & -bit)) | 0;
        probabilities[index] = updateProbability(probability, bit);
        probability = (pair >> (bit << 4)) & 0xffff;
        node = (node << 1) | bit;
        if (range >>> 24 === 0) {
          range <<= 8;
          code = (code << 8) | input[inputOffset++];
        }
      }
      length = (MIN_MATCH + (lengthClass << 3) + (node ^ (1 << bits))) | 0;
    }

    if (kind === MATCH) {
      // A distance's slot gives its top two bits, and how many follow them.
      let base = (DISTANCE_SLOT + (Math.min(length - MIN_MATCH, 3) << 6)) | 0;
      let node = 1;
      for (let i = 0, probability = probabilities[(base + 1) | 0]; i < 6; i++) {
        const index = (base + node) | 0;
        const pair = childPairs[((base >> 1) + node) | 0];
        const bound = Math.imul(range >>> 11, probability);
        const bit = compareCode(code, bound);
        range = narrowRange(range, bound, bit);
        code = (code - (bound & -bit)) | 0;
        probabilities[index] = updateProbability(probability, bit);
        probability = (pair >> (bit << 4)) & 0xffff;
        node = (node << 1) | bit;
        if (range >>> 24 === 0) {
          range <<= 8;
          code = (code << 8) | input[inputOffset++];
        }
      }
      const slot = node & 63;
      rep0 = slot;
      if (slot >= 4) {
        let bits = (slot >> 1) - 1;
        rep0 = (2 | (slot & 1)) << bits;
        base = slot < 14 ? (DISTANCE_LOW + rep0 - slot) | 0 : DISTANCE_ALIGN;
        // From slot 14, the middle bits are direct bits, and only the four align bits are modelled.
        while (slot >= 14 && bits > 4) {
          range = (range >>> 1) | 0;
          const bit = compareCode(code, range);
          code = (code - (range & -bit)) | 0;
          rep0 |= bit << --bits;
          if (range >>> 24 === 0) {
            range <<= 8;
            code = (code << 8) | input[inputOffset++];
          }
        }
        node = 1;
        for (let i = 0; i < bits; i++) {
          const index = (base + node) | 0;
          const probability = probabilities[index];
          const bound = Math.imul(range >>> 11, probability);
          const bit = compareCode(code, bound);
          range = narrowRange(range, bound, bit);
          code = (code - (bound & -bit)) | 0;
          probabilities[index] = updateProbability(probability, bit);
          node = (node << 1) | bit;
          if (range >>> 24 === 0) {
            range <<= 8;
            code = (code << 8) | input[inputOffset++];
          }
        }
        rep0 |= REVERSED_5_BITS[node ^ (1 << bits)] >> (5 - bits);
      }
    }

    if (rep0 === END_MARKER) break;
    const end = (position + length) | 0;
    if (rep0 >>> 0 >= position || end > size) {
      errorMessage = `is damaged: a match at output byte ${position} reaches outside the data`;
      break;
    }
    let sourcePosition = (position - rep0 - 1) | 0;
    if (rep0 >= 3 && end <= size - 8) {
      // Copies 8 bytes per iteration, which completes most matches. Bytes past `end` are overwritten later.
      do {
        outputView.setInt32(position, outputView.getInt32(sourcePosition, true), true);
        outputView.setInt32((position + 4) | 0, outputView.getInt32((sourcePosition + 4) | 0, true), true);
        sourcePosition = (sourcePosition + 8) | 0;
        position = (position + 8) | 0;
      } while (position < end);
    } else while (position < end) output[position++] = output[sourcePosition++];
    position = end;
    previousByte = output[end - 1];
    if (kind === MATCH) state = state < LITERAL_STATE_COUNT ? 7 : 10;
    else state = state >= LITERAL_STATE_COUNT ? 11 : lengthClass === SHORT_REP ? 9 : 8;
  }

  if (inputOffset > input.length) errorMessage = 'is truncated';
  else if (position < size) errorMessage ??= `ends after ${position} of ${size} bytes`;
  else if (code !== 0) errorMessage ??= 'has a damaged end marker';
  if (errorMessage) throw new InputError(`the LZMA stream ${errorMessage}`);
  return inputOffset;
}

// Most bits defeat branch prediction, so these functions are branchless.

function compareCode(code: number, bound: number): number {
  return +(code >>> 0 >= bound >>> 0);
}

/** `bit ? range - bound : bound` */
function narrowRange(range: number, bound: number, bit: number): number {
  return (Math.imul(range - bound - bound, bit) + bound) | 0;
}

/** Moves an 11-bit probability a 32nd of the way toward the bit just seen. */
function updateProbability(probability: number, bit: number): number {
  return (probability - ((((probability - 2017) | 0) + Math.imul(bit, 2017)) >> 5)) | 0;
}
