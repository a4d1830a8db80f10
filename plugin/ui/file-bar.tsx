import type { ReactNode } from 'react';
import { getBaseName } from '../../core/io/folder.ts';
import type { DialogPurpose } from '../session/file-dialogs.ts';
import type { TerrainSession } from '../session/terrain-session.ts';
import { isUnsaved } from '../session/terrain-source.ts';
import { ActionButton, useStore } from './controls.tsx';
import { IconButton } from './icon-button.tsx';
import { Menu } from './menu.tsx';

/** Returns a click handler that opens a file dialog and, unless it is cancelled, calls `onPath`. */
export function createDialogHandler(
  session: TerrainSession,
  choice: DialogPurpose,
  onPath: (path: string) => Promise<unknown>,
): () => Promise<boolean> {
  return () => session.runWithPath(choice, onPath);
}

const OPEN_COMMANDS = [
  ['world', 'Open game…', 'A game directory, or a directory of extracted files'],
  ['terrain', 'Open terrain…', 'A .farfield file'],
] as const;

const HISTORY_VERBS = { undo: 'Undo', redo: 'Redo' } as const;

interface SessionProps {
  readonly session: TerrainSession;
}

function OpenButtons({ session }: SessionProps): ReactNode {
  return OPEN_COMMANDS.map(([purpose, label, title]) => (
    <ActionButton
      key={purpose}
      {...{ label, title }}
      onClick={() => session.runWithPath(purpose, (path) => session.open(path))}
    />
  ));
}

function RecentPaths({ session }: SessionProps): ReactNode {
  const { recentPaths } = useStore(session.state);
  if (recentPaths.length === 0) return null;
  return (
    <section className="recent-paths" aria-label="Recent">
      <h3>Recent</h3>
      {recentPaths.map((path) => (
        <ActionButton key={path} label={getBaseName(path)} title={path} onClick={() => session.open(path)} />
      ))}
    </section>
  );
}

function HistoryButtons({ session: { history } }: SessionProps): ReactNode {
  const stacks = useStore(history.state);
  return (['undo', 'redo'] as const).map((direction) => {
    const [verb, step] = [HISTORY_VERBS[direction], stacks[direction].at(-1)];
    return (
      <IconButton
        key={direction}
        icon={direction}
        label={`${verb} the last change`}
        title={step ? `${verb}: ${step.label}` : verb}
        disabled={!step}
        onClick={() => history.traverse(direction)}
      />
    );
  });
}

/** The File menu, the terrain's name, and undo and redo unless the host has its own. */
export function FileBar({ session }: SessionProps): ReactNode {
  const { source } = useStore(session.state);
  return (
    <header className="file-bar">
      {source && (
        <Menu label="File">
          <OpenButtons session={session} />
          <hr />
          <ActionButton label="Save" disabled={!isUnsaved(source)} onClick={() => session.save(false)} />
          <ActionButton label="Save as…" onClick={() => session.save(true)} />
          <ActionButton label="Close" onClick={() => session.close()} />
          <RecentPaths session={session} />
        </Menu>
      )}
      <h2 title={source?.path}>
        {source ? getBaseName(source.path) : 'No terrain'}
        {source?.saved && isUnsaved(source) && <small> unsaved</small>}
      </h2>
      {source && !session.host.recordUndo && <HistoryButtons session={session} />}
    </header>
  );
}

/** Replaces the tabs while no terrain is open. */
export function StartPage({ session }: SessionProps): ReactNode {
  return (
    <div className="panel-content">
      <p className="hint">
        Open your game's directory, a directory of files extracted from it, or a saved terrain. Nothing is
        written there.
      </p>
      <div className="row">
        <OpenButtons session={session} />
      </div>
      <RecentPaths session={session} />
    </div>
  );
}
