import { type ReactNode, useState } from 'react';
import type { XZ } from '../../../core/math/vectors.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { useTool } from '../../ui/use-tool.ts';

interface PickButtonProps {
  readonly session: TerrainSession;
  readonly label: string;
  /** What a click on the ground does, for the hint bar. */
  readonly hint: string;
  onPick(point: XZ): unknown;
}

/** Toggles a tool that takes one click on the ground. */
export function PickButton({ session, label, hint, onPick }: PickButtonProps): ReactNode {
  const [isActive, setActive] = useState(false);
  const handleGroundClick = (point: XZ): unknown => {
    setActive(false);
    return onPick(point);
  };
  useTool(
    session,
    isActive
      ? {
          name: label,
          hints: [['Click', hint]],
          onGroundClick: handleGroundClick,
          onCancel: () => setActive(false),
        }
      : undefined,
  );
  return (
    <button type="button" aria-pressed={isActive} onClick={() => setActive(!isActive)}>
      {label}
    </button>
  );
}
