/** The vtex over cell 0,0. Tiles whose corners have equal sites are painted once and shared. */

import { createBlankRaster, type Raster } from '../../core/codecs/raster.ts';
import { encodeSrgbByte } from '../../core/image/srgb.ts';
import { pack, zeros } from '../../core/io/byte-writer.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { RING_0_TEXEL_METRES } from '../../core/shading/rings.ts';
import { isOnTexture, LEVEL_COUNT, type TileAddress } from '../../core/streaming/clipmap/tiles.ts';
import { LAYER_BYTES, TILE_TEXELS } from '../../core/vtex/tile.ts';
import { CELL_METRES } from '../../core/world/cells.ts';
import { convertWithBasis } from '../../loaders/vtex/node/basis.ts';
import { type PackedTile, packTile } from '../../loaders/vtex/node/pack-tile.ts';
import { writeVtex } from '../writers/vtex.ts';
import { sampleGrain } from './noise.ts';
import { computeSiteColour, type IslandSeason } from './paint.ts';
import { getSite } from './site.ts';

export const NEAR_FIELD_ORIGIN: XZ = [0, CELL_METRES];
/** Each level has tiles within this distance of the start, which is four times its ring's half-width. */
const RADIUS_IN_TILES = 32;

function getTexelPosition({ level, x, y }: TileAddress, column: number, row: number): XZ {
  const metres = RING_0_TEXEL_METRES * 2 ** level;
  return [
    NEAR_FIELD_ORIGIN[0] + (x * TILE_TEXELS + column + 0.5) * metres,
    NEAR_FIELD_ORIGIN[1] - (y * TILE_TEXELS + row + 0.5) * metres,
  ];
}

export function getTileContentKey(address: TileAddress): string {
  const lastTexel = TILE_TEXELS - 1;
  const corners = [0, 1, 2, 3].map((corner) =>
    Object.values(getSite(...getTexelPosition(address, lastTexel * (corner & 1), lastTexel * (corner >> 1)))),
  );
  return [address.level, address.x & 1, address.y & 1, corners].join();
}

export function paintTile(address: TileAddress, season: IslandSeason): Raster {
  const tile = createBlankRaster('rgba8', TILE_TEXELS, TILE_TEXELS);
  const metres = RING_0_TEXEL_METRES * 2 ** address.level;
  const colour = new Float64Array(4);
  for (let row = 0, offset = 0; row < TILE_TEXELS; row++) {
    for (let column = 0; column < TILE_TEXELS; column++, offset += 4) {
      const [x, z] = getTexelPosition(address, column, row);
      computeSiteColour(
        getSite(x, z),
        { x, metres, grain: sampleGrain(address.x * TILE_TEXELS + column, address.y * TILE_TEXELS + row) },
        season,
        colour,
      );
      for (let channel = 0; channel < 3; channel++)
        tile.data[offset + channel] = encodeSrgbByte(colour[channel]);
      tile.data[offset + 3] = 255;
    }
  }
  return tile;
}

export function* listAddressesAround([east, north]: XZ): Generator<TileAddress> {
  for (let level = 0; level < LEVEL_COUNT; level++) {
    const tileMetres = TILE_TEXELS * RING_0_TEXEL_METRES * 2 ** level;
    const column = Math.round((east - NEAR_FIELD_ORIGIN[0]) / tileMetres);
    const row = Math.round((NEAR_FIELD_ORIGIN[1] - north) / tileMetres);
    for (let y = row - RADIUS_IN_TILES; y < row + RADIUS_IN_TILES; y++) {
      for (let x = column - RADIUS_IN_TILES; x < column + RADIUS_IN_TILES; x++) {
        if (isOnTexture({ level, x, y })) yield { level, x, y };
      }
    }
  }
}

export async function createIslandNearField(
  start: XZ,
  season: IslandSeason,
): Promise<Map<string, Uint8Array>> {
  const rows: [TileAddress, PackedTile][] = [];
  for (const equivalentAddresses of Map.groupBy(listAddressesAround(start), getTileContentKey).values()) {
    const tile = await packTile(
      pack(convertWithBasis(paintTile(equivalentAddresses[0], season), 'bc3').data, zeros(2 * LAYER_BYTES)),
    );
    for (const address of equivalentAddresses) rows.push([address, tile]);
  }
  return writeVtex(rows);
}
