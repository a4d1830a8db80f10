/** Keeps what is open in `sessionStorage`, so that a reload of the page restores it. */
import type { PerspectiveCamera } from '../../../core/math/camera.ts';
import type { PageStartState } from '../../../services/protocol/pages.ts';
import type { DisplayState } from '../../session/display-settings.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import type { TerrainSource } from '../../session/terrain-source.ts';
import { getPerspectiveCamera } from '../../viewport/viewport.ts';

export interface PageState {
  /** Unset if the terrain was closed. */
  readonly source?: TerrainSource | undefined;
  readonly camera?: PerspectiveCamera | undefined;
  readonly display: DisplayState;
  readonly tab: string;
}

/** A server that is started with another world on the same port has another key. */
const getStorageKey = (start: PageStartState): string => `farfield ${start.path}`;

export function readPageState(start: PageStartState): PageState | undefined {
  return JSON.parse(sessionStorage.getItem(getStorageKey(start)) ?? 'null') ?? undefined;
}

/** Stores the state when the page unloads. */
export function watchPageState(session: TerrainSession, start: PageStartState): void {
  addEventListener('pagehide', () => {
    const { source, terrain } = session.state.get();
    const state: PageState = {
      source,
      camera: terrain && getPerspectiveCamera(session.host, terrain),
      display: session.display.state.get(),
      tab: session.tabs.state.get().tab,
    };
    sessionStorage.setItem(getStorageKey(start), JSON.stringify(state));
  });
}
