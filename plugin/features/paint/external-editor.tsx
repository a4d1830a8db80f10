import type { ReactNode } from 'react';
import { getBaseName } from '../../../core/io/folder.ts';
import { toCallOptions } from '../../session/jobs.ts';
import { CellJobForm } from '../../ui/cell-job.tsx';
import { ActionButton, type PanelProps, useStore } from '../../ui/controls.tsx';
import { createDialogHandler } from '../../ui/file-bar.tsx';
import type { Painter } from './painter.ts';

/** Exports the ground with its mods, and imports the image each time that an image editor saves it. */
export function ExternalEditor({
  session,
  terrain,
  painter: { mod, state },
}: PanelProps & { painter: Painter }): ReactNode {
  const { host } = session;
  const { watchedPath } = useStore(mod.state);
  const watch = async (imagePath: string): Promise<void> =>
    mod.watch(imagePath, () => (state.get().inEverySeason ? 'all' : undefined));
  return (
    <>
      <h3>External image editor</h3>
      <CellJobForm
        {...{ session, terrain }}
        field="Cells to paint"
        action="Export and watch…"
        run={async ({ cells, ...job }) => {
          const path = await host.choosePath('exportImage');
          if (!path) return;
          await mod.waitUntilIdle();
          await host.operations.exportImage(
            {
              out: path,
              terrain: { ...terrain.settings, cells },
            },
            toCallOptions(job),
          );
          await watch(path);
        }}
      />
      {watchedPath ? (
        <ActionButton
          label={`Stop watching ${getBaseName(watchedPath)}`}
          onClick={() => mod.stopWatching()}
        />
      ) : (
        <ActionButton
          label="Watch an earlier export…"
          onClick={createDialogHandler(session, 'image', watch)}
        />
      )}
    </>
  );
}
