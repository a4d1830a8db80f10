import { Fragment, type ReactNode } from 'react';
import { getGame } from '../../../core/games/find-game.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { getRingTexelMetres, LAST_RING } from '../../../core/shading/rings.ts';
import { getWeightedLayers, type NearFieldProbe } from '../../../core/world/near-field-composer.ts';
import { formatProbeValue } from '../../../core/world/probe.ts';
import { MAP_KINDS, type MapKind } from '../../../core/world/world.ts';
import { type PanelProps, PropertyList, Select, useStore } from '../../ui/controls.tsx';
import { ColourValue } from './probe-summary.tsx';

const CHANNEL_DESCRIPTIONS: Record<MapKind, string> = {
  mainmap: 'R, G: normal · A: luminance',
  submap: 'R, G, B: chroma',
  gloss: 'R: roughness',
};

const RINGS = Array.from({ length: LAST_RING + 1 }, (_, ring) => ring);

function NearFieldResult({
  near,
  onRingChange,
}: {
  near: NearFieldProbe;
  onRingChange(ring: number): unknown;
}): ReactNode {
  return (
    <>
      <h3>The game's near field</h3>
      <Select<number>
        label="Ring"
        value={near.ring}
        options={RINGS}
        formatOption={(ring) => `${ring} (${1 / getRingTexelMetres(ring)} texels per metre)`}
        onChange={onRingChange}
      />
      <PropertyList rows={[['Near colour', <ColourValue key="near" albedo={near.albedo} />]]} />
      <ul className="layer-weights" aria-label="Layer weights">
        {getWeightedLayers(near).map(({ name, weight }) => (
          <li key={`${name} ${weight}`}>
            <code>{name}</code>
            <meter value={weight} />
            {Math.round(100 * weight)}%
          </li>
        ))}
      </ul>
    </>
  );
}

export function ProbePanel({ session, terrain }: PanelProps): ReactNode {
  const { probe } = useStore(session.state);
  if (!probe) return <p className="hint">Click the ground to see which files and texels colour it.</p>;
  const { x, z, cell, height, waterHeight, albedo, roughness, normal, texels, near } = probe;
  return (
    <>
      <PropertyList
        rows={[
          ['Position', `X ${formatProbeValue(x, 2)}, Z ${formatProbeValue(z, 2)}`],
          [
            'Height',
            `${formatProbeValue(height, 2)}${waterHeight === null ? '' : `, under water at ${formatProbeValue(waterHeight, 2)}`}`,
          ],
          ['Cell', `${cell} · ${getGame(terrain.world.gameId).getCellLabel({ i: cell[0], j: cell[1] })}`],
        ]}
      />
      {near && <NearFieldResult near={near} onRingChange={(ring) => session.probe([x, z], ring)} />}
      <h3>Far-field result</h3>
      <PropertyList
        rows={[
          ['Colour', <ColourValue key="far" albedo={albedo} />],
          ['Linear albedo', formatProbeValue(albedo, 4)],
          ['Roughness', formatProbeValue(roughness, 3)],
          ['Normal', formatProbeValue(normal, 3)],
        ]}
      />
      {MAP_KINDS.map((kind) => {
        const texel = texels[kind];
        return (
          <Fragment key={kind}>
            <h3>
              {kind} <small>{CHANNEL_DESCRIPTIONS[kind]}</small>
            </h3>
            {texel ? (
              <>
                <PropertyList
                  rows={[
                    ['Texel', `column ${texel.column}, row ${texel.row} of q${texel.tier}`],
                    ['Raw RGBA', texel.channels.join(', ')],
                  ]}
                />
                <code title={texel.path}>{getBaseName(texel.path)}</code>
              </>
            ) : (
              <p className="hint">This cell has no readable {kind}.</p>
            )}
          </Fragment>
        );
      })}
    </>
  );
}
