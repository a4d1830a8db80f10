import { type CSSProperties, type ReactNode, useEffect, useRef } from 'react';
import type { TerrainSession } from '../session/terrain-session.ts';
import type { KeyHint } from '../session/tools.ts';
import { usePeriodicRender } from './controls.tsx';
import { IconButton } from './icon-button.tsx';
import { useTool } from './use-tool.ts';

/** Uses a popover, because the top layer is above the host's panes and is not clipped by them. */
export function ViewportOverlay({
  style,
  className = '',
  children,
}: {
  style: CSSProperties;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    element.current?.showPopover();
  }, []);
  return (
    <div ref={element} popover="manual" className={`viewport-overlay ${className}`} style={style}>
      {children}
    </div>
  );
}

interface LargePaneProps {
  readonly session: TerrainSession;
  readonly title: string;
  readonly hints?: readonly KeyHint[];
  /** Controls for the title bar. */
  readonly actions?: ReactNode;
  /** Fills the area under the title bar, which is positioned and has a definite size. */
  readonly children: ReactNode;
  /** Called by the Close button and by Esc. It should unmount the pane. */
  onClose(): void;
}

/** Covers the host's viewport with `children` while it is mounted. Render it anywhere in a panel. */
export function LargePane({
  session,
  title,
  hints = [],
  actions,
  children,
  onClose,
}: LargePaneProps): ReactNode {
  // The canvas moves without an event when the host's panes are rearranged.
  usePeriodicRender();
  useTool(session, { name: title, hints, locksCamera: true, onCancel: onClose });
  const { left, top, width, height } = session.host.canvas.getBoundingClientRect();
  return (
    <ViewportOverlay
      className="large-pane"
      style={{ left, top, width, height: `calc(${height}px - var(--hint-bar-height, 0px))` }}
    >
      <div className="large-pane-bar">
        <strong>{title}</strong>
        {actions}
        <IconButton icon="close" label={`Close the ${title.toLowerCase()}`} onClick={onClose} />
      </div>
      <section className="large-pane-content" aria-label={title}>
        {children}
      </section>
    </ViewportOverlay>
  );
}
