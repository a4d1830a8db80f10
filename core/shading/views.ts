/** The material's display modes. Only `lit` has lighting, sky and water. */
export const VIEWS = [
  'lit',
  'albedo',
  'chroma',
  'luminance',
  'normal',
  'roughness',
  'ring',
  'tier',
  'layer',
] as const;
export type View = (typeof VIEWS)[number];

export interface LegendEntry {
  readonly label: string;
  /** sRGB, as `#rrggbb`. */
  readonly colour: string;
}

/** Our choice: fine to coarse runs warm to cool, and neighbours differ in lightness too. */
const COLOURS = ['#d7263d', '#f58a2e', '#f7e04b', '#4caf50', '#7fe0e8', '#2f6fde', '#b678e6'];
/** For ground that a palette says nothing about. */
export const NEUTRAL_COLOUR = '#5c6068';

/** An entry's index is its ring, or its tier. */
export const LEGENDS = {
  ring: [
    ...COLOURS.map((colour, ring) => ({ label: `ring ${ring}`, colour })),
    { label: 'far field', colour: NEUTRAL_COLOUR },
  ],
  tier: [
    { label: 'below q1', colour: NEUTRAL_COLOUR },
    ...COLOURS.slice(0, 5)
      .reverse()
      .map((colour, n) => ({ label: `q${n + 1}`, colour })),
  ],
  layer: [{ label: 'no splat, or outside the rings', colour: NEUTRAL_COLOUR }],
} satisfies Record<string, LegendEntry[]>;

/** The fixed part of a view's legend. A terrain's `legend` adds the layers that its rings hold. */
export function getLegend(view: View): readonly LegendEntry[] {
  return view === 'ring' || view === 'tier' || view === 'layer' ? LEGENDS[view] : [];
}

/** What a comparison does not score unless `include` names it. `rings` is near ground that does not come from the game's files. */
export const OPTIONAL_SCORE_REGIONS = ['sky', 'water', 'rings'] as const;
