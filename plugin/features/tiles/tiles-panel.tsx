import { type ReactNode, useEffect, useReducer, useState } from 'react';
import { getSeasonVtex } from '../../../core/documents/terrain-document.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { COARSEST_LEVEL } from '../../../core/streaming/clipmap/tiles.ts';
import { VtexTileLoader } from '../../../loaders/vtex/vtex-tile-loader.ts';
import { ActionButton, type PanelProps, Select, useStore } from '../../ui/controls.tsx';
import { getLevelView, TileBrowser } from './tile-browser.tsx';
import { getTileBrowsers } from './tile-browser-state.ts';
import { TileInspector } from './tile-inspector.ts';
import type { TileView } from './tile-view.ts';
import styles from './tiles.css' with { type: 'text' };

/** The inspector retains the visible tiles, so the loader's cache can be small. */
const CACHE_BYTES = 8 * 2 ** 20;

export function TilesPanel({ session, terrain: { settings } }: PanelProps): ReactNode {
  const nearVtex = getSeasonVtex(settings);
  const browsers = getTileBrowsers(session);
  const { selectedVtex } = useStore(browsers.state);
  const setSelectedVtex = (path: string): void => browsers.state.update({ selectedVtex: path });
  const sources = [...new Set([nearVtex, settings.farField?.vtex, selectedVtex])].filter(
    (path) => path !== undefined,
  );
  const vtex = selectedVtex ?? sources.at(0);
  const { order, border } = (vtex === nearVtex && settings.nearField) || {};
  const [openStore, setOpenStore] = useState<{
    vtex: string;
    inspector: TileInspector;
    initialView: TileView;
  }>();
  const [, forceRender] = useReducer((count: number) => count + 1, 0);

  useEffect(() => {
    if (!vtex) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    void session.runAction(async () => {
      const loader = await VtexTileLoader.open(await session.host.openDirectory(vtex, 'vtex'), {
        order,
        border,
        budgetBytes: CACHE_BYTES,
        signal,
      });
      if (signal.aborted) return loader[Symbol.dispose]();
      signal.addEventListener('abort', () => loader[Symbol.dispose]());
      const level = loader.store.levels.findLastIndex((file) => file && file.size > 0);
      setOpenStore({
        vtex,
        inspector: new TileInspector(loader, forceRender),
        initialView: getLevelView(loader, level < 0 ? COARSEST_LEVEL : level),
      });
    });
    return () => {
      controller.abort();
      setOpenStore(undefined);
    };
  }, [session, vtex, order, border]);

  return (
    <>
      <style>{styles}</style>
      {!vtex && <p className="hint">Browse any vtex, tile by tile. This terrain has no vtex.</p>}
      {vtex && (
        <Select
          label="Store"
          value={vtex}
          options={sources}
          formatOption={getBaseName}
          onChange={setSelectedVtex}
        />
      )}
      <ActionButton
        label="Browse another vtex…"
        onClick={() => session.runWithPath('vtex', setSelectedVtex)}
      />
      {openStore && (
        <TileBrowser session={session} state={browsers.getBrowserState(openStore.vtex)} {...openStore} />
      )}
    </>
  );
}
