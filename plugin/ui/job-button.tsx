import type { ReactNode } from 'react';
import type { Job } from '../session/jobs.ts';
import type { TerrainSession } from '../session/terrain-session.ts';
import { ActionButton, useStore } from './controls.tsx';
import { useHasInvalidField } from './field-group.tsx';

interface JobButtonProps {
  readonly session: TerrainSession;
  /** Also the job's name, without a trailing ellipsis. */
  readonly label: string;
  readonly disabled?: boolean;
  /** Default: `true`. */
  readonly isPrimary?: boolean;
  run(job: Job): Promise<unknown>;
}

/** Starts a job in `session.jobs`, and is disabled while that job runs or a field of its `FieldGroup` is invalid. */
export function JobButton({ session, label, disabled, isPrimary = true, run }: JobButtonProps): ReactNode {
  const name = label.replace(/…$/, '');
  const isRunning = useStore(session.jobs.state).jobs.some((job) => job.name === name);
  const hasInvalidField = useHasInvalidField();
  return (
    <ActionButton
      label={label}
      className={isPrimary ? 'primary' : undefined}
      disabled={disabled || isRunning || hasInvalidField}
      onClick={() => session.jobs.start(name, run)}
    />
  );
}
