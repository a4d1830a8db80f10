import type { ReactNode } from 'react';
import { toCallOptions } from '../../session/jobs.ts';
import { type CellJob, CellJobForm } from '../../ui/cell-job.tsx';
import type { PanelProps } from '../../ui/controls.tsx';

export function ExportPanel({ session, terrain }: PanelProps): ReactNode {
  const { host, messages } = session;
  const run = async ({ cells, ...job }: CellJob): Promise<void> => {
    const path = await host.choosePath('glb');
    if (!path) return;

    for (const diagnostic of (
      await host.operations.exportGlb(
        { out: path, terrain: { ...terrain.settings, cells } },
        toCallOptions(job),
      )
    ).problems)
      terrain.world.log.add(diagnostic);
    messages.showNote(`Exported to ${path}.`);
  };
  return (
    <>
      <p className="hint">
        Writes cells as one .glb file for Blender and other programs, with the far field's colour, normal and
        roughness baked in this season and tier, with the mods that are shown. It is the game's art, so take
        care where you share it.
      </p>
      <CellJobForm {...{ session, terrain, run }} field="Cells to export" action="Export as glTF…" />
    </>
  );
}
