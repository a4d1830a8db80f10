/**
 * The only module that calls WebGL directly. Babylon has no call that updates part of a compressed
 * texture, nor one that makes a compressed array.
 */

import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { ThinEngine } from '@babylonjs/core/Engines/thinEngine.js';
import { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import {
  InternalTexture,
  InternalTextureSource,
} from '@babylonjs/core/Materials/Textures/internalTexture.js';
import type { Scene } from '@babylonjs/core/scene.js';
import {
  createBlankRaster,
  decodeRaster,
  getRasterByteLength,
  type Raster,
  type TexelFormat,
} from '../core/codecs/raster.ts';
import { InputError } from '../core/io/errors.ts';
import { MAX_ANISOTROPY } from '../core/streaming/clipmap/clipmap.ts';
import { type GpuFormat, type GpuSupport, selectGpuFormat } from '../core/streaming/patches/texture-data.ts';
import type { MipChain } from '../core/world/mip-chain.ts';

export interface GpuTextureOptions {
  readonly name: string;
  /** Of the rasters that will be written. If the GPU lacks this format, each write is decoded first. */
  readonly format: TexelFormat;
  readonly isSrgb: boolean;
  readonly width: number;
  readonly height: number;
  /** Makes it an array. */
  readonly layers?: number;
  readonly hasMips?: boolean;
  /** Otherwise it clamps. */
  readonly wraps?: boolean | undefined;
  /** Called when a lost WebGL context has come back, and the texture is blank again. */
  onContentLost(): void;
}

type TextureLayout = Pick<GpuTextureOptions, 'isSrgb' | 'width' | 'height' | 'layers' | 'hasMips'> & {
  readonly format: GpuFormat;
};

export interface TextureOffset {
  readonly mip?: number;
  readonly layer?: number;
  readonly x?: number;
  readonly y?: number;
}

/** WebGL's names for each format, linear then sRGB. */
const GL_FORMATS = { bc7: [0x8e8c, 0x8e8d], bc3: [0x83f3, 0x8c4f], rgba8: [0x8058, 0x8c43] } as const;

export function getGpuSupport(scene: Scene): GpuSupport {
  const { bptc, s3tc, s3tc_srgb: s3tcSrgb } = scene.getEngine().getCaps();
  return { bc7: Boolean(bptc), bc3: Boolean(s3tc), bc3Srgb: Boolean(s3tcSrgb) };
}

/** On the GPU. */
export function getTextureBytes({
  format,
  width,
  height,
  layers = 1,
  hasMips,
}: Pick<GpuTextureOptions, 'format' | 'width' | 'height' | 'layers' | 'hasMips'>): number {
  return Math.round(getRasterByteLength(format, width, height) * layers * (hasMips ? 4 / 3 : 1));
}

/** A texture that starts out transparent black, and is filled by region. */
export class GpuTexture implements Disposable {
  readonly texture: BaseTexture;
  readonly #engine: ThinEngine;
  readonly #internal: InternalTexture;
  readonly #support: GpuSupport;
  #layout: TextureLayout;
  /** `false` between the return of a lost context and this texture's turn to be restored. */
  #isAllocated = false;
  /** Created by the first `clear`. */
  #framebuffer: WebGLFramebuffer | undefined;

  constructor(scene: Scene, options: GpuTextureOptions) {
    const { name, width, height, layers, hasMips = false } = options;
    const engine = scene.getEngine() as ThinEngine;
    if (engine.isWebGPU || (engine._gl && engine.webGLVersion < 2))
      throw new InputError('Farfield needs a WebGL 2 engine');
    const { maxTextureSize } = engine.getCaps();
    if (engine._gl && Math.max(width, height) > maxTextureSize) {
      throw new InputError(
        `texture size ${width}x${height} exceeds this GPU's limit of ${maxTextureSize}`,
        name,
      );
    }
    this.#engine = engine;
    this.#support = getGpuSupport(scene);
    this.#layout = this.#selectLayout({ ...options, hasMips });

    this.#internal = new InternalTexture(engine, InternalTextureSource.Unknown);
    Object.assign(this.#internal, {
      depth: layers ?? 1,
      is2DArray: layers !== undefined,
      useMipMaps: hasMips,
      isReady: true,
    });
    engine.getLoadedTexturesCache().push(this.#internal);

    this.#allocate();
    this.#internal.samplingMode = Constants.TEXTURE_TRILINEAR_SAMPLINGMODE;
    this.#internal.onRebuildCallback = () => {
      this.#framebuffer = undefined;
      this.#isAllocated = false;
      engine.onContextRestoredObservable.addOnce(() => {
        this.#allocate();
        options.onContentLost();
      });
      return {
        proxy: new InternalTexture(engine, InternalTextureSource.Unknown),
        isReady: true,
        isAsync: false,
      };
    };

    const wrap = options.wraps ? Constants.TEXTURE_WRAP_ADDRESSMODE : Constants.TEXTURE_CLAMP_ADDRESSMODE;
    this.texture = new BaseTexture(scene, this.#internal);
    // The GPU undoes sRGB before it filters, so shaders must not do it again.
    Object.assign(this.texture, {
      name,
      wrapU: wrap,
      wrapV: wrap,
      gammaSpace: false,
      anisotropicFilteringLevel: MAX_ANISOTROPY,
    });
    // Babylon would save only the name, and then ask for it as a URL.
    this.texture.serialize = () => null;
  }

  /** On the GPU, mips included. */
  get bytes(): number {
    return getTextureBytes(this.#layout);
  }

  get #glFormat(): number {
    return GL_FORMATS[this.#layout.format][Number(this.#layout.isSrgb)];
  }

  write(raster: Raster, { mip = 0, layer, x = 0, y = 0 }: TextureOffset): void {
    this.#withBinding((gl, target) => {
      const isCompressed = this.#layout.format !== 'rgba8';
      const { width, height, data } = isCompressed ? raster : decodeRaster(raster);
      this.#engine._unpackFlipY(false);
      if (!isCompressed) {
        if (layer === undefined)
          gl.texSubImage2D(target, mip, x, y, width, height, gl.RGBA, gl.UNSIGNED_BYTE, data);
        else gl.texSubImage3D(target, mip, x, y, layer, width, height, 1, gl.RGBA, gl.UNSIGNED_BYTE, data);
      } else if (layer === undefined)
        gl.compressedTexSubImage2D(target, mip, x, y, width, height, this.#glFormat, data);
      else gl.compressedTexSubImage3D(target, mip, x, y, layer, width, height, 1, this.#glFormat, data);
    });
  }

  /** Makes a square transparent black. An uncompressed one is cleared on the GPU, so that a frame can clear thousands. */
  clear(size: number, position: Omit<TextureOffset, 'mip'>): void {
    if (!this.#isAllocated) return;
    if (this.#layout.format !== 'rgba8') {
      this.write(createBlankRaster(this.#layout.format, size, size), position);
      return;
    }
    const { layer, x = 0, y = 0 } = position;
    const gl = this.#engine._gl;
    const { DRAW_FRAMEBUFFER, COLOR_ATTACHMENT0 } = gl;
    const handle = this.#internal._hardwareTexture?.underlyingResource;
    this.#framebuffer ??= gl.createFramebuffer();
    gl.bindFramebuffer(DRAW_FRAMEBUFFER, this.#framebuffer);
    if (layer === undefined)
      gl.framebufferTexture2D(DRAW_FRAMEBUFFER, COLOR_ATTACHMENT0, gl.TEXTURE_2D, handle, 0);
    else gl.framebufferTextureLayer(DRAW_FRAMEBUFFER, COLOR_ATTACHMENT0, handle, 0, layer);
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(x, y, size, size);
    gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.disable(gl.SCISSOR_TEST);
    gl.bindFramebuffer(DRAW_FRAMEBUFFER, this.#engine._currentFramebuffer);
  }

  /** Replaces every level. If the chain has another size or format, the storage is allocated again. */
  writeMips({ levels, isSrgb }: MipChain): void {
    const layout = this.#selectLayout({ ...this.#layout, ...levels[0], isSrgb });
    if (JSON.stringify(layout) !== JSON.stringify(this.#layout)) this.#reallocate(layout);
    for (const [mip, level] of levels.entries()) this.write(level, { mip });
  }

  /** For uncompressed textures only. */
  generateMips(): void {
    this.#withBinding((gl, target) => gl.generateMipmap(target));
  }

  [Symbol.dispose](): void {
    if (this.#framebuffer) this.#engine._gl.deleteFramebuffer(this.#framebuffer);
    this.texture.dispose();
  }

  #selectLayout(options: Omit<GpuTextureOptions, 'name' | 'onContentLost'>): TextureLayout {
    const { isSrgb, width, height, layers, hasMips = false } = options;
    return {
      format: selectGpuFormat(this.#support, options, hasMips),
      isSrgb,
      width,
      height,
      layers,
      hasMips,
    };
  }

  #allocate(): void {
    const { width, height, layers, hasMips } = this.#layout;
    const mipCount = hasMips ? Math.floor(Math.log2(Math.max(width, height))) + 1 : 1;
    Object.assign(this.#internal, { width, height, baseWidth: width, baseHeight: height });
    this.#withBinding((gl, target) => {
      if (layers === undefined) gl.texStorage2D(target, mipCount, this.#glFormat, width, height);
      else gl.texStorage3D(target, mipCount, this.#glFormat, width, height, layers);
      this.#isAllocated = true;
      // A mip filter even without mips, since some drivers tie anisotropic filtering to it.
      gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    });
  }

  /** WebGL's storage is immutable, so Babylon's texture gets a new object, and must set its sampler state again. */
  #reallocate(layout: TextureLayout): void {
    const hardwareTexture = this.#internal._hardwareTexture;
    const gl = this.#engine._gl as WebGL2RenderingContext | undefined;
    this.#layout = layout;
    if (gl && hardwareTexture) {
      this.#engine.unbindAllTextures();
      hardwareTexture.release();
      hardwareTexture.set(gl.createTexture());
      Object.assign(this.#internal, {
        _cachedWrapU: null,
        _cachedWrapV: null,
        _cachedAnisotropicFilteringLevel: null,
      });
    }
    this.#allocate();
  }

  /** Binds through Babylon, so that its record of what is bound stays true. A `NullEngine` has no context. */
  #withBinding(callback: (gl: WebGL2RenderingContext, target: number) => void): void {
    const gl = this.#engine._gl as WebGL2RenderingContext | undefined;
    if (!gl) return;
    const target = this.#internal.is2DArray ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D;
    this.#engine._bindTextureDirectly(target, this.#internal, true);
    callback(gl, target);
    this.#engine._bindTextureDirectly(target, null);
  }
}

/** Creates a texture that retains its images, and so restores itself after a lost context. Several make an array, whose mips the GPU builds. */
export function createRetainedTexture(
  scene: Scene,
  name: string,
  images: Raster | readonly Raster[],
  options: Partial<GpuTextureOptions> = {},
): GpuTexture {
  const layers = [images].flat();
  const isArray = Array.isArray(images);
  const fill = (): void => {
    for (const [layer, image] of layers.entries()) texture.write(image, isArray ? { layer } : {});
    if (isArray) texture.generateMips();
  };
  const shape = isArray ? { layers: layers.length, hasMips: true } : {};
  const texture = new GpuTexture(scene, {
    ...layers[0],
    name,
    isSrgb: false,
    ...shape,
    ...options,
    onContentLost: fill,
  });
  fill();
  return texture;
}

/** Retains nothing. After a lost context, `onContentLost` must read the chain again and call `writeMips`. */
export function uploadMipChain(
  scene: Scene,
  name: string,
  chain: MipChain,
  onContentLost: () => void,
): GpuTexture {
  const {
    isSrgb,
    wraps,
    levels: [{ format, width, height }],
  } = chain;
  const texture = new GpuTexture(scene, {
    name,
    format,
    isSrgb,
    wraps,
    width,
    height,
    hasMips: true,
    onContentLost: onContentLost,
  });
  texture.writeMips(chain);
  return texture;
}
