import { BAND_COUNT, NO_ROW, PVS_VERSION } from '../../core/games/forza/pvs.ts';
import { type Fields, list, pack, text, u8, u16, u32, zeros } from '../../core/io/byte-writer.ts';

export interface InstanceSpec {
  /** The id of its model in each distance band, near to far. */
  readonly bands: readonly (number | undefined)[];
  /** Bit `season` hides it. */
  readonly hiddenSeasons: number;
}

/**
 * Rule n hides the seasons of mask n. The sections that terrain does not use are empty.
 *
 * @param extraInstanceCount Instances to add, each with its own transform and a missing model.
 */
export function writePvs(instances: readonly InstanceSpec[], extraInstanceCount = 0): Uint8Array {
  const emptyList = list([]);
  const rows: Fields[] = [u32(0, 0)];
  const records = instances.map(({ bands, hiddenSeasons }, index) => {
    const firstRow = rows.length;
    const relativeRows = Array.from({ length: BAND_COUNT }, (_, band) =>
      bands[band] === undefined
        ? NO_ROW
        : rows.push(u32(bands[band], extraInstanceCount + index)) - 1 - firstRow,
    );
    return pack(zeros(17), u16(hiddenSeasons), zeros(4), u32(firstRow), u8(...relativeRows), zeros(2));
  });
  return pack(
    [text('SVPF'), u32(PVS_VERSION), zeros(12), u8(1), zeros(12)],
    [u8(0), emptyList, zeros(5), emptyList, zeros(8), emptyList],
    [zeros(12), list(Array.from({ length: 16 }, (_, mask) => [u8(0, mask * 0x11), u32(0), u8(0)]))],
    [emptyList, emptyList, u32(0), emptyList, zeros(49), emptyList, u8(0)],
    Array.from({ length: 7 }, () => emptyList),
    [u32(1 + extraInstanceCount), zeros(58 * (1 + extraInstanceCount))],
    list(rows),
    emptyList,
    [u32(extraInstanceCount + records.length), zeros(35 * extraInstanceCount), records],
  );
}
