import { sha256Text } from '../../codecs/sha256.ts';
import { ProblemLog } from '../../io/errors.ts';
import type { WorldFiles } from '../interface/game.ts';
import { isArchive } from './find-files.ts';

/**
 * Returns a hash of the fingerprints of an install's files on disk. Any other world has none: an extracted one has
 * too many files to check.
 */
export async function computeFingerprint({ directory, paths }: WorldFiles): Promise<string | undefined> {
  if (directory.diskPath === undefined || !paths.some(isArchive)) return undefined;
  // The journal's data files are named by their contents.
  const mutablePaths = paths.filter((path) => !path.endsWith('.bin')).sort();
  // Whoever reads an unreadable file reports it.
  const log = new ProblemLog();
  const sources = await Promise.all(
    mutablePaths.map((path) => log.attempt(path, () => directory.open(path))),
  );
  const fingerprints = sources.map((source) => source?.fingerprint);
  return fingerprints.includes(undefined)
    ? undefined
    : sha256Text(JSON.stringify([mutablePaths, fingerprints]));
}
