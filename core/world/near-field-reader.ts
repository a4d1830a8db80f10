import type { Slot } from '../codecs/slot.ts';
import type { GroundLayer, LayerRecord, Splat } from '../shading/splat.ts';
import type { CellId } from './cells.ts';

/** A file that cannot be read is logged by name, and gives `undefined`. The caller owns the arrays returned. */
export interface NearFieldSource<Season extends string = string> {
  /** The names of all of the world's ground layers, sorted. */
  readonly layerNames: readonly string[];
  /** Returns `undefined` where the far field is to show. */
  readSplat(cell: CellId, season: Season): Promise<Splat | undefined>;
  readLayerRecord(layer: GroundLayer, ring: number): Promise<LayerRecord | undefined>;
}

/** Also gives access to the splats as files, which a mod can replace. */
export interface NearFieldReader<Season extends string = string> extends NearFieldSource<Season> {
  /** Returns the file that `readSplat` would read. Several seasons may have the same one. */
  findSplatFile(cell: CellId, season: Season): Promise<SplatRef | undefined>;
  /** The result's arrays are views of `bytes`. Throws `InputError` if they are invalid. */
  decodeSplatFile(bytes: Uint8Array): Splat;
}

export interface SplatRef {
  /** The game path. */
  readonly path: string;
  /** Unset for an extracted file. */
  readonly slot: Slot | undefined;
  read(): Promise<SplatFile | undefined>;
}

export interface SplatFile {
  readonly bytes: Uint8Array;
  /** Its arrays are views of `bytes`. */
  readonly splat: Splat;
}

/** Returns a copy of the file's bytes, with `blocks` as its modulate map. */
export function replaceModulateMap({ bytes, splat }: SplatFile, blocks: Uint8Array): Uint8Array {
  const replaced = new Uint8Array(bytes);
  replaced.set(blocks, splat.modulateMap.data.byteOffset - bytes.byteOffset);
  return replaced;
}
