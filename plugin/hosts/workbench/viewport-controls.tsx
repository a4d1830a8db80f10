/** What the workbench draws over its canvas. It has its own React root, so it stays when the panel is hidden. */
import { type ReactNode, useEffect, useRef } from 'react';
import { createRoot } from 'react-dom/client';
import type { Probe } from '../../../core/world/probe.ts';
import { ProbeSummary } from '../../features/probe/probe-summary.tsx';
import { HintBar } from '../../features/toolbar/hint-bar.tsx';
import { ViewToolbar } from '../../features/toolbar/view-toolbar.tsx';
import type { TerrainSession } from '../../session/terrain-session.ts';
import type { KeyHint } from '../../session/tools.ts';
import { type PanelProps, useStore } from '../../ui/controls.tsx';
import { getGroundHeight, projectToCanvas } from '../../viewport/viewport.ts';

const NAVIGATION_HINTS: readonly KeyHint[] = [
  ['Drag', 'orbit'],
  ['Shift drag', 'pan'],
  ['Scroll', 'zoom'],
  ['W A S D Q E', 'fly'],
  ['Right drag', 'look'],
  ['F', 'frame'],
  ['7', 'top'],
  ['Click', 'probe'],
];

function ProbeMarker({ session: { host }, terrain, probe }: PanelProps & { probe: Probe }): ReactNode {
  const marker = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const { x, z, height } = probe;
    const updatePosition = (): void => {
      if (!marker.current) return;
      const position = projectToCanvas(host, terrain, [x, height ?? getGroundHeight(terrain, [x, z]), z]);
      marker.current.hidden = !position;
      if (!position) return;
      const [u, v] = position;
      Object.assign(marker.current.style, { left: `${100 * u}%`, top: `${100 * v}%` });
      marker.current.dataset.side = u > 0.5 ? 'left' : 'right';
    };
    updatePosition();
    const observer = host.scene.onAfterRenderObservable.add(updatePosition);
    return () => observer.remove();
  }, [host, terrain, probe]);
  return (
    <div ref={marker} className="probe-marker">
      <ProbeSummary probe={probe} />
    </div>
  );
}

function ViewportControls({ session }: { session: TerrainSession }): ReactNode {
  const { terrain, probe } = useStore(session.state);
  if (!terrain) return null;
  return (
    <>
      {probe && <ProbeMarker {...{ session, terrain, probe }} />}
      <ViewToolbar {...{ session, terrain }} />
      <HintBar session={session} defaultHints={NAVIGATION_HINTS} />
    </>
  );
}

export function showViewportControls(session: TerrainSession): void {
  createRoot(document.querySelector('#viewport-controls') as HTMLElement).render(
    <ViewportControls session={session} />,
  );
}
