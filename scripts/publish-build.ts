import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { renameWithRetry } from '../loaders/io/node/rename.ts';

function listFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(directory, join(parentPath, name)));
}

/** esbuild ends a chunk's name with a hash of its content. */
const isChunk = (path: string): boolean => /-[A-Z0-9]{8}\.\w+$/.test(path);

/**
 * Moves each file of `stagingDirectory` into `outputDirectory` atomically, so that a server running from there never
 * finds one missing or partly written.
 *
 * @param maxStaleMilliseconds The age at which a file of an earlier build is deleted. Until then, a server that
 * started from that build can still import its chunks.
 */
export async function publishBuild(
  stagingDirectory: string,
  outputDirectory: string,
  maxStaleMilliseconds: number,
): Promise<void> {
  // Chunks go first, so that an entry point never imports one that is not there yet.
  const paths = listFiles(stagingDirectory).sort((a, b) => Number(isChunk(b)) - Number(isChunk(a)));
  for (const path of paths) {
    mkdirSync(dirname(join(outputDirectory, path)), { recursive: true });
    await renameWithRetry(join(stagingDirectory, path), join(outputDirectory, path));
  }
  for (const path of new Set(listFiles(outputDirectory)).difference(new Set(paths))) {
    const stalePath = join(outputDirectory, path);
    const modifiedTime = statSync(stalePath, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - modifiedTime >= maxStaleMilliseconds) rmSync(stalePath, { force: true });
  }
}
