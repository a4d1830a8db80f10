import type { TileErrorReport } from '../../../services/vtex/verify-vtex.ts';
import { Store } from '../../session/store.ts';
import { createSessionCache } from '../../session/terrain-session.ts';
import type { Channels } from './tile-inspector.ts';
import type { TileSelection, TileView } from './tile-view.ts';

export interface TileBrowserState {
  /** Unset until the store has first been opened. */
  readonly view?: TileView;
  readonly layer: number;
  readonly channels: Channels;
  /** Always at the view's level. */
  readonly selection?: TileSelection | undefined;
  readonly isPaneOpen: boolean;
  /** The result of the last check of every tile. */
  readonly check?: { readonly checked: number; readonly broken: readonly TileErrorReport[] };
}

/** What the Tiles tab shows, which outlives the tab. */
class TileBrowsers {
  readonly state = new Store<{ readonly selectedVtex?: string }>({});
  readonly #storesByVtex = new Map<string, Store<TileBrowserState>>();

  getBrowserState(vtex: string): Store<TileBrowserState> {
    const store =
      this.#storesByVtex.get(vtex) ??
      new Store<TileBrowserState>({ layer: 0, channels: 'RGB', isPaneOpen: true });
    this.#storesByVtex.set(vtex, store);
    return store;
  }
}

export const getTileBrowsers = createSessionCache(() => new TileBrowsers());
