/** The three layers of a material: the instance inside a model, its parent, and the parent's shader. */
import { ByteReader } from '../../io/byte-reader.ts';
import { InputError } from '../../io/errors.ts';
import { type BundleBlob, findBlob, isAtLeast, parseBundle } from './bundle.ts';

export type ParameterValue =
  | { readonly textureHash: number }
  | { readonly floats: readonly number[] }
  /** An integer or a boolean. A switch is on at 1. */
  | { readonly integer: number };

export interface MaterialLayer {
  /** The `Game:\Media\…` path of the parent layer, or `''` where the chain ends. */
  readonly parent: string;
  /** By key. Only textures and numbers are retained. */
  readonly parameters: ReadonlyMap<number, ParameterValue>;
  /** A shader's names for its keys, which are not always the names' hashes. */
  readonly names: ReadonlyMap<number, string>;
}

const BOOLEAN_TYPE = 3;
export const INTEGER_TYPE = 4;
export const TEXTURE_TYPE = 6;
const SAMPLER_TYPE = 7;
const GRADIENT_TYPE = 8;
const FLOAT_COUNT_BY_TYPE: Record<number, number | undefined> = { 0: 4, 1: 4, 2: 1, 5: 4, 11: 2, 12: 4 };
const SKIPPED_BYTES_BY_TYPE: Record<number, number | undefined> = { 9: 16 };
/** Observed: Horizon 6's sampler size, then Horizon 5's. The version at which it grew is unknown. */
const SAMPLER_BYTE_LENGTHS = [16, 12];
/** Observed: follows the records of a parameter blob before version 2.1. */
const TRAILER_BYTES = 12;

/** Parses a `MatI` blob's nested bundle, a `.materialbin` or a `.shaderbin`. */
export function parseMaterialLayer(bytes: Uint8Array): MaterialLayer {
  const blobs = bytes.length === 0 ? [] : parseBundle(bytes);
  const parentBlob = findBlob(blobs, 'MATI') ?? findBlob(blobs, 'MATL');
  const parameterBlob = findBlob(blobs, 'MTPR') ?? findBlob(blobs, 'DFPR');
  const nameBlob = findBlob(blobs, 'PARM');
  return {
    parent: parentBlob ? new ByteReader(parentBlob.data).str7() : '',
    parameters: parameterBlob ? parseParameters(parameterBlob) : new Map(),
    names: nameBlob ? parseNames(nameBlob) : new Map(),
  };
}

function parseNames(blob: BundleBlob): Map<number, string> {
  const reader = new ByteReader(blob.data);
  return new Map(
    reader.list(() => {
      const name = reader.skip(4).str7();
      const key = reader.u32();
      reader.skip(reader.u8());
      return [key, name];
    }),
  );
}

/** Uses the sampler size with which the records end exactly at the trailer, or else Horizon 6's. */
function parseParameters(blob: BundleBlob): Map<number, ParameterValue> {
  const trailerBytes = isAtLeast(blob, 2, 1) ? 0 : TRAILER_BYTES;
  for (const samplerBytes of SAMPLER_BYTE_LENGTHS) {
    try {
      const { parameters, remainingBytes } = parseRecords(blob, samplerBytes);
      if (remainingBytes === trailerBytes) return parameters;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return parseRecords(blob, SAMPLER_BYTE_LENGTHS[0]).parameters;
}

function parseRecords(
  blob: BundleBlob,
  samplerBytes: number,
): { parameters: Map<number, ParameterValue>; remainingBytes: number } {
  const reader = new ByteReader(blob.data);
  const parameters = new Map<number, ParameterValue>();
  for (let count = isAtLeast(blob, 2, 1) ? reader.u16() : reader.u8(); count > 0; count--) {
    const version = { major: reader.u8(), minor: reader.u8() };
    const key = reader.u32();
    if (isAtLeast(version, 3, 1) && reader.u8() === 1) reader.skip(4);
    const type = reader.u8();
    if (isAtLeast(version, 3, 0)) reader.skip(16);

    const floatCount = FLOAT_COUNT_BY_TYPE[type];
    const skippedBytes = SKIPPED_BYTES_BY_TYPE[type];
    if (floatCount) parameters.set(key, { floats: reader.floats(floatCount) });
    else if (type === BOOLEAN_TYPE || type === INTEGER_TYPE) parameters.set(key, { integer: reader.i32() });
    else if (type === SAMPLER_TYPE) reader.skip(samplerBytes);
    else if (skippedBytes) reader.skip(skippedBytes);
    else if (type === GRADIENT_TYPE) reader.table(4);
    else if (type === TEXTURE_TYPE) {
      reader.str7();
      parameters.set(key, { textureHash: reader.u32() });
    } else {
      // Records have no length field, so parsing cannot continue past an unknown type.
      throw new InputError(`material parameter type ${type} is unknown`);
    }
  }
  return { parameters, remainingBytes: reader.remaining };
}
