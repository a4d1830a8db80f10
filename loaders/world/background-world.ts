import type { Problem, ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import type { WorldOptions } from '../../core/world/world.ts';
import type { DirectoryPurpose } from '../io/platform.ts';
import { resolveDirectory } from '../io/resolve-directory.ts';
import type { Call } from '../workers/channel.ts';
import { createDirectoryHost, type DirectoryHandle } from '../workers/remote-directory.ts';
import { WorkerClient } from '../workers/worker-client.ts';
import type { ReplacementLocations } from './open-replacements.ts';
import type { WorldMetadata, WorldRequest, WorldService } from './world-service.ts';

/** A world that a worker holds, reads and decodes. Several terrains can share one. */
export interface BackgroundWorld extends WorldMetadata, Disposable {
  /** Collects a diagnostic for everything that is skipped or guessed. */
  readonly log: ProblemLog;
  readonly call: Call<WorldService>;
  /** Sets or clears the replacements. Returns the paths of the textures that may have changed. */
  replace(replacements: ReplacementLocations | undefined, options?: ReplaceOptions): Promise<string[]>;
}

export interface ReplaceOptions {
  /** Shows the ground without the replacements, even where they are installed. */
  readonly isHidden?: boolean | undefined;
  /** For a terrain with `isPreview`: shows previewed maps at a coarse tier first, and resolves then. */
  readonly isProgressive?: boolean | undefined;
}

export interface BackgroundWorldOptions extends WorldOptions {
  readonly replacements?: ReplacementLocations | undefined;
  /** A baked store to read the far-field maps from. */
  readonly farField?: Folder | string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** @param world A directory, or its path or URL. */
export async function openBackgroundWorld(
  world: Folder | string,
  log: ProblemLog,
  { replacements, farField, shipped, signal }: BackgroundWorldOptions = {},
): Promise<BackgroundWorld> {
  const directoryHost = createDirectoryHost();
  const registerDirectory = async (
    location: Folder | string,
    purpose: DirectoryPurpose,
  ): Promise<DirectoryHandle> => directoryHost.register(await resolveDirectory(location, purpose));
  const request: WorldRequest = {
    directory: await registerDirectory(world, 'world'),
    farField: farField ? await registerDirectory(farField, 'vtex') : undefined,
    shipped,
  };
  using disposables = new DisposableStack();
  const worker = disposables.use(
    new WorkerClient<WorldService & { openWorld(request: WorldRequest): WorldMetadata }>({
      ...directoryHost.service,
      reportDiagnostic: (diagnostic: Problem) => log.add(diagnostic),
    }),
  );
  const metadata = await worker.call('openWorld', request, signal);
  const sendReplacements: BackgroundWorld['replace'] = async (locations = [], { isHidden } = {}) => {
    const handles = await Array.fromAsync([locations].flat(), (location) =>
      registerDirectory(location, 'replacements'),
    );
    return worker.call('replace', { handles, isHidden });
  };
  let lastReplace: Promise<unknown> = Promise.resolve();
  // Opening the directories takes time, so without a queue an earlier call could be applied last.
  const replace: BackgroundWorld['replace'] = (locations, options) => {
    const result = lastReplace.then(() => sendReplacements(locations, options));
    lastReplace = Promise.allSettled([result]);
    return result;
  };
  if (replacements) await replace(replacements);
  const resources = disposables.move();
  return {
    ...metadata,
    log,
    replace,
    call: worker.call as Call<WorldService>,
    [Symbol.dispose]: () => resources.dispose(),
  };
}
