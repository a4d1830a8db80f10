import { platform } from '#platform';
import type { Evidence } from '../core/compare/align/evidence.ts';
import { type Match, matchCamera } from '../core/compare/match.ts';
import { formatDocument } from '../core/documents/document.ts';
import type { PartialShot } from '../core/documents/shot-file.ts';
import { ProblemLog, withFileContext } from '../core/io/errors.ts';
import type { XZ } from '../core/math/vectors.ts';
import { writeOutput } from '../loaders/io/node/output-file.ts';
import { readPartialShot } from '../services/documents/shot-files.ts';
import { readShotSize } from '../services/documents/shot-inputs.ts';
import {
  createProgressPrinter,
  type OutputOptions,
  printError,
  printProblem,
  printResult,
} from './terminal.ts';

interface MatchOptions extends OutputOptions {
  readonly fov?: number;
  readonly write?: boolean;
  readonly auto?: boolean;
  readonly around?: XZ;
}

export async function runMatchCommand(path: string, options: MatchOptions): Promise<void> {
  const location = platform.resolveLocation(path);
  const storedShot = await readPartialShot(location);
  const shot = { ...storedShot, lockedFovDegrees: options.fov ?? storedShot.lockedFovDegrees };
  if (options.auto || options.around) return runAutomaticMatch(location, shot, options);
  const size = await readShotSize(shot);
  const solution = withFileContext(location, () =>
    matchCamera(shot.points ?? [], size, shot.lockedFovDegrees),
  );
  if (options.write) await updateShotFile(location, { camera: solution.camera });
  for (const warning of solution.warnings) console.error(`Warning: ${warning}`);
  printResult(options, solution, () => [...formatCamera(solution), ...formatResiduals(solution)]);
}

async function runAutomaticMatch(location: string, shot: PartialShot, options: MatchOptions): Promise<void> {
  const { alignShot } = await import('../services/compare/align-shot.ts');
  const alignment = await alignShot(
    location,
    shot,
    { around: options.around, onProgress: createProgressPrinter('Aligning') },
    new ProblemLog(printProblem),
  );
  if (!alignment.isMatched) {
    printError(`${location}: no certain match: ${alignment.reason}`);
    printResult(options, alignment, () => [formatEvidence(alignment.evidence)]);
    process.exitCode = 1;
    return;
  }
  const { camera, points, evidence } = alignment;
  if (options.write) await updateShotFile(location, { camera, points });
  for (const warning of alignment.warnings) console.error(`Warning: ${warning}`);
  printResult(options, alignment, () => [
    ...formatCamera(alignment),
    formatEvidence(evidence),
    `Points         ${points.length}`,
  ]);
}

/** Starts from the raw JSON, so that no default or absolute path is written to the file. */
async function updateShotFile(location: string, changes: object): Promise<void> {
  const rawShot = JSON.parse(new TextDecoder().decode(await platform.readDocument(location)));
  await writeOutput(location, formatDocument({ ...rawShot, ...changes }));
}

function formatCamera({ camera, fovSpreadDegrees }: Match): string[] {
  return [
    `Position       ${camera.position.map((metres) => metres.toFixed(2)).join(', ')}`,
    `Target         ${camera.target.map((metres) => metres.toFixed(2)).join(', ')}`,
    `Field of view  ${camera.verticalFovDegrees.toFixed(2)} ± ${fovSpreadDegrees.toFixed(2)} degrees, top to bottom`,
    `Roll           ${camera.rollDegrees.toFixed(2)} degrees`,
  ];
}

function formatResiduals({ residuals, outliers }: Match): string[] {
  return residuals.map(
    (pixels, index) =>
      `  points[${index}]`.padEnd(15) +
      (pixels === null ? 'behind the camera' : `${pixels.toFixed(2)} px`) +
      (outliers.includes(index) ? '  outlier, excluded' : ''),
  );
}

function formatEvidence({ inlierCount, inlierFraction, coverage }: Evidence): string {
  return `Evidence       ${inlierCount} patches match (${Math.floor(100 * inlierFraction)}%), in ${Math.floor(100 * coverage)}% of the image's terrain`;
}
