import type { ReactNode } from 'react';
import { PRESETS, type Preset } from '../../../core/rules/presets.ts';
import type { Season } from '../../../core/world/world.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { Menu } from '../../ui/menu.tsx';
import type { ModEditor } from './mod-editor.ts';

interface RuleTemplate extends Preset {
  readonly description: string;
}

const TEMPLATES: readonly RuleTemplate[] = [
  { ...PRESETS['muted-grass'], description: 'Less saturated grass, but not the roads' },
  { ...PRESETS['snow-line'], description: 'Snow on gentle slopes above 160 m' },
  { ...PRESETS.deband, description: 'Removes the 27 m east-west bands' },
  { name: 'Fill', season: 'summer', rule: { apply: { fill: '#b9a66b' } }, description: 'One colour' },
  {
    name: 'Adjust',
    season: 'summer',
    rule: { apply: { adjust: {} } },
    description: 'Hue, saturation and exposure',
  },
];

interface AddRuleMenuProps {
  readonly session: TerrainSession;
  readonly mod: ModEditor;
  /** The viewport's season, which a new rule takes unless it is for every season. */
  readonly season: Season;
}

export function AddRuleMenu({ session, mod, season }: AddRuleMenuProps): ReactNode {
  const renderItem = (name: string, description: string, onClick: () => unknown): ReactNode => (
    <button type="button" key={name} aria-label={name} onClick={onClick}>
      {name}
      <small>{description}</small>
    </button>
  );
  return (
    <Menu label="Add rule">
      {TEMPLATES.map(({ name, description, rule, season: templateSeason }) =>
        renderItem(name, description, () =>
          mod.change({ type: 'addRule', name, rule, season: templateSeason === 'all' ? 'all' : season }),
        ),
      )}
      <hr />
      {renderItem('Open rule file…', 'Any rule, including textures and LUTs', () =>
        session.runWithPath('rule', (path) => mod.change({ type: 'importRule', path })),
      )}
    </Menu>
  );
}
