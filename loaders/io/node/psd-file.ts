/** Reads a Photoshop document: its flattened image, or the paint in the layers above an exported ground. */

import {
  getCompositeImageData,
  getLayerImageData,
  getLayerMaskImageData,
  initializeCanvas,
  type Layer,
  type PixelData,
  type Psd,
  readPsd,
} from 'ag-psd';
import { getMaxSample, type SampleImage } from '../../../core/codecs/sample-image.ts';
import { GROUND_LAYER_NAME, GUIDE_LAYER_PREFIX } from '../../../core/documents/psd-layers.ts';
import { HDR_ERROR } from '../../../core/image/png-colour.ts';
import { InputError } from '../../../core/io/errors.ts';
import { MAX_IMAGE_SIZE } from './sharp-decoder.ts';

const RGB_COLOUR_MODE = 3;

// The library allocates pixels through a canvas unless it is given an allocator.
initializeCanvas(
  () => {
    throw new Error('ag-psd requested a canvas');
  },
  (width, height) => ({ width, height, data: new Uint8ClampedArray(4 * width * height) }) as ImageData,
);

/** Parses the structure. Pixels are decoded on demand. */
export function parsePsd(bytes: Uint8Array): Psd {
  const psd = readPsd(bytes, { useRawData: true, skipThumbnail: true, skipLinkedFilesData: true });
  if (psd.bitsPerChannel === 32) throw new InputError(HDR_ERROR);
  if (Math.max(psd.width, psd.height) > MAX_IMAGE_SIZE)
    throw new InputError(
      `image size ${psd.width}x${psd.height} exceeds the limit of ${MAX_IMAGE_SIZE} per axis`,
    );
  return psd;
}

/** Returns the ICC profile of an RGB document. */
export function getPsdProfile({ colorMode, imageResources }: Psd): Uint8Array | undefined {
  return colorMode === RGB_COLOUR_MODE
    ? (imageResources as { iccProfile?: Uint8Array })?.iccProfile
    : undefined;
}

export function readPsdComposite(psd: Psd): SampleImage {
  const hasComposite = psd.imageResources?.versionInfo?.hasRealMergedData !== false;
  const composite = hasComposite ? getCompositeImageData(psd) : undefined;
  if (!composite)
    throw new InputError('PSD has no flattened image; save it with "Maximize Compatibility", or as a PNG');
  return toSampleImage(composite);
}

/**
 * Returns the visible layers above the ground, without the guides, merged on transparency. Returns the flattened
 * image if there is no ground layer, or if those layers alone would not give what the editor shows.
 */
export async function readPsdPaint(
  psd: Psd,
  isUnmodifiedGround: (ground: SampleImage) => Promise<boolean>,
): Promise<SampleImage> {
  const layers = listLayers(psd.children);
  const groundIndex = layers.findIndex(({ name }) => name === GROUND_LAYER_NAME);
  if (groundIndex < 0) return readPsdComposite(psd);
  const ground = layers[groundIndex];
  const paintLayers = layers.filter(
    (layer, index) => !layer.hidden && !isGuide(layer) && (ground.hidden || index > groundIndex),
  );
  if (
    paintLayers.every(isNormalLayer) &&
    (ground.hidden || (isNormalLayer(ground) && (await isUnmodifiedGround(mergeLayers(psd, [ground])))))
  )
    return mergeLayers(psd, paintLayers);
  const guide = findVisibleGuide(psd.children);
  if (guide)
    throw new InputError(
      `layer "${guide.name}" is visible, and would be imported with the flattened image; hide it. The layers cannot be imported separately, because "${GROUND_LAYER_NAME}" is modified, or a layer has a blend mode, clipping or an effect`,
    );
  return readPsdComposite(psd);
}

function isGuide({ name }: Layer): boolean {
  return name?.startsWith(GUIDE_LAYER_PREFIX) ?? false;
}

function findVisibleGuide(layers: readonly Layer[] = []): Layer | undefined {
  return layers
    .filter(({ hidden }) => !hidden)
    .map((layer) => (isGuide(layer) ? layer : findVisibleGuide(layer.children)))
    .find(Boolean);
}

