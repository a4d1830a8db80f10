import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { ReactNode } from 'react';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { type CellJob, CellJobForm } from '../../ui/cell-job.tsx';
import { type PanelProps, Switch, usePeriodicRender } from '../../ui/controls.tsx';
import { addBakedCells, writeBakedFiles } from './bake.ts';
import type { EditorScene } from './editor-scene.ts';
import { getProjectPath } from './project.ts';

/** The preview is hidden, since the two would overlap. Undo leaves the image files. */
async function bakeToScene(host: EditorScene, terrain: Terrain, job: CellJob): Promise<void> {
  const { layout } = host.editor;
  const project = getProjectPath(host.editor);
  const files = await writeBakedFiles(terrain, job, project);
  let bakedRoot: TransformNode | undefined;
  const setBaked = (isBaked: boolean): void => {
    bakedRoot?.dispose(false, true);
    bakedRoot = isBaked ? addBakedCells(terrain.root, files, project) : undefined;
    terrain.root.setEnabled(!isBaked);
    void layout.graph.refresh();
  };
  setBaked(true);
  host.session.history.record({
    label: 'Bake to scene',
    undo: () => setBaked(false),
    redo: () => setBaked(true),
  });
  layout.assets.refresh();
  host.session.messages.showNote(`Baked. The images are in ${files.directory}, and the preview is hidden.`);
}

export function BakePanel({ session, terrain }: PanelProps): ReactNode {
  usePeriodicRender();
  return (
    <>
      <p className="hint">
        A project saves only the terrain's settings, so the preview is not in Play or an export. Baking adds
        ordinary meshes, materials and images of the far field, in this season and tier. They are the game's
        art, so take care where you share them.
      </p>
      <CellJobForm
        {...{ session, terrain }}
        field="Cells to bake"
        action="Bake to scene"
        run={(job) => bakeToScene(session.host as EditorScene, terrain, job)}
      />
      <Switch
        label="Show the preview"
        value={terrain.root.isEnabled(false)}
        onChange={(isVisible) => terrain.root.setEnabled(isVisible)}
      />
    </>
  );
}
