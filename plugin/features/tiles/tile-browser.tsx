import { type ReactNode, useCallback, useState } from 'react';
import { formatHex } from '../../../core/io/byte-reader.ts';
import { InputError } from '../../../core/io/errors.ts';
import { getTilesPerAxis, isOnTexture, type TileAddress } from '../../../core/streaming/clipmap/tiles.ts';
import { summariseLevel } from '../../../core/vtex/level-summary.ts';
import { parseCellRange } from '../../../core/world/parse-coordinates.ts';
import type { VtexTileLoader } from '../../../loaders/vtex/vtex-tile-loader.ts';
import { type Job, toCallOptions } from '../../session/jobs.ts';
import type { Store } from '../../session/store.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { ActionButton, PropertyList, Select, useStore } from '../../ui/controls.tsx';
import { FieldGroup } from '../../ui/field-group.tsx';
import { JobButton } from '../../ui/job-button.tsx';
import { LargePane } from '../../ui/large-pane.tsx';
import { ParsedField } from '../../ui/text-fields.tsx';
import { BrokenTiles } from './broken-tiles.tsx';
import type { TileBrowserState } from './tile-browser-state.ts';
import { TILE_CANVAS_HINTS, TileCanvas } from './tile-canvas.tsx';
import { CHANNELS, getTileChannel, type TileInspector, type TileStatus } from './tile-inspector.ts';
import {
  createLevelView,
  getBoundingWindow,
  getViewLevel,
  type TileSelection,
  type TileView,
} from './tile-view.ts';

interface TileBrowserProps {
  readonly session: TerrainSession;
  readonly vtex: string;
  readonly inspector: TileInspector;
  readonly state: Store<TileBrowserState>;
  readonly initialView: TileView;
}

export function getLevelView(
  { store, layout }: VtexTileLoader,
  level: number,
  previous?: TileView,
): TileView {
  return createLevelView(level, summariseLevel(store, level, layout.order).window, previous);
}

/** One store's controls, and its tiles in the large pane. */
export function TileBrowser({ session, vtex, inspector, state, initialView }: TileBrowserProps): ReactNode {
  const { loader } = inspector;
  const { host, messages } = session;
  const { view = initialView, layer, channels, selection, isPaneOpen, check } = useStore(state);
  const [hovered, setHovered] = useState<TileAddress>();
  const level = getViewLevel(view);
  const describedTile =
    (hovered?.level === level ? hovered : undefined) ??
    (selection && { level, x: selection.window.x0, y: selection.window.y0 });

  const changeView = useCallback(
    (change: (current: TileView) => TileView): void => {
      const current = state.get();
      const nextView = change(current.view ?? initialView);
      const isSameLevel = getViewLevel(nextView) === current.selection?.level;
      state.update({ view: nextView, selection: isSameLevel ? current.selection : undefined });
    },
    [state, initialView],
  );
  const showSelection = (tiles: TileSelection): void =>
    state.update({ view: createLevelView(tiles.level, tiles.window), selection: tiles, isPaneOpen: true });

  const exportSelection = async (job: Job): Promise<void> => {
    const out = await host.choosePath('tiles');
    if (!out || !selection) return;
    const { x0, y0, x1, y1 } = selection.window;
    const { problems } = await host.operations.exportTiles(
      {
        out,
        vtex,
        level,
        layer,
        channel: getTileChannel(channels),
        tiles: [
          [x0, y0],
          [x1, y1],
        ],
        ...loader.layout,
      },
      toCallOptions(job),
    );
    const corruptCount = problems.filter(({ kind }) => kind === 'unreadable').length;
    messages.showNote(
      `Exported to ${out}.${corruptCount > 0 ? ` Corrupt tiles, left blank: ${corruptCount}.` : ''}`,
    );
  };
  const checkTiles = async (job: Job): Promise<void> => {
    const { checked, broken, problems } = await host.operations.verifyVtex({ vtex }, toCallOptions(job));
    state.update({ check: { checked, broken } });
    if (problems.length > 0)
      messages.showNote(problems.map(({ file, reason }) => `${file}: ${reason}.`).join(' '));
  };
  const layoutText = Object.entries(loader.findings)
    .map(([field, { value, confidence }]) => `${field} ${value} (${confidence})`)
    .join(', ');
  return (
    <>
      {isPaneOpen ? (
        <LargePane
          session={session}
          title="Tile browser"
          hints={TILE_CANVAS_HINTS}
          onClose={() => state.update({ isPaneOpen: false })}
        >
          <TileCanvas
            {...{ inspector, view, layer, channels, selection }}
            onViewChange={changeView}
            onSelect={(tiles) => state.update({ selection: tiles })}
            onHover={setHovered}
          />
        </LargePane>
      ) : (
        <ActionButton label="Show the tiles" onClick={() => state.update({ isPaneOpen: true })} />
      )}
      <Select
        label="Level"
        value={level}
        options={[...loader.store.levels.keys()]}
        formatOption={(option) => `${option}${loader.store.levels[option] ? '' : ' (no file)'}`}
        onChange={(option) =>
          session.runAction(() => changeView((current) => getLevelView(loader, option, current)))
        }
      />
      <Select<number>
        label="Layer"
        value={layer}
        options={[0, 1, 2]}
        onChange={(value) => state.update({ layer: value })}
      />
      <Select
        label="Channels"
        value={channels}
        options={CHANNELS}
        onChange={(value) => state.update({ channels: value })}
      />
      <FieldGroup>
        <ParsedField
          label="Selected tiles"
          text={selection ? formatSelection(selection) : ''}
          placeholder="5,3 : 6,4"
          parse={(text) => parseSelection(text, level)}
          onChange={showSelection}
        />
        <JobButton
          session={session}
          label="Export the selection…"
          disabled={!selection}
          run={exportSelection}
        />
      </FieldGroup>
      <JobButton session={session} label="Check every tile" isPrimary={false} run={checkTiles} />
      {check && (
        <BrokenTiles
          check={check}
          order={loader.layout.order}
          onJump={(address) =>
            showSelection({ level: address.level, window: getBoundingWindow(address, address) })
          }
        />
      )}
      <PropertyList
        rows={[
          ['Layout', layoutText],
          ...(describedTile && isPaneOpen
            ? describeTile(describedTile, inspector.getStatus(describedTile))
            : []),
        ]}
      />
    </>
  );
}

function formatSelection({ window: { x0, y0, x1, y1 } }: TileSelection): string {
  return `${x0},${y0} : ${x1},${y1}`;
}

function parseSelection(text: string, level: number): TileSelection {
  const [from, to] = parseCellRange(text).map(([x, y]) => ({ level, x, y }));
  if (isOnTexture(from) && isOnTexture(to)) return { level, window: getBoundingWindow(from, to) };
  throw new InputError(`Expected tiles from 0 to ${getTilesPerAxis(level) - 1} at level ${level}.`);
}

function describeTile(
  { x, y }: TileAddress,
  { state, stored, mode, reason }: TileStatus,
): [string, string][] {
  const checkLabels = {
    loading: 'Reading',
    valid: 'Matches',
    corrupt: `Corrupt: ${reason}`,
    absent: `Absent: ${reason}`,
  };
  return [
    ['Tile', `${x},${y}${stored ? ` · row ${stored.row}` : ''}`],
    [
      'Stored',
      stored
        ? `mode ${mode ?? 'unknown'}, ${stored.storedBytes.toLocaleString('en')} bytes, CRC ${formatHex(stored.crc)}`
        : '–',
    ],
    ['CRC check', checkLabels[state]],
  ];
}
