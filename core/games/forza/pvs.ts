/** The `.pvs` instance table, which alone says which clusters draw in which season, and at which distance. */
import { ByteReader, createDataView, formatHex } from '../../io/byte-reader.ts';
import { InputError } from '../../io/errors.ts';

export const PVS_VERSION = 0xa4;
export const NO_ROW = 0x7f;
export const BAND_COUNT = 6;
const INSTANCE_BYTES = 35;
/** The type of a model's record in `ChunkMapN.dat`. */
export const MODEL_TYPE = 4;

export interface Pvs {
  /** Per rule, a mask whose bit `season` hides the instance. */
  readonly hiddenSeasons: readonly number[];
  readonly rows: DataView;
  readonly instances: DataView;
}

export function parsePvs(bytes: Uint8Array): Pvs {
  const reader = new ByteReader(bytes);
  if (reader.text(4) !== 'SVPF') throw new InputError('not an instance table: signature is not "SVPF"');
  const version = reader.u32();
  if (version !== PVS_VERSION) {
    throw new InputError(`version ${formatHex(version)} is unknown; ${formatHex(PVS_VERSION)} is supported`);
  }
  if (reader.seek(20).u8() !== 1) throw new InputError('header byte 20 is not 1, so the layout is unknown');

  // No section states its length, so every section before the required ones must be parsed.
  reader.seek(33).skip(1).table(8);
  reader.skip(5).list(() => void reader.skip(reader.u32() + 8));
  reader.skip(8).table(29);
  const hiddenSeasons = reader.skip(12).list(() => {
    const wordCount = reader.u8();
    const mask = reader.u8();
    reader.skip(2 * wordCount + 4);
    while (reader.u8() !== 0);
    return mask;
  });
  reader.table(4);
  reader.table(1);
  reader.skip(4).list(() => void reader.skip(4).table(4));
  reader.skip(49).table(8);
  reader.skip(1).table(56);
  reader.list(() => void reader.skip(4).table(1));
  reader.list(() => void reader.skip(4).table(1));
  reader.table(4);
  reader.table(12);
  reader.list(() => void reader.table(8));
  reader.table(48);
  reader.table(58);
  const rows = createDataView(reader.table(8));
  reader.list(() => void reader.table(50));
  return { hiddenSeasons, rows, instances: createDataView(reader.table(INSTANCE_BYTES)) };
}

/** `ChunkMap0.dat`: returns those of `entries` that it marks as models, by model id. */
export function parseModelIds<T>(
  chunkMap: Uint8Array,
  entryCount: number,
  entries: readonly (readonly [number, T])[],
): Map<number, T> {
  if (chunkMap.length !== 4 * entryCount) {
    throw new InputError(
      `size is ${chunkMap.length} bytes, but ${entryCount} entries need ${4 * entryCount}`,
    );
  }
  const view = createDataView(chunkMap);
  const models = new Map<number, T>();
  for (const [index, entry] of entries) {
    const record = view.getUint32(4 * index, true);
    if (record >>> 24 === MODEL_TYPE) models.set(record & 0xffffff, entry);
  }
  if (2 * models.size < entries.length)
    throw new InputError(
      `chunk map is damaged, or from another build: it has ids for only ${models.size} of ${entries.length} terrain models`,
    );
  return models;
}

export interface Instance<Model> {
  /** Bit `season` hides it. */
  readonly hiddenSeasons: number;
  /** With nothing in its nearest band, it is only for distant viewing. */
  readonly isDistant: boolean;
  /** Per distance band, near to far. Some bands are empty, and some name a model that was not shipped. */
  readonly bands: readonly (Model | undefined)[];
}

/** Returns the instances that draw any of `models`. */
export function findModelInstances<Model>(
  { hiddenSeasons, rows, instances }: Pvs,
  models: ReadonlyMap<number, Model>,
): Instance<Model>[] {
  const getBandModel = (offset: number, band: number): Model | undefined => {
    const relativeRow = instances.getUint8(offset + 27 + band);
    if (relativeRow === NO_ROW) return undefined;
    const row = instances.getUint32(offset + 23, true) + relativeRow;
    if (8 * row >= rows.byteLength) {
      throw new InputError(`instance ${offset / INSTANCE_BYTES} names row ${row} of ${rows.byteLength / 8}`);
    }
    return models.get(rows.getUint32(8 * row, true));
  };
  const matches: Instance<Model>[] = [];
  for (let offset = 0; offset < instances.byteLength; offset += INSTANCE_BYTES) {
    let band = 0;
    while (band < BAND_COUNT && getBandModel(offset, band) === undefined) band++;
    if (band === BAND_COUNT) continue;
    const bands: (Model | undefined)[] = [];
    while (bands.length < BAND_COUNT) bands.push(getBandModel(offset, bands.length));
    matches.push({
      hiddenSeasons: (hiddenSeasons[instances.getInt16(offset + 17, true)] ?? 0) & 0xf,
      isDistant: instances.getUint8(offset + 27) === NO_ROW,
      bands,
    });
  }
  return matches;
}
