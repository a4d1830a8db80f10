import type { Folder } from '../../core/io/folder.ts';

/** A vtex's files have fixed names. The other directories are searched, which over HTTP requires a listing file. */
export const DIRECTORY_PURPOSES = ['world', 'vtex', 'replacements'] as const;
export type DirectoryPurpose = (typeof DIRECTORY_PURPOSES)[number];

/** How a platform resolves and reads paths and URLs. */
export interface PlatformIo {
  /** Resolves a path or URL to an absolute location. A relative one is resolved against the file at `baseFile`. */
  resolveLocation(path: string, baseFile?: string): string;
  readDocument(location: string, signal?: AbortSignal): Promise<Uint8Array>;
  openDirectory(location: string, purpose: DirectoryPurpose): Promise<Folder>;
  /** Defined only where the current thread has a file system. */
  openDiskDirectory?(path: string): Promise<Folder>;
}
