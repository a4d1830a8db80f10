import { listReplacementFiles, listWorldFiles } from '../../core/games/find-game.ts';
import type { ByteSource } from '../../core/io/byte-source.ts';
import type { Folder } from '../../core/io/folder.ts';
import { listModFiles } from '../../core/mod/mod.ts';
import { VTEX_PATHS } from '../../core/vtex/vtex-store.ts';
import { locations } from '../../loaders/io/node/locations.ts';
import type { DirectoryPurpose } from '../../loaders/io/platform.ts';
import { requireAllowedPath } from '../protocol/operation.ts';
import type { PageApi } from '../protocol/pages.ts';

const FILES_BY_PURPOSE: Record<DirectoryPurpose, (directory: Folder) => Promise<string[]>> = {
  world: listWorldFiles,
  replacements: async (directory) => [
    ...(await listModFiles(directory)),
    ...(await listReplacementFiles(directory)),
  ],
  vtex: async (directory) =>
    (await Promise.all(VTEX_PATHS.map(async (file) => ((await directory.open(file)) ? [file] : [])))).flat(),
};

/** The paths that the user has opened or chosen in this run. The server reads and writes no others. */
export class OpenedFiles {
  readonly #grantedPaths = new Set<string>();
  readonly #mounts = new Map<string, { route: string; directory: Folder; files: Set<string> }>();

  grant(path: string): void {
    this.#grantedPaths.add(path);
  }

  get grantedPaths(): string[] {
    return [...this.#grantedPaths];
  }

  /** Within an opened directory, only the files that the readers may request are served. */
  readonly mount: PageApi['mount'] = async (path, purpose) => {
    const directory = await locations.openDirectory(
      requireAllowedPath(path, this.grantedPaths, 'read'),
      purpose,
    );
    const files = await FILES_BY_PURPOSE[purpose](directory);
    const key = `${purpose} ${path}`;
    const route = this.#mounts.get(key)?.route ?? `files/${this.#mounts.size}`;
    this.#mounts.set(key, { route, directory, files: new Set(files) });
    return { route, files };
  };

  async open(requestPath: string): Promise<ByteSource | undefined> {
    const mount = this.#mounts.values().find(({ route }) => requestPath.startsWith(`${route}/`));
    const file = requestPath.slice((mount?.route.length ?? 0) + 1);
    return mount?.files.has(file) ? mount.directory.open(file) : undefined;
  }
}
