/** A build worker's service. It opens the world and the mod's edits itself, so a job names only its targets. */
import { InputError, type Problem, ProblemLog } from '../../core/io/errors.ts';
import { createModReader, getVisibleLayers, type Mod } from '../../core/mod/mod.ts';
import type { BuildTarget } from '../../core/repaint/build-target.ts';
import type { Seam } from '../../core/repaint/seams.ts';
import { SwatchBuilder, type SwatchBuilderOptions } from '../../core/repaint/swatch-builder.ts';
import { openDiskDirectory } from '../../loaders/io/node/disk-directory.ts';
import type { Call } from '../../loaders/workers/channel.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { createLocalJobs } from './build-jobs.ts';

export interface BuildSettings {
  readonly worldPath: string;
  readonly worldFingerprint: string | undefined;
  /** The mod's directory. */
  readonly directory: string;
  readonly mod: Omit<Mod, 'directory' | 'readFile'>;
  readonly builderOptions: Omit<SwatchBuilderOptions, 'log' | 'cache'>;
}

export type BuildHost = {
  getSettings(_: undefined): BuildSettings;
  addProblem(problem: Problem): void;
};

export type BuildService = ReturnType<typeof createBuildService>;

interface SeamRequest extends Pick<Seam, 'edgeIndices'> {
  readonly targetNames: readonly string[];
  readonly builtNames: readonly string[];
}

async function openBuild(
  { worldPath, worldFingerprint, directory, mod, builderOptions }: BuildSettings,
  log: ProblemLog,
) {
  const world = await openWorld(worldPath, log, { shipped: true });
  if (world.fingerprint !== worldFingerprint)
    throw new InputError("the game's files changed during the build; build again", worldPath);
  const builder = new SwatchBuilder(world, { ...builderOptions, log });
  const layers = getVisibleLayers([{ ...mod, ...createModReader(await openDiskDirectory(directory), mod) }]);
  const [{ targetsByName }] = await builder.listTargets(layers);
  return {
    jobs: createLocalJobs(builder, directory),
    getTarget: (name: string) => targetsByName.get(name) as BuildTarget,
  };
}

export function createBuildService(getHost: () => Call<BuildHost>) {
  const log = new ProblemLog((problem) => void getHost()('addProblem', problem));
  let buildPromise: ReturnType<typeof openBuild> | undefined;
  const getBuild = (): ReturnType<typeof openBuild> => {
    buildPromise ??= getHost()('getSettings', undefined).then((settings) => openBuild(settings, log));
    return buildPromise;
  };
  return {
    async buildTarget(name: string) {
      const { jobs, getTarget } = await getBuild();
      const { swatches, record } = await jobs.buildTarget(getTarget(name));
      // Copied, because each buffer is transferred and the cache may still hold it.
      return { swatches: swatches.map((swatch) => ({ ...swatch, bytes: swatch.bytes.slice() })), record };
    },
    async measureSeam({ targetNames: [first, second], edgeIndices, builtNames }: SeamRequest) {
      const { jobs, getTarget } = await getBuild();
      return jobs.measureSeam({ targets: [getTarget(first), getTarget(second)], edgeIndices }, builtNames);
    },
  };
}
