import type { ReactNode } from 'react';
import type { CellRange } from '../../core/world/cells.ts';
import type { Job } from '../session/jobs.ts';
import { Store } from '../session/store.ts';
import { createSessionCache } from '../session/terrain-session.ts';
import { getDefaultCellRange } from '../viewport/viewport.ts';
import { type PanelProps, usePeriodicRender, useStore } from './controls.tsx';
import { FieldGroup } from './field-group.tsx';
import { JobButton } from './job-button.tsx';
import { CellRangeField } from './text-fields.tsx';

export interface CellJob extends Job {
  readonly cells: CellRange;
}

interface CellJobProps extends PanelProps {
  readonly field: string;
  readonly action: string;
  run(job: CellJob): Promise<void>;
}

/** A typed range outlives its tab, and applies until another world or other cells are opened. */
const getTypedRanges = createSessionCache(() => new Store<Partial<Record<string, CellRange>>>({}));

/** A cell range field, and a button that starts a job on that range. */
export function CellJobForm({ session, terrain, field, action, run }: CellJobProps): ReactNode {
  usePeriodicRender();
  const typedRanges = getTypedRanges(session);
  const key = JSON.stringify([field, terrain.settings.world, terrain.settings.cells]);
  const setSelectedRange = (range: CellRange): void => typedRanges.update({ [key]: range });
  const cells = useStore(typedRanges)[key] ?? getDefaultCellRange(session.host, terrain);
  return (
    <FieldGroup>
      <CellRangeField label={field} world={terrain.world} value={cells} onChange={setSelectedRange} />
      <JobButton session={session} label={action} run={(job) => run({ ...job, cells })} />
    </FieldGroup>
  );
}
