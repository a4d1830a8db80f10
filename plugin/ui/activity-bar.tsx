import type { ReactNode } from 'react';
import type { RunningJob } from '../session/jobs.ts';
import type { TerrainSession } from '../session/terrain-session.ts';
import { ActionButton, useStore } from './controls.tsx';
import { IconButton } from './icon-button.tsx';

function JobRow({
  name,
  progress,
  onCancel,
}: Omit<RunningJob, 'controller'> & { onCancel(): void }): ReactNode {
  return (
    <div className="job">
      <span>{name}</span>
      <small>{progress && `${progress.done} of ${progress.total}`}</small>
      <ActionButton label="Cancel" onClick={onCancel} />
      <progress aria-label={name} max={progress?.total} value={progress?.done} />
    </div>
  );
}

/** The messages and the running jobs, pinned below the panel's scrolling area. */
export function ActivityBar({ session }: { session: TerrainSession }): ReactNode {
  const { loading } = useStore(session.state);
  const { jobs } = useStore(session.jobs.state);
  const { messages } = useStore(session.messages.state);
  return (
    <footer className="activity-bar">
      {messages.map(({ kind, text, topic, remedies }) => (
        <div key={topic} role={kind === 'error' ? 'alert' : 'status'} className={`message ${kind}-message`}>
          <p>{text}</p>
          <IconButton icon="close" label="Dismiss" onClick={() => session.messages.clear(topic)} />
          {remedies.length > 0 && (
            <div className="row">
              {remedies.map(({ label, run }) => (
                <ActionButton key={label} label={label} onClick={run} />
              ))}
            </div>
          )}
        </div>
      ))}
      {loading && (
        <JobRow
          name="Reading cells"
          progress={loading.total > 0 ? loading : undefined}
          onCancel={() => session.cancelLoad()}
        />
      )}
      {jobs.map(({ name, progress }) => (
        <JobRow key={name} name={name} progress={progress} onCancel={() => session.jobs.cancel(name)} />
      ))}
    </footer>
  );
}
