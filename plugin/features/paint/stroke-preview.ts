import type { Scene } from '@babylonjs/core/scene.js';
import { createBlankRaster, pasteRaster } from '../../../core/codecs/raster.ts';
import type { Grid } from '../../../core/repaint/edit.ts';
import { STROKE_TEXELS, type Stroke } from '../../../core/repaint/stroke.ts';
import type { Rect } from '../../../core/repaint/texel-rect.ts';
import { GpuTexture } from '../../../materials/gpu-texture.ts';
import type { Painting } from '../../../materials/terrain-material.ts';

/** Strokes on one grid that are not in the swatches yet, as a texture that the terrain material draws immediately. */
export class StrokePreview implements Disposable {
  readonly #texture: GpuTexture;
  /** The composite of the finished strokes. */
  readonly #finishedStrokes = createBlankRaster('rgba8', STROKE_TEXELS, STROKE_TEXELS);
  readonly #finishedRects: Rect[] = [];
  #grid: Grid | undefined;

  constructor(scene: Scene) {
    const onBlanked = (): void => this.#texture.write(this.#finishedStrokes, {});
    this.#texture = new GpuTexture(scene, {
      name: 'stroke preview',
      format: 'rgba8',
      isSrgb: true,
      width: STROKE_TEXELS,
      height: STROKE_TEXELS,
      onContentLost: onBlanked,
    });
  }

  get grid(): Grid | undefined {
    return this.#grid;
  }

  /** Erases the strokes, and moves to `grid`. The texture is reused, because allocating it costs more than a dab. */
  reset(grid?: Grid): void {
    this.#grid = grid;
    for (const { x, y, width, height } of this.#finishedRects.splice(0)) {
      const blank = createBlankRaster('rgba8', width, height);
      this.#texture.write(blank, { x, y });
      pasteRaster(blank, this.#finishedStrokes, x, y);
    }
  }

  get paint(): Painting['paint'] {
    return (
      this.grid && {
        texture: this.#texture.texture,
        origin: this.grid.origin,
        sideMetres: STROKE_TEXELS * this.grid.texelMetres[0],
      }
    );
  }

  /** Uploads a rectangle of a stroke, composited over the finished strokes. With `isFinished`, also adds it to them. */
  drawStroke({ texels }: Stroke, { x, y, width, height }: Rect, isFinished = false): void {
    const composite = createBlankRaster('rgba8', width, height);
    const background = this.#finishedStrokes.data;
    for (let row = 0, targetOffset = 0; row < height; row++) {
      for (
        let column = 0, sourceOffset = 4 * ((y + row) * STROKE_TEXELS + x);
        column < width;
        column++, sourceOffset += 4, targetOffset += 4
      ) {
        const backgroundAlpha = background[sourceOffset + 3] * (1 - texels[sourceOffset + 3] / 255);
        const alpha = texels[sourceOffset + 3] + backgroundAlpha;
        const backgroundWeight = alpha > 0 ? backgroundAlpha / alpha : 0;
        for (let channel = 0; channel < 3; channel++)
          composite.data[targetOffset + channel] =
            texels[sourceOffset + channel] * (1 - backgroundWeight) +
            background[sourceOffset + channel] * backgroundWeight +
            0.5;
        composite.data[targetOffset + 3] = alpha + 0.5;
      }
    }
    if (width * height === 0) return;
    this.#texture.write(composite, { x, y });
    if (!isFinished) return;
    pasteRaster(composite, this.#finishedStrokes, x, y);
    this.#finishedRects.push({ x, y, width, height });
  }

  [Symbol.dispose](): void {
    this.#texture[Symbol.dispose]();
  }
}
