/**
 * Babylon's Inspector, with our panel as an extension. It is most of the page's code, so it is loaded lazily.
 */
import { Tools } from '@babylonjs/core/Misc/tools.js';
import * as inspector from '@babylonjs/inspector';
import gifWorker from 'gif.js.optimized/dist/gif.worker.js' with { type: 'text' };
import type { ReactNode } from 'react';
import { TerrainPanel } from '../../features/terrain-panel.tsx';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { showViewportControls } from './viewport-controls.tsx';

/** The part of the Inspector's shell that we use. Its own types import a package that is not published. */
interface Shell {
  addSidePane(pane: object): { dispose(): void };
  readonly sidePanes: readonly { readonly key: string; select(): void }[];
}

function Icon(): ReactNode {
  return (
    <svg
      width="20"
      height="20"
      viewBox="0 0 20 20"
      fill="none"
      stroke="currentColor"
      strokeLinejoin="round"
      aria-hidden="true"
    >
      <path d="M2 16 8 5l3.6 6.4L13.5 9 18 16z" />
    </svg>
  );
}

export function showInspector(session: TerrainSession): void {
  // Its capture tool fetches this from a CDN as it starts, and the workbench must work offline.
  Tools.PreprocessUrl = (url) =>
    url.endsWith('/gif.worker.js') ? URL.createObjectURL(new Blob([gifWorker])) : url;

  const terrainPane = {
    friendlyName: 'Farfield',
    consumes: [
      (inspector as unknown as Record<string, symbol>).ShellServiceIdentity,
      inspector.SelectionServiceIdentity,
    ],
    factory(shell: Shell) {
      const content = (): ReactNode => <TerrainPanel session={session} hasViewportControls />;
      const pane = shell.addSidePane({
        key: 'Terrain',
        title: 'Terrain',
        icon: Icon,
        content,
        horizontalLocation: 'right',
        verticalLocation: 'top',
        order: -1,
        keepMounted: true,
      });
      // The Inspector has just opened its own Properties pane, on the scene.
      shell.sidePanes.find(({ key }) => key === 'Terrain')?.select();
      return pane;
    },
  };
  inspector.ShowInspector(session.host.scene, {
    serviceDefinitions: [terrainPane],
    layoutMode: 'inline',
    themeMode: 'dark',
    disableTeachingMoments: true,
    leftPaneDefaultCollapsed: true,
    autoResizeEngine: false,
  });
  showViewportControls(session);
}
