import type { ReactNode } from 'react';
import { VIEWS } from '../../../core/shading/views.ts';
import { SEASONS } from '../../../core/world/world.ts';
import { type PanelProps, Select, useStore } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon-button.tsx';
import { saveViewAsPng, saveViewAsShot } from './save-view.ts';

/** The controls that every workspace needs. The workbench draws it in the viewport, and the Editor in the panel. */
export function ViewToolbar({ session, terrain }: PanelProps): ReactNode {
  const { view } = useStore(session.display.state);
  const { season } = useStore(session.state).loading?.source.settings ?? terrain.settings;
  useStore(session.tools.state);
  const { isCameraLocked } = session.tools;
  const { groundCamera } = session;
  return (
    <div role="toolbar" aria-label="Viewport" className="view-toolbar">
      <Select
        label="Season"
        value={season}
        options={SEASONS}
        onChange={(value) => session.changeSettings({ season: value })}
      />
      <Select
        label="View"
        value={view}
        options={VIEWS}
        onChange={(value) => session.display.update({ view: value })}
      />
      <hr />
      <IconButton
        icon="frame"
        label="Frame the terrain"
        disabled={isCameraLocked}
        onClick={() => session.frameTerrain()}
      />
      <IconButton
        icon="person"
        label="Ground level"
        title="Ground level: stand at the probed point, or at the centre of the view"
        aria-pressed={groundCamera.isActive}
        disabled={isCameraLocked}
        onClick={() => (groundCamera.isActive ? groundCamera.cancel() : groundCamera.activate())}
      />
      <hr />
      <IconButton
        icon="camera"
        label="Save the view as a shot"
        onClick={() => saveViewAsShot(session, terrain)}
      />
      <IconButton
        icon="image"
        label="Save the view as a PNG"
        onClick={() => saveViewAsPng(session, terrain)}
      />
    </div>
  );
}
