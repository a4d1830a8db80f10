import { type ProblemLog, withFileContext } from '../../io/errors.ts';
import type { Folder } from '../../io/folder.ts';
import type { ReplacementFile } from '../../world/replacements.ts';
import { findLooseReplacements, readLooseFile } from './find-files.ts';
import { getArchivedSwatchPath } from './names.ts';
import { getSplatGamePath } from './near-field-names.ts';
import { parseSwatch } from './swatch.ts';

/** Returns the far-field swatches and splat files in a directory of any layout. Of two with the same game path, the first is used. */
export async function findForzaReplacements(directory: Folder, log: ProblemLog): Promise<ReplacementFile[]> {
  const filesByGamePath = new Map<string, ReplacementFile>();
  for (const diskPath of await findLooseReplacements(directory)) {
    const gamePath = getArchivedSwatchPath(diskPath) ?? getSplatGamePath(diskPath);
    if (gamePath === undefined) continue;
    const path = `${directory.name}/${diskPath}`;
    const duplicate = filesByGamePath.get(gamePath);
    if (duplicate) {
      log.guess(path, `file has the same name as ${duplicate.path}, which is used instead`);
      continue;
    }
    filesByGamePath.set(gamePath, {
      path,
      // An extracted world may have either extension.
      targetPaths: [gamePath, gamePath.replace(/\.pb$/, '.swatchbin')],
      read: (signal) => readLooseFile(directory, diskPath, signal),
      parse: (bytes) => withFileContext(path, () => parseSwatch(bytes)),
    });
  }
  return [...filesByGamePath.values()];
}
