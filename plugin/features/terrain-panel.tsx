/** The panel that both hosts show. It runs on React 18.2 and 19. */

import type { ComponentType, ReactNode } from 'react';
import type { TerrainSession } from '../session/terrain-session.ts';
import {
  SHARED_TABS,
  type TabName,
  WORKSPACE_NAMES,
  WORKSPACES,
  type WorkspaceName,
} from '../session/workspaces.ts';
import { ActivityBar } from '../ui/activity-bar.tsx';
import { type PanelProps, usePeriodicRender, useStore } from '../ui/controls.tsx';
import { FileBar, StartPage } from '../ui/file-bar.tsx';
import { Icon } from '../ui/icon-button.tsx';
import inputStyles from '../ui/inputs.css' with { type: 'text' };
import layoutStyles from '../ui/layout.css' with { type: 'text' };
import styles from '../ui/panels.css' with { type: 'text' };
import { TabList } from '../ui/tab-list.tsx';
import compareStyles from './compare/compare.css' with { type: 'text' };
import { ComparePanel } from './compare/compare-panel.tsx';
import { DisplayPanel } from './display/display-panel.tsx';
import { ExportPanel } from './export/export-panel.tsx';
import { InstallPanel } from './install/install-panel.tsx';
import { MapPanel } from './map/map-panel.tsx';
import { NearFieldPanel } from './near-field/near-field-panel.tsx';
import paintStyles from './paint/paint.css' with { type: 'text' };
import { PaintPanel } from './paint/paint-panel.tsx';
import ruleStyles from './paint/rules.css' with { type: 'text' };
import { ProbePanel } from './probe/probe-panel.tsx';
import { ProbeSummary } from './probe/probe-summary.tsx';
import { StatusPanel } from './status/status-panel.tsx';
import { StreamingIndicator } from './status/streaming-indicator.tsx';
import { TilesPanel } from './tiles/tiles-panel.tsx';
import { HintBar } from './toolbar/hint-bar.tsx';
import { ViewToolbar } from './toolbar/view-toolbar.tsx';

type Tabs = Readonly<Record<string, ComponentType<PanelProps>>>;

const TABS: Record<TabName, ComponentType<PanelProps>> = {
  Map: MapPanel,
  Display: DisplayPanel,
  Paint: PaintPanel,
  Install: InstallPanel,
  Compare: ComparePanel,
  'Near field': NearFieldPanel,
  Tiles: TilesPanel,
  Probe: ProbePanel,
  Export: ExportPanel,
  Status: StatusPanel,
};

const TAB_ICONS = {
  Preview: 'terrain',
  Repaint: 'brush',
  Compare: 'compare',
  Probe: 'probe',
  Status: 'pulse',
} as const;

export function PanelRoot({
  className = '',
  children,
}: {
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // Typing in a field must not trigger the host's keyboard shortcuts.
    // biome-ignore lint/a11y/noStaticElementInteractions: it only stops events, and is not a control
    <div
      className={`farfield ${className}`}
      onKeyDown={(event) => (event.target as Element).matches('input, select') && event.stopPropagation()}
    >
      <style>{styles + inputStyles + layoutStyles + compareStyles + paintStyles + ruleStyles}</style>
      {children}
    </div>
  );
}

interface TerrainPanelProps {
  readonly session: TerrainSession;
  /** Added to the Preview workspace. */
  readonly extraTabs?: Tabs;
  /** Set by a host that draws the toolbar, the hints and the probe's summary over its viewport. */
  readonly hasViewportControls?: boolean;
}

export function TerrainPanel({ session, extraTabs, hasViewportControls }: TerrainPanelProps): ReactNode {
  const { terrain, probe } = useStore(session.state);
  const showsViewportControls = terrain && !hasViewportControls;
  return (
    <PanelRoot className="terrain-panel">
      <FileBar session={session} />
      {showsViewportControls && <ViewToolbar {...{ session, terrain }} />}
      {terrain ? <Workspace {...{ session, terrain, extraTabs }} /> : <StartPage session={session} />}
      {showsViewportControls && probe && <ProbeSummary probe={probe} />}
      {showsViewportControls && <HintBar session={session} />}
      <ActivityBar session={session} />
      {terrain && <StatusBar {...{ session, terrain }} />}
    </PanelRoot>
  );
}

function Workspace({ session, terrain, extraTabs = {} }: PanelProps & { extraTabs?: Tabs }): ReactNode {
  const { tabs } = session;
  const { workspace, tab } = useStore(tabs.state);
  const tabNames = [...WORKSPACES[workspace], ...(workspace === 'Preview' ? Object.keys(extraTabs) : [])];
  const Tab = extraTabs[tab] ?? TABS[tab as TabName];
  return (
    <>
      <TabList<WorkspaceName>
        label="Workspaces"
        className="workspace-tabs"
        names={WORKSPACE_NAMES}
        value={workspace}
        onChange={(name) => tabs.selectWorkspace(name)}
        renderTab={renderTabWithIcon}
      />
      {tabNames.length > 1 && (
        <TabList
          label={`${workspace} tabs`}
          className="section-tabs"
          names={tabNames}
          value={tab}
          onChange={(name) => tabs.selectTab(name)}
        />
      )}
      <div role="tabpanel" key={tab} className="panel-content">
        <Tab session={session} terrain={terrain} />
      </div>
    </>
  );
}

function StatusBar({ session: { tabs }, terrain }: PanelProps): ReactNode {
  // Diagnostics arrive while the terrain streams, without an event.
  usePeriodicRender();
  const diagnosticCount = terrain.problems.length;
  return (
    <div className="status-bar">
      <StreamingIndicator terrain={terrain} />
      <TabList
        label="Inspection tabs"
        className="shared-tabs"
        names={SHARED_TABS}
        value={useStore(tabs.state).tab}
        onChange={(name) => tabs.selectTab(name)}
        renderTab={(name) => (
          <>
            {renderTabWithIcon(name)}
            {name === 'Status' && diagnosticCount > 0 && <b>{diagnosticCount}</b>}
          </>
        )}
      />
    </div>
  );
}

function renderTabWithIcon(name: keyof typeof TAB_ICONS): ReactNode {
  return (
    <>
      <Icon name={TAB_ICONS[name]} />
      {name}
    </>
  );
}
