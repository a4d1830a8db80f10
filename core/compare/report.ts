/** A report's data for each shot, and the formatting of its values. */
import type { Shot } from '../documents/shot-file.ts';
import type { Vec3, XZ } from '../math/vectors.ts';
import { type CellId, formatCellKey, getCellCorner } from '../world/cells.ts';
import { type UvTransform, worldToUv } from '../world/uv-transform.ts';
import { getLodWidthMetres, getTierTexels } from '../world/world.ts';
import type { ComparedImages, Comparison } from './compare-shot.ts';
import type { FittedLighting } from './lighting-fit.ts';
import type { Region } from './regions.ts';
import type { Scores } from './scores.ts';

/** A cell or region that is visible in a render, with the finest tier of each of the two maps that hold its colour. */
export interface ReportedPatch {
  readonly id: CellId;
  readonly detail: number;
  readonly uv: UvTransform;
  readonly swatches: readonly { readonly path: string; readonly tier: number }[];
}

export interface ReportedShot extends Comparison, Pick<Shot, 'camera' | 'size'> {
  readonly name: string;
  readonly patches: readonly ReportedPatch[];
  /** As data URLs. */
  readonly images: Readonly<Record<keyof ComparedImages, string>>;
  /** The limit that the shot exceeds, if any. */
  readonly failure?: string | undefined;
  /** Diagnostics for data that was skipped or guessed. */
  readonly problems: readonly string[];
}

/** What a report asks of an editor that embeds it. */
export type ReportMessage =
  | { readonly type: 'select' | 'paint'; readonly position: XZ }
  | { readonly type: 'editMask'; readonly base64: string };

export type ReportEntry = ReportedShot | { readonly name: string; readonly error: string };

/** Returns the texel of each swatch at a world position. */
export function findSwatchTexels(
  patches: readonly ReportedPatch[],
  [x, , z]: Vec3,
): { path: string; column: number; row: number }[] {
  const patch = patches.find(({ id, detail }) =>
    getCellCorner(id).every(
      (corner, axis) => corner <= [x, z][axis] && [x, z][axis] < corner + getLodWidthMetres(detail),
    ),
  );
  return (patch?.swatches ?? []).map(({ path, tier }) => {
    const size = getTierTexels(tier);
    const [column, row] = worldToUv((patch as ReportedPatch).uv, [x, z]).map((fraction) =>
      Math.min(Math.max(Math.floor(fraction * size), 0), size - 1),
    );
    return { path, column, row };
  });
}

export function describeScores({ flip, flip95, ssim, deltaE }: Scores): [string, string][] {
  return [
    ['FLIP', flip.toFixed(4)],
    ['FLIP, 95%', flip95.toFixed(3)],
    ['SSIM', ssim?.toFixed(4) ?? 'none'],
    ['CIEDE2000', deltaE.toFixed(2)],
  ];
}

export function describeLighting({
  sunAzimuthDegrees,
  sunElevationDegrees,
  exposure,
  whiteBalance,
  hazePerKilometre,
  hazeColour,
  vignette,
  contrast,
  shoulder,
}: FittedLighting): [string, string][] {
  return [
    ['Sun', `azimuth ${sunAzimuthDegrees.toFixed(1)}°, elevation ${sunElevationDegrees.toFixed(1)}°`],
    ['Exposure', exposure.toFixed(3)],
    ['White balance', `red ${whiteBalance[0].toFixed(3)}, blue ${whiteBalance[2].toFixed(3)}`],
    ['Haze', `${(100 * hazePerKilometre).toFixed(1)}% at 1 km, ${hazeColour}`],
    ['Vignette', `${formatPercent(vignette)} in the corners`],
    ['Tone curve', `contrast ${contrast.toFixed(2)}, shoulder ${shoulder.toFixed(2)}`],
  ];
}

/** Returns a region's FLIP, its colour difference, its position and its cell. */
export function describeRegion({ flip, deltaE, world, cell }: Region): string[] {
  return [
    `FLIP ${flip.toFixed(2)}`,
    `CIEDE2000 ${deltaE.toFixed(1)}`,
    world ? `X ${world[0].toFixed(0)}, Z ${world[2].toFixed(0)}` : 'sky',
    ...(cell ? [`cell ${formatCellKey(cell)}`] : []),
  ];
}

export const formatPercent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;
