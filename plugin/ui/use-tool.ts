import { useEffect, useRef } from 'react';
import type { TerrainSession } from '../session/terrain-session.ts';
import type { Tool } from '../session/tools.ts';

/** Keeps `tool` active while the component is mounted and `tool` is defined. It need not be memoised. */
export function useTool({ tools }: TerrainSession, tool: Tool | undefined): void {
  const latestTool = useRef(tool);
  latestTool.current = tool;
  const key = tool && JSON.stringify([tool, Boolean(tool.onGroundClick)]);
  useEffect(() => {
    const { current } = latestTool;
    if (!key || !current) return;
    return tools.activate({
      ...current,
      onGroundClick: current.onGroundClick && ((point) => latestTool.current?.onGroundClick?.(point)),
      onCancel: () => latestTool.current?.onCancel(),
    });
  }, [tools, key]);
}
