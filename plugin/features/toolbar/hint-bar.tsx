import type { ReactNode } from 'react';
import type { TerrainSession } from '../../session/terrain-session.ts';
import type { KeyHint } from '../../session/tools.ts';
import { useStore } from '../../ui/controls.tsx';

/** Lists the active tool's keys, or `defaultHints` if no tool is active. */
export function HintBar({
  session,
  defaultHints = [],
}: {
  session: TerrainSession;
  defaultHints?: readonly KeyHint[];
}): ReactNode {
  const tool = useStore(session.tools.state).stack.at(-1);
  const hints: readonly KeyHint[] = tool ? [...tool.hints, ['Esc', 'cancel']] : defaultHints;
  return (
    <ul className="hint-bar" aria-label={tool ? 'Tool keys' : 'Navigation'}>
      {tool && <li className="tool-name">{tool.name}</li>}
      {hints.map(([keys, effect]) => (
        <li key={`${keys} ${effect}`}>
          <kbd>{keys}</kbd> {effect}
        </li>
      ))}
    </ul>
  );
}
