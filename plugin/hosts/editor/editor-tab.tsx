import { type ReactNode, useEffect, useRef } from 'react';
import { TerrainPanel } from '../../features/terrain-panel.tsx';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { useStore } from '../../ui/controls.tsx';
import { BakePanel } from './bake-panel.tsx';

/**
 * The Editor keeps an unselected tab mounted, with `display: none`. While it has no size, this tells the session and
 * unmounts the panel, which deactivates its tools.
 */
export function EditorTab({ session }: { session: TerrainSession }): ReactNode {
  const { isPanelHidden } = useStore(session.state);
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      session.state.update({ isPanelHidden: contentRect.width === 0 }),
    );
    if (container.current) observer.observe(container.current);
    return () => observer.disconnect();
  }, [session]);
  return (
    <div ref={container} style={{ height: '100%' }}>
      {!isPanelHidden && <TerrainPanel session={session} extraTabs={{ Bake: BakePanel }} />}
    </div>
  );
}
