import type { ReactNode } from 'react';
import { DEFAULT_BUDGET, megabytesSchema } from '../../../core/documents/terrain-document.ts';
import { describeProblem } from '../../../core/io/errors.ts';
import { PROXY_LOD, REGION_LOD } from '../../../core/world/world.ts';
import { type PanelProps, PropertyList, usePeriodicRender } from '../../ui/controls.tsx';
import { getSchemaRange, NumberField } from '../../ui/text-fields.tsx';

/** A truncated archive can produce tens of thousands of diagnostics with the same cause. */
const MAX_LISTED_DIAGNOSTICS = 200;

const BUDGETS = [
  ['gpuMegabytes', 'GPU budget, MB'],
  ['cpuMegabytes', 'CPU budget, MB'],
] as const;

const formatMegabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

export function StatusPanel({ session, terrain }: PanelProps): ReactNode {
  usePeriodicRender();
  const { cells, world, settings, memory, streaming, problems, ringStatistics: tiles } = terrain;
  const budget = settings.budget ?? DEFAULT_BUDGET;
  const triangleCount = cells.reduce(
    (sum, { ground, water }) =>
      sum + ((ground?.getTotalIndices() ?? 0) + (water?.getTotalIndices() ?? 0)) / 3,
    0,
  );
  const countsByLod = Array.from(
    { length: REGION_LOD + 1 },
    (_, lod) => cells.filter((cell) => cell.detail === lod).length,
  );
  return (
    <>
      <PropertyList
        rows={[
          ['World', world.name],
          [
            'Cells open',
            settings.cells
              ? `${cells.length} of ${world.cells.length}`
              : `all ${world.cells.length}, streaming`,
          ],
          ['Triangles', triangleCount.toLocaleString('en')],
        ]}
      />
      {!settings.cells && (
        <PropertyList
          rows={[
            ['LODs 0 to 2', countsByLod.slice(0, PROXY_LOD).join(' · ')],
            ['Proxy meshes', countsByLod[PROXY_LOD]],
            ['2048 m regions', countsByLod[REGION_LOD]],
            ['Pending patches', streaming.pending],
          ]}
        />
      )}
      <h3>Memory</h3>
      <PropertyList
        rows={[
          ['GPU', formatMegabytes(memory.gpu)],
          ['Far-field maps', formatMegabytes(memory.maps)],
          ['Rings', formatMegabytes(memory.rings)],
          ['CPU', formatMegabytes(memory.cpu)],
          ['Decoded tiles', formatMegabytes(memory.decodedTiles)],
        ]}
      />
      {BUDGETS.map(([key, label]) => (
        <NumberField
          key={key}
          label={label}
          range={{ ...getSchemaRange(megabytesSchema), unit: ' MB' }}
          value={budget[key]}
          onChange={(value) => session.changeSettings({ budget: { [key]: value } })}
        />
      ))}
      {streaming.coarseness > 0 && (
        <p className="hint">This view exceeds the memory budgets, so it is drawn at a coarser LOD.</p>
      )}
      {tiles && (
        <>
          <h3>Tiles</h3>
          <PropertyList
            rows={[
              ['Levels 0 to 6', tiles.resident.join(' · ')],
              ['Pending tiles', tiles.pending],
            ]}
          />
        </>
      )}
      <h3>Diagnostics</h3>
      {problems.length === 0 && <p className="hint">None. Every file so far has been read.</p>}
      <ul className="diagnostics">
        {[...new Set(problems.slice(0, MAX_LISTED_DIAGNOSTICS).map(describeProblem))].map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
      {problems.length > MAX_LISTED_DIAGNOSTICS && (
        <p className="hint">
          And {problems.length - MAX_LISTED_DIAGNOSTICS} more, which "farfield info" lists.
        </p>
      )}
    </>
  );
}
