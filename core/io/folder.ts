import { type ByteSource, createBlobSource, readAllBytes } from './byte-source.ts';
import { InputError } from './errors.ts';

export interface FolderEntry {
  readonly name: string;
  readonly isFolder: boolean;
}

/** A tree of files. Paths are relative to it and use forward slashes; its own path is `''`. */
export interface Folder {
  /** Identifies the directory in messages. */
  readonly name: string;
  /** Set if this path on disk holds the same files, so that a worker with a file system can open it directly. */
  readonly diskPath?: string | undefined;
  /** Returns the direct children of a subdirectory. */
  list(path: string): Promise<readonly FolderEntry[]>;
  /** Returns `undefined` when there is no such file. */
  open(path: string): Promise<ByteSource | undefined>;
}

export function joinPath(directory: string, name: string): string {
  return directory === '' ? name : `${directory}/${name}`;
}

/** Returns the last segment of a path with forward slashes or backslashes. */
export function getBaseName(path: string): string {
  const name = path.slice(path.lastIndexOf('\\') + 1);
  return name.includes('/') ? name.slice(name.lastIndexOf('/') + 1) : name;
}

export async function readRequiredFile(directory: Folder, path: string): Promise<Uint8Array> {
  const source = await directory.open(path);
  if (!source) throw new InputError('file is missing', `${directory.name}/${path}`);
  return readAllBytes(source);
}

/** Creates a directory from a known list of files. Paths are matched case-insensitively. */
export function listedFolder(
  name: string,
  paths: Iterable<string>,
  openListed: (path: string) => Promise<ByteSource | undefined>,
): Folder {
  const pathsByLowerCase = new Map<string, string>();
  const children = new Map<string, Map<string, FolderEntry>>();
  for (const path of paths) {
    pathsByLowerCase.set(path.toLowerCase(), path);
    const segments = path.split('/');
    let parent = '';
    for (const [depth, segment] of segments.entries()) {
      const siblings = children.get(parent) ?? new Map<string, FolderEntry>();
      children.set(parent, siblings.set(segment, { name: segment, isFolder: depth < segments.length - 1 }));
      parent = joinPath(parent, segment);
    }
  }
  return {
    name,
    list: async (path) => [...(children.get(path)?.values() ?? [])],
    async open(path) {
      const listedPath = pathsByLowerCase.get(path.toLowerCase());
      return listedPath === undefined ? undefined : openListed(listedPath);
    },
  };
}

/** Creates a directory from the files of an `<input webkitdirectory>`, or from dropped files. */
export function pickedFolder(files: Iterable<Blob & { name: string; webkitRelativePath?: string }>): Folder {
  const filesByPath = new Map<string, Blob>();
  let name = 'the chosen files';
  for (const file of files) {
    const [rootName, ...innerSegments] = (file.webkitRelativePath ?? '').split('/');
    if (rootName) name = rootName;
    filesByPath.set(rootName ? innerSegments.join('/') : file.name, file);
  }
  return listedFolder(name, filesByPath.keys(), async (path) => {
    const file = filesByPath.get(path);
    return file && createBlobSource(`${name}/${path}`, file);
  });
}
