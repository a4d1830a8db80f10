import type { Rule } from '../documents/rule-file.ts';

export const PRESET_NAMES = ['muted-grass', 'snow-line', 'deband'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

export interface Preset {
  readonly name: string;
  readonly season: 'summer' | 'all';
  readonly rule: Rule;
}

/** The values are our choices. */
export const PRESETS: Readonly<Record<PresetName, Preset>> = {
  'muted-grass': {
    name: 'Muted grass',
    season: 'summer',
    rule: {
      where: { surface: ['ground'], colour: { near: '#5a7d3a', deltaE: 20 }, feather: 0.5 },
      apply: { adjust: { saturation: 0.6 } },
    },
  },
  'snow-line': {
    name: 'Snow line',
    season: 'summer',
    rule: {
      where: { heightMetres: [160, null], slopeDegrees: [0, 35], surface: ['ground'], feather: 0.1 },
      apply: { fill: '#f4f6fa' },
    },
  },
  deband: { name: 'No banding', season: 'all', rule: { apply: { deband: true } } },
};
