import type { ReactNode } from 'react';
import { useStore } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon-button.tsx';
import type { ModEditor } from './mod-editor.ts';

const VERBS = { undo: 'Undo', redo: 'Redo' } as const;

/** Buttons that move through the mod's own history, and name its next steps. */
export function HistoryControls({ mod }: { mod: ModEditor }): ReactNode {
  const { summary } = useStore(mod.state);
  return (
    <div className="history">
      {(['undo', 'redo'] as const).map((direction) => {
        const step = summary?.history[direction].at(-1);
        const label = step ? `${VERBS[direction]}: ${step}` : VERBS[direction];
        return (
          <button
            type="button"
            key={direction}
            aria-label={label}
            title={label}
            disabled={!step}
            onClick={() => mod.traverse(direction)}
          >
            <Icon name={direction} />
            <span className="step-label">{step ?? label}</span>
          </button>
        );
      })}
    </div>
  );
}
