/** Keeps the user's paths out of the report, by never passing them to the code that writes reasons. */
import { createByteSource } from '../../../io/byte-source.ts';
import { InputError } from '../../../io/errors.ts';
import { getBaseName, listedFolder } from '../../../io/folder.ts';
import type { WorldFiles } from '../../interface/game.ts';
import type { GameFile } from '../catalogue.ts';
import { getGamePath, parseTerrainName } from '../names.ts';
import { LAYER_FILE_NAME, SPLAT_FILE_NAME } from '../near-field-names.ts';

/** Our own I/O reasons match. The operating system's, which quote a path or a host, do not. */
const PATHLESS_REASON = /^[a-z\d ,:;]+$/;
const ERROR_CODE = /^E[A-Z]+(?=:)/;

async function anonymiseErrors<T>(name: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (error) {
    const reason = error instanceof InputError ? error.reason : '';
    throw new InputError(
      PATHLESS_REASON.test(reason) ? reason : `read failed (${ERROR_CODE.exec(reason) ?? 'I/O error'})`,
      name,
    );
  }
}

/** Returns a view of a world's files whose sources and I/O errors carry file names only. */
export function anonymiseFiles({ directory, paths }: WorldFiles): WorldFiles {
  const anonymous = listedFolder('world', paths, async (path) => {
    const name = getBaseName(path);
    const source = await anonymiseErrors(name, directory.open(path));
    return (
      source &&
      createByteSource(name, source.size, (offset, length) =>
        anonymiseErrors(name, source.read(offset, length)),
      )
    );
  });
  return { directory: anonymous, paths };
}

/**
 * Returns a file's game path. The directories of an extracted file may be the user's own, so its game path is
 * derived from its name, and is the name alone if that does not imply a directory.
 */
export function getReportPath({ path, archive }: Pick<GameFile, 'path' | 'archive'>): string {
  if (archive && path.startsWith('tracks\\')) return path;
  const name = getBaseName(path).toLowerCase();
  const terrainName = parseTerrainName(path);
  if (terrainName) return getGamePath(name, terrainName);
  if (SPLAT_FILE_NAME.test(name)) return `tracks\\brio\\scene\\intheightfield\\${name}`;
  return LAYER_FILE_NAME.test(name) ? `tracks\\brio\\builtmegatexture\\${name}` : name;
}
