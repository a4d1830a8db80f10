/**
 * Gives a worker access to a main-thread `Folder`, which cannot be cloned. A worker with a file system opens a disk
 * directory itself, and any worker fetches URLs itself. Every other read is proxied through the main thread.
 */
import { LRUCache } from 'lru-cache';
import { platform } from '#platform';
import { type ByteSource, createByteSource } from '../../core/io/byte-source.ts';
import { InputError } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import { createHttpSource } from '../io/http-file.ts';
import type { Call } from './channel.ts';

export type DirectoryService = ReturnType<typeof createDirectoryHost>['service'];

/** Identifies a directory that the main thread has registered. */
export interface DirectoryHandle extends Pick<Folder, 'name' | 'diskPath'> {
  readonly directoryId: number;
}

interface PathRequest {
  readonly directoryId: number;
  readonly path: string;
}

/** The main thread's end: `register` returns a handle for the worker, and `service` answers its requests. */
export function createDirectoryHost() {
  const directories: Folder[] = [];
  const sources = new LRUCache<string, ByteSource>({ max: 64 });
  const openSource = async ({ directoryId, path }: PathRequest): Promise<ByteSource | undefined> => {
    const key = `${directoryId} ${path}`;
    const source = sources.get(key) ?? (await directories[directoryId].open(path));
    sources.set(key, source);
    return source;
  };
  return {
    register: (directory: Folder): DirectoryHandle => ({
      name: directory.name,
      diskPath: directory.diskPath,
      directoryId: directories.push(directory) - 1,
    }),
    service: {
      listDirectory: ({ directoryId, path }: PathRequest) => directories[directoryId].list(path),
      async openFile(request: PathRequest) {
        const source = await openSource(request);
        return source && { name: source.name, size: source.size, url: source.url };
      },
      async readFile(request: PathRequest & { offset: number; length: number }, signal: AbortSignal) {
        const { directoryId, path, offset, length } = request;
        const source = await openSource(request);
        if (!source)
          throw new InputError('the file no longer exists', `${directories[directoryId].name}/${path}`);
        // Copied, because the buffer is transferred and the source may have returned a view of its own.
        return new Uint8Array(await source.read(offset, length, signal));
      },
    },
  };
}

/** The worker's end. */
export async function openRemoteDirectory(
  { name, diskPath, directoryId }: DirectoryHandle,
  callHost: Call<DirectoryService>,
): Promise<Folder> {
  if (diskPath !== undefined && platform.openDiskDirectory) return platform.openDiskDirectory(diskPath);
  return {
    name,
    list: (path) => callHost('listDirectory', { directoryId, path }),
    async open(path) {
      const file = await callHost('openFile', { directoryId, path });
      if (file?.url) return createHttpSource({ name: file.name, url: file.url }, file.size);
      return (
        file &&
        createByteSource(file.name, file.size, (offset, length, signal) =>
          callHost('readFile', { directoryId, path, offset, length }, signal),
        )
      );
    },
  };
}
