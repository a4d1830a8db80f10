import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { ReportMessage } from '../../../core/compare/report.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { ActionButton } from '../../ui/controls.tsx';
import { LargePane } from '../../ui/large-pane.tsx';
import { getShotEditor } from './shot-editor.ts';

interface ReportPaneProps {
  readonly session: TerrainSession;
  readonly html: string;
  onClose(): void;
}

export function ReportPane({ session, html, onClose }: ReportPaneProps): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const [position, setPosition] = useState<XZ>();
  useEffect(() => {
    const handleMessage = async ({ source, data }: MessageEvent<ReportMessage>): Promise<void> => {
      if (source !== frame.current?.contentWindow) return;
      if (data.type === 'editMask')
        await session.runAction(() => getShotEditor(session).editSuggestedMask(data.base64));
      else if (data.type === 'select') setPosition(data.position);
      else {
        session.tabs.selectTab('Paint');
        await session.goTo(data.position);
      }
    };
    addEventListener('message', handleMessage);
    return () => removeEventListener('message', handleMessage);
  }, [session]);
  const saveReport = async (path: string): Promise<void> => {
    await session.host.operations.saveReport({ path, html });
    session.messages.showNote(`Saved the report as ${path}.`);
  };
  const probePoint = async (point: XZ): Promise<void> => {
    await session.goTo(point);
    await session.probe(point);
    session.tabs.selectTab('Probe');
  };
  const actions = (
    <>
      <ActionButton
        label="Probe the clicked position"
        disabled={!position}
        onClick={() => position && probePoint(position)}
      />
      <ActionButton label="Save report…" onClick={() => session.runWithPath('saveReport', saveReport)} />
    </>
  );
  return (
    <LargePane title="Report" {...{ session, actions, onClose }}>
      <iframe className="report-frame" ref={frame} title="Report" sandbox="allow-scripts" srcDoc={html} />
    </LargePane>
  );
}
