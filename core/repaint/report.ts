import type { TargetRecord, TargetReport } from '../documents/build-file.ts';
import { SEASONS, type Season } from '../world/world.ts';
import { addErrorSums, mergeColourErrors } from './error-meter.ts';
import type { SlotFit } from './fit-maps.ts';
import type { RepaintedSplat } from './repaint-near-field.ts';
import { addNearErrors } from './solve-modulate.ts';

export interface RepaintReport {
  readonly changedBlocks: number;
  /**
   * The mean over the most fully painted texels within the borders, in 255ths of sRGB, in the tier where it is
   * worst.
   */
  readonly colourError: number;
  readonly colourErrorByTier: Readonly<Record<number, number>>;
  /**
   * The mean difference between the paint and the near ground's local mean, weighted by coverage, in 255ths of sRGB.
   * It is `null` if no paint is applied to a near field.
   */
  readonly nearError: number | null;
  /** The mean over the mainmaps' changed blocks, in degrees. */
  readonly normalError: number;
  /** The largest increase in the mean colour difference across any one cell edge, in any tier, in 255ths. */
  readonly seamError: number;
  /** Seasons that show paint which was meant for another season, because they use the same map or splat file. */
  readonly sharedWith: readonly Season[];
  /** Cells that change because they use a map that another cell's paint has changed. */
  readonly sharedWithCells: readonly (readonly [i: number, j: number])[];
  /** How each swatch and splat file fits its slot in the game's archives. Extracted files have none. */
  readonly slots: readonly (SlotFit & { readonly path: string })[];
}

/** Returns a target's far-field report, with those of its splat files added. */
export function addSplatReports(
  farField: TargetReport,
  splats: readonly RepaintedSplat['report'][],
): TargetReport {
  const reports = [farField, ...splats];
  return {
    ...farField,
    ...mergeSharedFields(reports),
    nearError: addNearErrors(reports.flatMap(({ nearError }) => nearError ?? [])),
    notices: reports.flatMap(({ notices }) => notices),
  };
}

function mergeSharedFields(reports: readonly RepaintedSplat['report'][]) {
  return {
    changedBlocks: reports.reduce((sum, report) => sum + report.changedBlocks, 0),
    sharedWith: SEASONS.filter((season) => reports.some(({ sharedWith }) => sharedWith.includes(season))),
    slots: reports.flatMap(({ slots }) => slots),
  };
}

/** Combines the records of every target of a mod, and the errors of the seams between them. */
export function createReport(records: readonly TargetRecord[], seamErrors: readonly number[]): RepaintReport {
  const reports = records.map(({ report }) => report);
  const colourErrors = mergeColourErrors(reports.flatMap((report) => report.colourErrors));
  const maxCoverage = Math.max(1, ...colourErrors.map(({ coverage }) => coverage));
  const errorsByTier = colourErrors
    .filter(({ coverage }) => coverage === maxCoverage)
    .map(({ tier, sum, count }) => [tier, sum / count]);
  const normalError = addErrorSums(reports.map((report) => report.normalError));
  const nearError = addNearErrors(reports.flatMap((report) => report.nearError ?? []));
  const sharingCells = records.flatMap((record) => record.sharingCells ?? []);
  return {
    ...mergeSharedFields(reports),
    colourError: Math.max(0, ...errorsByTier.map(([, error]) => error)),
    colourErrorByTier: Object.fromEntries(errorsByTier),
    nearError: nearError.weight > 0 ? nearError.sum / nearError.weight : null,
    normalError: normalError.sum / Math.max(normalError.count, 1),
    seamError: Math.max(0, ...seamErrors),
    sharedWithCells: [...new Map(sharingCells.map((cell) => [cell.join(), cell])).values()].sort(
      (a, b) => a[0] - b[0] || a[1] - b[1],
    ),
  };
}