/** Lists layers bottom first. A group is replaced by its children, unless it changes how they are composited. */
function listLayers(layers: readonly Layer[] = []): Layer[] {
  return layers.flatMap((layer) => {
    const { children, hidden, mask, opacity = 1 } = layer;
    if (!children || isGuide(layer)) return [layer];
    if (hidden) return listLayers(children).map((child) => ({ ...child, hidden }));
    return hasNormalBlending(layer) && opacity === 1 && !mask ? listLayers(children) : [layer];
  });
}

function hasNormalBlending({
  blendMode = 'normal',
  clipping,
  effects,
  adjustment,
  vectorMask,
  vectorFill,
}: Layer): boolean {
  return (
    (blendMode === 'normal' || blendMode === 'pass through') &&
    !(clipping || adjustment || vectorMask || vectorFill || (effects && !effects.disabled))
  );
}

function isNormalLayer(layer: Layer): boolean {
  const { children, mask, blendingRanges } = layer;
  const hasBlendIf = [
    blendingRanges?.compositeGrayBlendSource,
    blendingRanges?.compositeGraphBlendDestinationRange,
    ...(blendingRanges?.ranges.flatMap(({ sourceRange, destRange }) => [sourceRange, destRange]) ?? []),
  ].some((range) => range && range.join() !== '0,0,255,255');
  return hasNormalBlending(layer) && !children && !hasBlendIf && !mask?.userMaskFeather;
}

function toSampleImage({ width, height, data }: PixelData): SampleImage {
  return {
    width,
    height,
    data: data instanceof Uint16Array ? data : new Uint8Array(data.buffer, data.byteOffset, data.length),
  };
}

/** Composites `layers` with the "over" operator on encoded values, as Photoshop does by default. */
function mergeLayers({ width, height, bitsPerChannel }: Psd, layers: readonly Layer[]): SampleImage {
  const data = new (bitsPerChannel === 16 ? Uint16Array : Uint8Array)(4 * width * height);
  const maxSample = getMaxSample({ width, height, data });
  for (const layer of layers) {
    const source = getLayerImageData(layer);
    if (!source) continue;
    const { left = 0, top = 0, opacity = 1, fillOpacity = 1 } = layer;
    const sampleMask = createMaskSampler(layer);
    for (let y = Math.max(top, 0); y < Math.min(top + source.height, height); y++) {
      for (let x = Math.max(left, 0); x < Math.min(left + source.width, width); x++) {
        const sourceOffset = 4 * ((y - top) * source.width + x - left);
        const alpha = (source.data[sourceOffset + 3] / maxSample) * opacity * fillOpacity * sampleMask(x, y);
        if (alpha === 0) continue;
        const offset = 4 * (y * width + x);
        const lowerAlpha = (data[offset + 3] / maxSample) * (1 - alpha);
        for (let channel = 0; channel < 3; channel++)
          data[offset + channel] =
            (source.data[sourceOffset + channel] * alpha + data[offset + channel] * lowerAlpha) /
              (alpha + lowerAlpha) +
            0.5;
        data[offset + 3] = maxSample * (alpha + lowerAlpha) + 0.5;
      }
    }
  }
  return { width, height, data };
}

/** Returns a function from document coordinates to the layer mask's value, from 0 to 1. */
function createMaskSampler(layer: Layer): (x: number, y: number) => number {
  if (!layer.mask || layer.mask.disabled) return () => 1;
  const { left = 0, top = 0, defaultColor = 0, userMaskDensity = 1 } = layer.mask;
  const mask = toSampleImage(getLayerMaskImageData(layer) ?? { width: 0, height: 0, data: new Uint8Array() });
  const maxSample = getMaxSample(mask);
  return (x, y) => {
    const isInside = x >= left && y >= top && x < left + mask.width && y < top + mask.height;
    const value = isInside
      ? mask.data[4 * ((y - top) * mask.width + x - left)] / maxSample
      : defaultColor / 255;
    return 1 - userMaskDensity * (1 - value);
  };
}
