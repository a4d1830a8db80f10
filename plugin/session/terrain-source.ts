import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import type { XZ } from '../../core/math/vectors.ts';
import type { Host } from './host.ts';
import type { Messages } from './messages.ts';

/** Terrain settings and the path that they were read from. */
export interface TerrainSource {
  /** A terrain file path, a world directory, or a display name. */
  readonly path: string;
  readonly settings: TerrainDocument;
  /** The settings stored in the file at `path`, if that is a terrain file. */
  readonly saved?: TerrainDocument | undefined;
  /** The settings when it was opened: the baseline for unsaved changes if there is no file. */
  readonly initial?: TerrainDocument | undefined;
  /** The initial streaming centre, used if `settings.cells` is unset. */
  readonly around?: XZ | undefined;
}

export function isUnsaved({ settings, saved }: TerrainSource): boolean {
  return JSON.stringify(settings) !== JSON.stringify(saved);
}

/** Calls `reload` whenever another program saves the source's file, unless it has unsaved changes. */
export async function watchSourceFile(
  { host: { operations }, messages }: { host: Host; messages: Messages },
  source: TerrainSource,
  reload: (source: TerrainSource) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await operations.waitForChange({ path: source.path }, { signal });
    await messages.catchErrors(async () => {
      const saved = await operations.readTerrain({ path: source.path });
      // The file may equal the current settings, after our own save or after an invalid edit is reverted.
      if (!isUnsaved({ ...source, settings: saved })) messages.clear();
      else if (isUnsaved(source))
        messages.showNote('The file has changed on disk. Saving will replace it with these settings.');
      else await reload({ ...source, settings: saved, saved });
    });
  }
}
