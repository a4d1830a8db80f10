/** The two costly jobs of a build. They give the same result on the calling thread and in a worker. */
import { join } from 'node:path';
import { getModSwatchPath } from '../../core/documents/build-file.ts';
import type { BuildTarget } from '../../core/repaint/build-target.ts';
import type { Seam } from '../../core/repaint/seams.ts';
import type { BuiltTarget, SwatchBuilder } from '../../core/repaint/swatch-builder.ts';
import { readFileIfExists } from '../../loaders/io/node/disk-directory.ts';

export interface BuildJobs {
  /** How many jobs to keep in progress. */
  readonly concurrency: number;
  buildTarget(target: BuildTarget, signal?: AbortSignal): Promise<BuiltTarget>;
  /** @param builtNames The mod's swatches. Only those of the seam's targets and their dependencies are needed. */
  measureSeam(seam: Seam, builtNames: readonly string[], signal?: AbortSignal): Promise<number>;
}

/** @param directory The mod's directory. */
export function createLocalJobs(builder: SwatchBuilder, directory: string): BuildJobs {
  return {
    concurrency: 1,
    buildTarget: (target, signal) => builder.buildTarget(target, signal),
    measureSeam(seam, builtNames, signal) {
      const readBuiltFile = async (gamePath: string): Promise<Uint8Array | undefined> => {
        const name = getModSwatchPath(gamePath);
        return builtNames.includes(name) ? readFileIfExists(join(directory, name)) : undefined;
      };
      return builder.measureSeam(seam, readBuiltFile, signal);
    },
  };
}

/**
 * Generates the result of each item, in order. At most `concurrency` results are pending or unconsumed, which bounds
 * the memory that they hold.
 */
export async function* runInOrder<Item, Result>(
  items: readonly Item[],
  concurrency: number,
  run: (item: Item) => Promise<Result>,
): AsyncGenerator<Result, void> {
  const pending: Promise<Result>[] = [];
  for (const index of items.keys()) {
    for (const nextItem of items.slice(index + pending.length, index + concurrency)) {
      const promise = run(nextItem);
      // A rejection is thrown in its turn, unless the consumer has stopped by then.
      promise.catch(() => {});
      pending.push(promise);
    }
    yield await (pending.shift() as Promise<Result>);
  }
}
