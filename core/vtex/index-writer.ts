import { createDataView } from '../io/byte-reader.ts';
import { pack, u32 } from '../io/byte-writer.ts';
import { getTilesPerAxis, LEVEL_COUNT } from '../streaming/clipmap/tiles.ts';
import { INDEX_VERSION, ROW_BYTES, type TileRow } from './tile-index.ts';

/** Builds `static.vtex_idx`. It takes 22 MB however many tiles there are. */
export class IndexWriter {
  readonly #tables = Array.from({ length: LEVEL_COUNT }, (_, level) =>
    new Uint8Array(ROW_BYTES * getTilesPerAxis(level) ** 2).fill(0xff),
  );

  setRow(level: number, row: number, { position, crc, storedBytes }: TileRow): void {
    const view = createDataView(this.#tables[level]);
    for (const [wordIndex, word] of [
      position % 2 ** 32,
      Math.floor(position / 2 ** 32),
      crc,
      storedBytes,
    ].entries())
      view.setUint32(ROW_BYTES * row + 4 * wordIndex, word, true);
  }

  toBytes(): Uint8Array {
    return pack(
      u32(INDEX_VERSION, 0),
      this.#tables.map(compressTable).map((compressed) => [u32(compressed.length), compressed]),
    );
  }
}

/** Encodes FastLZ level 2, with matches only against the previous two rows, the only repeats in a tile table. */
function compressTable(table: Uint8Array): Uint8Array {
  const output: number[] = [];
  let literalOpcodeIndex = -1;
  for (let position = 0; position < table.length; ) {
    let length = 0;
    let distance = 0;
    for (
      let candidateDistance = ROW_BYTES;
      candidateDistance <= Math.min(position, 2 * ROW_BYTES) && length < 256;
      candidateDistance += ROW_BYTES
    ) {
      let runLength = 0;
      while (
        position + runLength < table.length &&
        table[position + runLength] === table[position + runLength - candidateDistance]
      )
        runLength++;
      if (runLength > length) [length, distance] = [runLength, candidateDistance];
    }
    if (length < 9) {
      if (literalOpcodeIndex < 0 || output[literalOpcodeIndex] === 31)
        literalOpcodeIndex = output.push(0) - 1;
      else output[literalOpcodeIndex]++;
      output.push(table[position++]);
      continue;
    }
    output.push(7 << 5);
    for (let rest = length - 9; rest >= 0; rest -= 255) output.push(Math.min(rest, 255));
    output.push(distance - 1);
    position += length;
    literalOpcodeIndex = -1;
  }
  output[0] |= 1 << 5;
  return Uint8Array.from(output);
}
