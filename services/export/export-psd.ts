import { type Layer, writePsdUint8Array } from 'ag-psd';
import type { Raster } from '../../core/codecs/raster.ts';
import { GUIDES } from '../../core/documents/paintable-maps.ts';
import { GROUND_LAYER_NAME, GUIDE_LAYER_PREFIX } from '../../core/documents/psd-layers.ts';
import { bakeGuide, expandGuide, type GuideArea } from '../../core/repaint/guides.ts';
import type { World } from '../../core/world/world.ts';

/** Returns a document with the ground, each guide as a hidden layer, and an empty layer to paint on. */
export async function encodeExportPsd(world: World, area: GuideArea, ground: Raster): Promise<Uint8Array> {
  const { width, height } = ground;
  const createImageData = ({ buffer, byteOffset, length }: Uint8Array): Layer['imageData'] => ({
    width,
    height,
    data: new Uint8ClampedArray(buffer, byteOffset, length),
  });
  const guides = await Array.fromAsync(GUIDES, async (guide) => ({
    name: `${GUIDE_LAYER_PREFIX} ${guide}`,
    hidden: true,
    imageData: createImageData(expandGuide(await bakeGuide(world, guide, area))),
  }));
  const imageData = createImageData(ground.data);
  return writePsdUint8Array({
    width,
    height,
    imageData,
    children: [{ name: GROUND_LAYER_NAME, imageData }, ...guides, { name: 'Paint' }],
  });
}
