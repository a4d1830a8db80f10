/** What a game composes the ground near the camera from, independent of its file formats. */
import type { Raster } from '../codecs/raster.ts';

/** Observed: a splat covers one cell, in 32 x 32 tiles of weights. */
export const SPLAT_TILES_PER_AXIS = 32;

export const SPLAT_TILE_METRES = 16;

/** A tiling ground texture. Its colour and its heights are named independently. */
export interface GroundLayer {
  /** The name of its diffuse texture. */
  readonly name: string;
  readonly heightName: string;
}

/** The layer weights and the tint of one cell in one season. */
export interface Splat {
  readonly layers: readonly GroundLayer[];
  /** Input to `decodeWeightTile`. */
  readonly tileData: Uint8Array;
  /** Each tile's offset in `tileData`, west to east and then south to north. */
  readonly tileOffsets: Uint32Array;
  /** Overlaid on the blended layers. Row 0 is the northmost, and its outer texels lie on the cell's edges. */
  readonly modulateMap: Raster;
}

/** A square image in BC1's four-colour mode, whose endpoints are palette indices. Row 0 is the southmost. */
export interface PaletteImage {
  readonly width: number;
  /** sRGB, with red in the lowest byte. */
  readonly palette: Uint32Array;
  /** Two indices for each 4 x 4 block. */
  readonly endpoints: Uint8Array;
  /** Four bytes for each block, one for each of its rows. */
  readonly selectors: Uint8Array;
}

/** The version of a ground layer that one ring shows, one texel to a ring texel. */
export interface LayerRecord extends PaletteImage {
  /** One for each texel, 0 to 255. */
  readonly heights: Uint8Array;
}
