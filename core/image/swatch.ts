import type { Raster } from '../codecs/raster.ts';
import type { Slot } from '../codecs/slot.ts';

/** One tier of one map. The compressed blocks are authoritative; pixels are derived from them. */
export interface Swatch extends Raster {
  /** Whether red, green and blue are sRGB-encoded. Alpha never is. */
  readonly isSrgb: boolean;
  /** The file that it came from, whose other bytes a replacement keeps. */
  readonly container?: { readonly bytes: Uint8Array; readonly dataOffset: number } | undefined;
  /** Whether the address mode is repeat, rather than clamp. */
  readonly wraps?: boolean | undefined;
}

/** A filtered texel, 0 to 1, with any sRGB encoding already undone. */
export type Sample = readonly [r: number, g: number, b: number, a: number];

export interface SwatchOverride {
  readonly swatch: Swatch;
  /** Differs between any two overrides of one path that differ. */
  readonly version: string;
}

export interface SwatchRef {
  readonly path: string;
  readonly tier: number;
  /** The file's slot in its archive. An extracted file has none. */
  readonly slot?: Slot | undefined;
  read(signal?: AbortSignal): Promise<Swatch>;
  /** Returns what `read` now gives in place of the world's own file, if mods change it. */
  readonly findOverride?: ((signal?: AbortSignal) => Promise<SwatchOverride | undefined>) | undefined;
  /** The paths whose overrides decide this one's. Default: its own. */
  readonly overridablePaths?: readonly string[] | undefined;
}
