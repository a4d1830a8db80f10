import type { Scene } from '@babylonjs/core/scene.js';
import { createBlankRaster, type Raster, type TexelFormat } from '../core/codecs/raster.ts';
import { halveRaster } from '../core/image/filtering.ts';
import type { Clipmap } from '../core/streaming/clipmap/clipmap.ts';
import type { RingSink } from '../core/streaming/clipmap/ring-streamer.ts';
import { COARSEST_LEVEL, LEVEL_COUNT, type TileAddress } from '../core/streaming/clipmap/tiles.ts';
import { makeOpaque } from '../core/vtex/tile-albedo.ts';
import { GpuTexture, getTextureBytes } from './gpu-texture.ts';

function getTextureShapes({ slots, tileTexels, hasAlpha }: Clipmap, format: TexelFormat) {
  const width = slots * tileTexels;
  return {
    levels: { width, height: width, format, layers: LEVEL_COUNT + (hasAlpha ? COARSEST_LEVEL : 0) },
    mips: { width: width / 2, height: width / 2, format: 'rgba8', hasMips: true },
  } as const;
}

/** On a GPU that supports `format`. */
export function getRingTextureBytes(clipmap: Clipmap, format: TexelFormat): number {
  const { levels, mips } = getTextureShapes(clipmap, format);
  return getTextureBytes(levels) + getTextureBytes(mips);
}

/**
 * The near field on the GPU: an array with one wrapping layer per level.
 *
 * Alpha is coverage. Tiles are opaque and empty slots are transparent black, so ordinary filtering gives
 * premultiplied colour, and the shader fills what is missing from the next level. There is no page table,
 * and no edge shows where a level's data ends.
 *
 * If tiles have alpha of their own, a transparent texel must show the far field, not the next level. Then layer
 * `LEVEL_COUNT + level` is a residency mask, opaque in each filled slot. The coarsest level needs none.
 */
export class RingTextures implements RingSink<Raster>, Disposable {
  readonly clipmap: Clipmap;
  readonly levels: GpuTexture;
  /** The coarsest level's own mips, from half its size down. Uncompressed, so that the GPU can make them. */
  readonly mips: GpuTexture;
  #areMipsStale = false;

  /** @param onContentLost Called when a lost context has erased every tile. */
  constructor(scene: Scene, clipmap: Clipmap, format: TexelFormat, onContentLost: () => void) {
    const { levels, mips } = getTextureShapes(clipmap, format);
    const options = { isSrgb: true, wraps: true, onContentLost };
    this.clipmap = clipmap;
    this.levels = new GpuTexture(scene, { ...options, ...levels, name: 'near-field rings' });
    this.mips = new GpuTexture(scene, { ...options, ...mips, name: 'near-field mips' });
  }

  write({ level, x, y }: TileAddress, albedo: Raster): void {
    this.levels.write(albedo, { layer: level, x: x * albedo.width, y: y * albedo.height });
    if (this.#hasResidencyMask(level)) {
      const mask = makeOpaque(createBlankRaster(albedo.format, albedo.width, albedo.height));
      this.levels.write(mask, { layer: LEVEL_COUNT + level, x: x * mask.width, y: y * mask.height });
    }
    if (level !== COARSEST_LEVEL) return;
    const half = halveRaster(albedo, { isSrgb: true });
    this.mips.write(half, { x: x * half.width, y: y * half.height });
    this.#areMipsStale = true;
  }

  clear({ level, x, y }: TileAddress): void {
    const size = this.clipmap.tileTexels;
    this.levels.clear(size, { layer: level, x: x * size, y: y * size });
    if (this.#hasResidencyMask(level))
      this.levels.clear(size, { layer: LEVEL_COUNT + level, x: x * size, y: y * size });
    if (level !== COARSEST_LEVEL) return;
    this.mips.clear(size / 2, { x: (x * size) / 2, y: (y * size) / 2 });
    this.#areMipsStale = true;
  }

  /** Call before drawing. However many tiles came since the last frame, the mips are made once. */
  flush(): void {
    if (this.#areMipsStale) this.mips.generateMips();
    this.#areMipsStale = false;
  }

  [Symbol.dispose](): void {
    this.levels[Symbol.dispose]();
    this.mips[Symbol.dispose]();
  }

  #hasResidencyMask(level: number): boolean {
    return this.clipmap.hasAlpha === true && level < COARSEST_LEVEL;
  }
}
