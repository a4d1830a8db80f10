import type { ReactNode } from 'react';
import { formatSrgbHex } from '../../../core/image/srgb.ts';
import type { Vec3 } from '../../../core/math/vectors.ts';
import { formatProbeValue, type Probe } from '../../../core/world/probe.ts';

export function ColourValue({ albedo }: { albedo: Vec3 | null }): ReactNode {
  if (!albedo) return 'unknown';
  return (
    <>
      <i className="colour-sample" style={{ background: formatSrgbHex(albedo) }} />
      {formatSrgbHex(albedo)}
    </>
  );
}

/** The probed point's position and colours, for display while another tab is open. */
export function ProbeSummary({ probe: { x, z, height, albedo, near } }: { probe: Probe }): ReactNode {
  return (
    <output className="probe-summary" aria-label="Probed point">
      <span>
        X {formatProbeValue(x, 1)} · Y {formatProbeValue(height, 1)} · Z {formatProbeValue(z, 1)}
      </span>
      <span>
        <small>Far</small> <ColourValue albedo={albedo} />
      </span>
      {near && (
        <span>
          <small>Near</small> <ColourValue albedo={near.albedo} />
        </span>
      )}
    </output>
  );
}
