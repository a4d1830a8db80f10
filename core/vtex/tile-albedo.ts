import { decodeRaster, type Raster } from '../codecs/raster.ts';
import type { ChannelLayout } from '../documents/store-file.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import { createLayerRaster, getTileLayer } from './tile.ts';

/** Returns the format that `decodeTileAlbedo` produces. */
export function getAlbedoFormat(layout: ChannelLayout, border: number): 'bc3' | 'rgba8' {
  return layout === 'colour' && border % 4 === 0 ? 'bc3' : 'rgba8';
}

/**
 * Returns a tile's sRGB albedo without borders. Colour blocks stay compressed where possible.
 *
 * @param hasAlpha Keeps the stored alpha. Otherwise the result is opaque.
 */
export function decodeTileAlbedo(
  tile: Uint8Array,
  layout: ChannelLayout,
  border: number,
  hasAlpha = false,
): Raster {
  const getLayer = (layerIndex: number): Raster => createLayerRaster(getTileLayer(tile, layerIndex), border);
  let albedo = getLayer(layout === 'colour' ? 0 : 1);
  if (layout === 'swatch') {
    albedo = decodeRaster(albedo);
    const { data } = albedo;
    const mainmap = decodeRaster(getLayer(0)).data;
    for (let index = 0; index < data.length; index++) {
      data[index] = encodeSrgbByte(LINEAR_BY_SRGB_BYTE[data[index]] * (mainmap[index | 3] / 255) ** 2);
    }
  }
  return hasAlpha ? albedo : makeOpaque(albedo);
}

/** Sets every alpha of an RGBA8 or BC3 raster to 255, in place, and returns it. */
export function makeOpaque(albedo: Raster): Raster {
  const words = new Int32Array(albedo.data.buffer);
  if (albedo.format === 'rgba8')
    for (let index = 0; index < words.length; index++) words[index] |= 0xff << 24;
  else {
    // An alpha block of two endpoints at 255, and every index at 0.
    for (let index = 0; index < words.length; index += 4) {
      words[index] = 0xffff;
      words[index + 1] = 0;
    }
  }
  return albedo;
}
