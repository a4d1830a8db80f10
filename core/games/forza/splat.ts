/** `.mtxmoddxt`: a cell's ground layers, their weights and its modulate map, for one season. */

import { getRasterByteLength } from '../../codecs/raster.ts';
import { scanWeightTile } from '../../codecs/splat-weights.ts';
import { ByteReader, formatHex } from '../../io/byte-reader.ts';
import { InputError } from '../../io/errors.ts';
import { type GroundLayer, SPLAT_TILES_PER_AXIS, type Splat } from '../../shading/splat.ts';
import { normaliseTextureName } from './near-field-names.ts';

/** Observed, like the rest of the layout. */
export const SPLAT_VERSION = 111;
export const MODULATE_MAP_TEXELS = 1024;
/** Tiles index the layers by one byte. */
const MAX_LAYER_COUNT = 256;
const MAX_PADDING_BYTES = 3;

/** Validates every tile, and decodes none. The result's arrays are views of `bytes`. */
export function parseSplat(bytes: Uint8Array): Splat {
  const reader = new ByteReader(bytes);
  const version = reader.u32();
  if (version !== SPLAT_VERSION)
    throw new InputError(`splat version ${version} is unknown; ${SPLAT_VERSION} is supported`);
  const [texelCount, tileCount, layerCount] = reader.repeat(3, () => reader.u32());
  if (texelCount !== MODULATE_MAP_TEXELS || tileCount !== SPLAT_TILES_PER_AXIS) {
    throw new InputError(
      `splat width is ${texelCount} texels in ${tileCount} tiles; expected ${MODULATE_MAP_TEXELS} in ${SPLAT_TILES_PER_AXIS}`,
    );
  }
  if (layerCount > MAX_LAYER_COUNT)
    throw new InputError(`layer count ${layerCount} exceeds the limit of ${MAX_LAYER_COUNT}`);
  const layers = reader.repeat(layerCount, (): GroundLayer => {
    const [diffuse, _normal, _roughness, height] = reader.repeat(4, () => reader.str32());
    return { name: normaliseTextureName(diffuse), heightName: normaliseTextureName(height) };
  });

  const tileOffsets = new Uint32Array(tileCount ** 2).map((_, tileIndex) => {
    const offset = reader.position;
    const maxIndex = Math.max(...scanWeightTile(reader).layerIndices);
    if (maxIndex >= layerCount) {
      throw new InputError(
        `tile ${tileIndex} at offset ${formatHex(offset)} uses layer ${maxIndex}; the file lists ${layerCount} layers`,
      );
    }
    return offset;
  });

  const tileData = bytes.subarray(0, reader.position);
  const modulateBytes = getRasterByteLength('bc1', texelCount, texelCount);
  const paddingBytes = reader.remaining - modulateBytes;
  if (paddingBytes < 0 || paddingBytes > MAX_PADDING_BYTES) {
    throw new InputError(
      `${paddingBytes < 0 ? 'truncated or damaged' : 'damaged'}: ${reader.remaining} bytes follow the tiles at offset ${formatHex(reader.position)}; expected a modulate map of ${modulateBytes}`,
    );
  }
  const data = reader.skip(paddingBytes).bytes(modulateBytes);
  return {
    layers,
    tileData,
    tileOffsets,
    modulateMap: { format: 'bc1', width: texelCount, height: texelCount, data },
  };
}
