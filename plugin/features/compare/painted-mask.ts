import { decodeScoreMask, requireImageSize } from '../../../core/compare/masks.ts';
import type { Pixel, Size } from '../../../core/compare/projection.ts';
import { withFileContext } from '../../../core/io/errors.ts';
import { decodeFileToRaster } from '../../ui/decode-image.ts';

export interface MaskStroke {
  /** At least one point, in the screenshot's pixels. */
  readonly points: readonly Pixel[];
  readonly radius: number;
  readonly isErasing: boolean;
}

/** A mask file, decoded. */
export interface LoadedMask {
  readonly base64: string;
  readonly image: ImageData;
}

/**
 * A loaded mask and the strokes over it, on a canvas of the screenshot's size: black where pixels are excluded and
 * transparent elsewhere.
 */
export class PaintedMask {
  readonly canvas: HTMLCanvasElement;
  readonly #context: CanvasRenderingContext2D;
  /** The file under the strokes. A change shows at the next `redraw`. */
  loaded: LoadedMask | undefined;
  #hasStrokes = false;

  constructor([width, height]: Size) {
    this.canvas = Object.assign(document.createElement('canvas'), { width, height });
    this.#context = this.canvas.getContext('2d') as CanvasRenderingContext2D;
  }

  async decodeFile(base64: string): Promise<LoadedMask> {
    const { width, height } = this.canvas;
    const name = "the shot's mask";
    const raster = await decodeFileToRaster(new File([Uint8Array.fromBase64(base64)], name));
    const image = new ImageData(width, height);
    withFileContext(name, () => {
      requireImageSize(raster, [width, height], 'the screenshot');
      for (const [index, isScored] of decodeScoreMask(raster).entries())
        image.data[4 * index + 3] = isScored ? 0 : 255;
    });
    return { base64, image };
  }

  /** Draws the loaded mask, then `strokes` in order. */
  redraw(strokes: readonly MaskStroke[]): void {
    this.#context.reset();
    this.#hasStrokes = false;
    if (this.loaded) this.#context.putImageData(this.loaded.image, 0, 0);
    for (const stroke of strokes) this.drawStroke(stroke);
  }

  drawStroke({ points, radius, isErasing }: MaskStroke): void {
    const context = Object.assign(this.#context, {
      lineCap: 'round',
      lineJoin: 'round',
      lineWidth: 2 * radius,
      globalCompositeOperation: isErasing ? 'destination-out' : 'source-over',
    });
    context.beginPath();
    // The offset gives a single point a length, without which its caps are not drawn.
    context.moveTo(points[0][0] + 0.01, points[0][1]);
    for (const point of points) context.lineTo(...point);
    context.stroke();
    this.#hasStrokes = true;
  }

  /** Returns a black-on-white PNG in base64. Without strokes, it returns the loaded file, if any. */
  toBase64(): string | undefined {
    if (!this.#hasStrokes) return this.loaded?.base64;
    const { width, height } = this.canvas;
    const flattened = Object.assign(document.createElement('canvas'), { width, height });
    const context = Object.assign(flattened.getContext('2d') as CanvasRenderingContext2D, {
      fillStyle: 'white',
    });
    context.fillRect(0, 0, width, height);
    context.drawImage(this.canvas, 0, 0);
    return flattened.toDataURL('image/png').split(',')[1];
  }
}
