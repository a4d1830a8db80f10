/** Runs every check on a world, in the order in which its files depend on each other. */

import { ProblemLog } from '../../../io/errors.ts';
import type { Diagnosis, DiagnosisOptions } from '../../../world/diagnosis.ts';
import type { WorldFiles } from '../../interface/game.ts';
import { openCatalogue } from '../catalogue.ts';
import { openForzaWorld } from '../forza-world.ts';
import { openShippedFiles } from '../shipped-files.ts';
import { anonymiseFiles } from './anonymise.ts';
import { checkArchives, checkInstanceTable } from './check-archives.ts';
import { checkMaterialLibrary } from './check-materials.ts';
import { checkModels } from './check-models.ts';
import { checkNearFieldFiles } from './check-near-field-files.ts';
import { checkSwatches } from './check-swatches.ts';
import { checkFarFieldMatch } from './far-field-match.ts';
import { getFileKind } from './file-kinds.ts';
import { Inspection } from './inspection.ts';

/** Throws `InputError` only if `shipped` is set and the journal is unreadable. */
export async function diagnoseWorld(files: WorldFiles, options: DiagnosisOptions): Promise<Diagnosis> {
  const { all, season, shipped = false, signal } = options;
  signal?.throwIfAborted();
  const anonymous = anonymiseFiles(files);
  const log = new ProblemLog();
  const installedCatalogue = await openCatalogue(anonymous, log);
  const shippedFiles = await openShippedFiles(installedCatalogue, anonymous.directory, shipped, log);
  const catalogue = shipped && shippedFiles ? shippedFiles.catalogue : installedCatalogue;
  const inspection = new Inspection(catalogue, options);
  const { findings } = inspection;
  for (const file of [...catalogue.files, ...catalogue.listNearFieldFiles()])
    findings.addCount('files', getFileKind(file));

  await checkArchives(inspection, log.all);
  await checkInstanceTable(inspection);
  const library = await checkMaterialLibrary(inspection);
  await checkSwatches(inspection, await checkModels(inspection, library));
  const weightEdges = await checkNearFieldFiles(inspection);
  const openWorld = () => openForzaWorld(anonymous, new ProblemLog(), { shipped });
  const farFieldMatch = await checkFarFieldMatch(inspection, openWorld, season);
  return {
    layout: catalogue.isExtracted ? 'extracted' : 'archived',
    coverage: all ? 'all' : 'sample',
    checks: findings.checks,
    weightEdges,
    farFieldMatch,
    counts: findings.histograms,
  };
}
