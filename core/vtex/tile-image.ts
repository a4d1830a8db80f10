import pLimit from 'p-limit';
import { createBlankRaster, pasteRaster, type Raster } from '../codecs/raster.ts';
import { listWindowTiles, type TileAddress, type TileWindow } from '../streaming/clipmap/tiles.ts';
import { createLayerRaster, LAYER_BYTES } from './tile.ts';

/** Returns one layer of a tile, or `undefined` if there is none. */
export type ReadLayer = (address: TileAddress) => Promise<Uint8Array | undefined>;

const MAX_CONCURRENT_READS = 64;

/** One layer of some tiles, joined without their borders. Where there is no tile, it is transparent black. */
export async function joinTiles(
  level: number,
  window: TileWindow,
  border: number,
  readLayer: ReadLayer,
): Promise<Raster> {
  const { format, width: tileSize } = createLayerRaster(new Uint8Array(LAYER_BYTES), border);
  const image = createBlankRaster(
    format,
    tileSize * (window.x1 - window.x0 + 1),
    tileSize * (window.y1 - window.y0 + 1),
  );
  await pLimit(MAX_CONCURRENT_READS).map(listWindowTiles(level, window), async (address) => {
    const layer = await readLayer(address);
    if (layer)
      pasteRaster(
        createLayerRaster(layer, border),
        image,
        tileSize * (address.x - window.x0),
        tileSize * (address.y - window.y0),
      );
  });
  return image;
}
