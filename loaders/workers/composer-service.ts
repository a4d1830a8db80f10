/** A worker that composes near-field tiles. It requests from its host each splat and layer that it has not cached. */

import type { GroundLayer, LayerRecord, Splat } from '../../core/shading/splat.ts';
import type { CellId } from '../../core/world/cells.ts';
import { NearFieldComposer, type TileContent } from '../../core/world/near-field-composer.ts';
import type { Season } from '../../core/world/world.ts';
import type { Call } from './channel.ts';

export type ComposerHost = {
  getSettings(_: undefined): { season: Season; layerNames: readonly string[]; cacheBytes: number };
  readSplat(request: { cell: CellId; season: Season }): Promise<Splat | undefined>;
  readLayerRecord(request: { layer: GroundLayer; ring: number }): Promise<LayerRecord | undefined>;
};

export type ComposerService = ReturnType<typeof createComposerService>;

export interface TileRequest {
  readonly ring: number;
  readonly column: number;
  readonly row: number;
  readonly content: TileContent;
  /** Increases whenever the splat of the tile's cell may have changed. */
  readonly generation: number;
}

async function createComposer(host: Call<ComposerHost>): Promise<NearFieldComposer> {
  const { season, layerNames, cacheBytes } = await host('getSettings', undefined);
  return new NearFieldComposer(
    {
      layerNames,
      readSplat: (cell) => host('readSplat', { cell, season }),
      readLayerRecord: (layer, ring) => host('readLayerRecord', { layer, ring }),
    },
    season,
    cacheBytes,
  );
}

export function createComposerService(getHost: () => Call<ComposerHost>) {
  let composerPromise: Promise<NearFieldComposer> | undefined;
  return {
    async composeTile({ ring, column, row, content, generation }: TileRequest) {
      composerPromise ??= createComposer(getHost());
      const composer = await composerPromise;
      return {
        tile: await composer.composeTile(ring, column, row, content, generation),
        cachedBytes: composer.cachedBytes,
      };
    },
  };
}
