import { DOCTOR_BY_GAME_ID } from '../core/games/doctor-registry.ts';
import { detectGame } from '../core/games/find-game.ts';
import { InputError } from '../core/io/errors.ts';
import type { Folder } from '../core/io/folder.ts';
import type { Diagnosis, DiagnosisOptions } from '../core/world/diagnosis.ts';
import { requireOutsideGames, writeOutput } from '../loaders/io/node/output-file.ts';
import { resolveDirectory } from '../loaders/io/resolve-directory.ts';

export interface DoctorRequest extends DiagnosisOptions {
  /** A game directory, a track directory or a directory of extracted files, or its path or URL. */
  readonly world: Folder | string;
  /** Recorded in the report, because the checks and the parsers change between releases. */
  readonly farfieldVersion: string;
  /** A `.json` file to write the report to, outside any game directory. */
  readonly outputPath?: string | undefined;
}

export interface DoctorReport extends Diagnosis {
  readonly version: 1;
  readonly farfieldVersion: string;
  readonly passed: boolean;
}

/**
 * Tests Farfield's assumptions against a world. A cancelled run rejects with the signal's reason and writes nothing.
 *
 * @example
 * const { checks } = await runDoctor({ world: 'ForzaHorizon6', season: 'summer', farfieldVersion: '0.1.0' });
 */
export async function runDoctor({
  world,
  farfieldVersion,
  outputPath,
  ...options
}: DoctorRequest): Promise<DoctorReport> {
  // A run can take minutes, so a bad output path is refused before it starts.
  if (outputPath !== undefined) {
    if (!/\.json$/i.test(outputPath)) throw new InputError('output path must end in .json', outputPath);
    await requireOutsideGames(outputPath);
  }
  const directory = await resolveDirectory(world, 'world');
  options.signal?.throwIfAborted();
  const { game, files } = await detectGame(directory);
  const diagnoseWorld = DOCTOR_BY_GAME_ID.get(game.id);
  if (!diagnoseWorld) throw new InputError(`game "${game.id}" has no doctor checks`, directory.name);
  const diagnosis = await diagnoseWorld(files, options);
  const passed = diagnosis.checks.every(({ failed }) => failed === 0);
  const report: DoctorReport = { version: 1, farfieldVersion, passed, ...diagnosis };
  if (outputPath !== undefined) await writeOutput(outputPath, `${JSON.stringify(report, undefined, 2)}\n`);
  return report;
}
