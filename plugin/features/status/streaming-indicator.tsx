import type { ReactNode } from 'react';
import { type PanelProps, usePeriodicRender } from '../../ui/controls.tsx';

/** Shows whether the view is complete, or how many patches and tiles it still needs. */
export function StreamingIndicator({ terrain }: Pick<PanelProps, 'terrain'>): ReactNode {
  usePeriodicRender();
  const { isLoading, streaming, ringStatistics } = terrain;
  const pendingCount = streaming.pending + (ringStatistics?.pending ?? 0);
  const idleText = streaming.coarseness > 0 ? 'Reduced detail' : 'Up to date';
  return (
    <small className="streaming-indicator" data-streaming={isLoading}>
      {isLoading ? `Streaming ${pendingCount || ''}` : idleText}
    </small>
  );
}
