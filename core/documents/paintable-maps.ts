import { MAP_KINDS } from '../world/world.ts';

/** What can be painted: the ground's colour or roughness, or the stored channels of one map. */
export const PAINTABLES = ['albedo', 'roughness', ...MAP_KINDS] as const;
export type Paintable = (typeof PAINTABLES)[number];

/** What can be exported to look at, and not to paint. */
export const GUIDES = ['height', 'slope', 'surface'] as const;
export type Guide = (typeof GUIDES)[number];

export const EXPORTABLES = [...PAINTABLES, ...GUIDES] as const;
export type Exportable = (typeof EXPORTABLES)[number];

export function isGuide(map: Exportable): map is Guide {
  return GUIDES.some((guide) => guide === map);
}
