import type { ReactNode } from 'react';
import type { Lighting } from '../../../core/documents/shot-file.ts';
import { getFarFieldVtex } from '../../../core/documents/terrain-document.ts';
import { VIEWS, type View } from '../../../core/shading/views.ts';
import { getTierTexels } from '../../../core/world/world.ts';
import {
  ActionButton,
  type PanelProps,
  Select,
  Slider,
  Switch,
  ToggleGroup,
  usePeriodicRender,
  useStore,
} from '../../ui/controls.tsx';
import { createDialogHandler } from '../../ui/file-bar.tsx';

const VIEW_DESCRIPTIONS: Record<View, string> = {
  lit: 'The ground under the sun and sky, with water and road textures.',
  albedo: 'The unlit ground colour: chroma times luminance squared.',
  chroma: "The submap's colour, as stored.",
  luminance: "The mainmap's alpha, as stored. Fine detail such as road paint is here.",
  normal: 'The world-space normal: red is east, green is up, and blue is north.',
  roughness: 'From the gloss map. White is fully rough.',
  ring: 'The near-field ring that contains each point.',
  tier: 'The mainmap tier that each pixel samples.',
  layer: "The ground layer with the highest weight in the game's splat files, within the rings.",
};

const LIGHTING_SLIDERS = [
  ['sunAzimuthDegrees', 'Sun azimuth', [0, 360, 1], '°'],
  ['sunElevationDegrees', 'Sun elevation', [0, 90, 1], '°'],
  ['exposure', 'Exposure', [0.1, 4, 0.05], '×'],
] as const satisfies [keyof Lighting, ...unknown[]][];

function Legend({ terrain }: Pick<PanelProps, 'terrain'>): ReactNode {
  // The legend's layers change as tiles load.
  usePeriodicRender();
  return (
    <ul className="legend">
      {terrain.legend.map(({ label, colour }) => (
        <li key={label}>
          <i className="colour-sample" style={{ background: colour }} />
          {label}
        </li>
      ))}
    </ul>
  );
}

export function DisplayPanel({ session, terrain }: PanelProps): ReactNode {
  const { display: look, host } = session;
  const { view, hasSky, hasGrid, lighting } = useStore(look.state);
  const settings = useStore(session.state).loading?.source.settings ?? terrain.settings;
  const { season, tier, farField } = settings;
  const bakedSeason = terrain.world.farField?.season;
  const editMaterial = (): Promise<boolean> =>
    session.runAction(async () => {
      const instructions = await host.editMaterial(terrain.material);
      if (instructions) session.messages.showNote(instructions);
    });
  return (
    <>
      <Select<number>
        label="Finest tier"
        value={tier}
        options={[1, 2, 3, 4, 5]}
        formatOption={(value) => `q${value} (${getTierTexels(value)} texels)`}
        onChange={(value) => session.changeSettings({ tier: value })}
      />
      {farField && (
        <Switch
          label="Far field from tiles"
          value={Boolean(getFarFieldVtex(settings))}
          onChange={(enabled) => session.changeSettings({ farField: { enabled } })}
        />
      )}
      {bakedSeason && bakedSeason !== season && (
        <p className="hint">These tiles were baked in {bakedSeason}, and keep its colours.</p>
      )}
      <ActionButton
        label="Choose a baked far field…"
        onClick={createDialogHandler(session, 'vtex', (vtex) =>
          session.changeSettings({ farField: { vtex, enabled: undefined } }),
        )}
      />
      <h3>View</h3>
      <ToggleGroup names={VIEWS} value={view} onChange={(name) => look.update({ view: name })} />
      <p className="hint">{VIEW_DESCRIPTIONS[view]}</p>
      <Legend terrain={terrain} />
      <h3>Lighting</h3>
      {LIGHTING_SLIDERS.map(([key, label, range, unit]) => (
        <Slider
          key={key}
          {...{ label, range, unit }}
          value={lighting[key]}
          onChange={(value) => look.setLighting({ ...lighting, [key]: value })}
          onDone={(startValue) => look.setLighting(lighting, { ...lighting, [key]: startValue })}
        />
      ))}
      <Switch label="Sky" value={hasSky} onChange={(value) => look.update({ hasSky: value })} />
      <Switch label="Cell grid" value={hasGrid} onChange={(value) => look.update({ hasGrid: value })} />
      <ActionButton label="Open in the Node Material Editor" onClick={editMaterial} />
    </>
  );
}
