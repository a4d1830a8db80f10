import { STORE_FILE } from '../../core/documents/store-file.ts';
import { InputError } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import type { ReadStoredLayer, StoredFarField } from '../../core/vtex/far-field.ts';
import { getTileLayer } from '../../core/vtex/tile.ts';
import { FINEST_TIER, type Season } from '../../core/world/world.ts';
import { resolveDirectory } from '../io/resolve-directory.ts';
import { VtexTileLoader } from './vtex-tile-loader.ts';

export interface FarFieldTiles extends Disposable {
  readonly store: StoredFarField & { readonly season: Season | undefined };
  readonly readLayer: ReadStoredLayer;
}

/** A cell's three maps are read concurrently from the same tiles, so a small cache is enough. */
const BUDGET_BYTES = 32 * 2 ** 20;

/** Opens a baked store through the tile loader. */
export async function openFarFieldTiles(vtex: Folder | string, signal?: AbortSignal): Promise<FarFieldTiles> {
  const directory = await resolveDirectory(vtex, 'vtex');
  const loader = await VtexTileLoader.open(directory, { border: 0, budgetBytes: BUDGET_BYTES, signal });
  const { description, levels } = loader.store;
  if (!description?.cells) {
    loader[Symbol.dispose]();
    throw new InputError(
      `a far field must be a store from "farfield vtex bake", with its cells listed in ${STORE_FILE}`,
      directory.name,
    );
  }
  return {
    store: {
      name: directory.name,
      origin: description.origin,
      season: description.season,
      submapTier: description.submapTier ?? FINEST_TIER,
      cells: description.cells.map(([i, j]) => ({ i, j })),
      levels: levels.flatMap((file, level) => (file ? [level] : [])),
    },
    async readLayer({ address, layer }, readSignal) {
      const tile = await loader.readTile(address, readSignal);
      return tile && getTileLayer(tile, layer);
    },
    [Symbol.dispose]: () => loader[Symbol.dispose](),
  };
}
