/** `.mtxmoddxt`: a cell's ground layers, their weights and its modulate map, for one season. */

import type { Raster } from '../../core/codecs/raster.ts';
import { getSplatFileName } from '../../core/games/forza/near-field-names.ts';
import { MODULATE_MAP_TEXELS, SPLAT_VERSION } from '../../core/games/forza/splat.ts';
import { getPaddingLength, list, pack, str32, u32, zeros } from '../../core/io/byte-writer.ts';
import { SPLAT_TILES_PER_AXIS } from '../../core/shading/splat.ts';
import type { CellId } from '../../core/world/cells.ts';
import type { Season } from '../../core/world/world.ts';
import { encodeBc1 } from './colour-block.ts';
import { type WeightTileSpec, writeWeightTile } from './weight-tile.ts';

export interface SplatSpec {
  /** Base names, such as `gen_grs_green_g`. */
  readonly layers: readonly string[];
  /** Called once for each tile, in row order. Row 0 is the southmost. */
  getTile(column: number, row: number): WeightTileSpec;
  /** 1024 x 1024, as RGBA8 or BC1. Row 0 is the northmost. */
  readonly modulate: Raster;
}

const LAYER_MAPS = ['diffuse', 'normal', 'roughness', 'height'];

export function getSplatPath(cell: CellId, season: Season): string {
  return `tracks\\brio\\scene\\intheightfield\\${getSplatFileName(cell, season)}`;
}

export function writeSplat({ layers, getTile, modulate }: SplatSpec): Uint8Array {
  return packSplat(layers, writeSplatTiles(getTile), modulate);
}

/** Encodes all tiles, which several files can then share. */
export function writeSplatTiles(getTile: SplatSpec['getTile']): Uint8Array[] {
  return Array.from({ length: SPLAT_TILES_PER_AXIS ** 2 }, (_, index) =>
    writeWeightTile(getTile(index % SPLAT_TILES_PER_AXIS, Math.floor(index / SPLAT_TILES_PER_AXIS))),
  );
}

export function packSplat(
  layers: readonly string[],
  tiles: readonly Uint8Array[],
  modulate: Raster,
): Uint8Array {
  const head = pack(
    u32(SPLAT_VERSION, MODULATE_MAP_TEXELS, SPLAT_TILES_PER_AXIS),
    list(layers.map((layer) => LAYER_MAPS.map((map) => str32(`${layer}_${map}`)))),
    tiles,
  );
  const { data } = modulate.format === 'bc1' ? modulate : encodeBc1(modulate);
  return pack(head, zeros(getPaddingLength(head.length, 4)), data);
}
