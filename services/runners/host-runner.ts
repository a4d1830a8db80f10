import { PORTABLE_OPERATIONS } from '../operations/portable-table.ts';
import type { OperationName, OperationRunner } from './client.ts';

/** The operations that run between a stroke and its swatches, or that share their modules and caches. */
const MOD_OPERATIONS: ReadonlySet<OperationName> = new Set([
  'createMod',
  'inspectMod',
  'readMod',
  'changeMod',
  'importEdit',
  'repaintMod',
  'waitForModLock',
  'packMod',
  'renderThumbnails',
]);

function isPortable(name: string): name is keyof typeof PORTABLE_OPERATIONS {
  return Object.hasOwn(PORTABLE_OPERATIONS, name);
}

/**
 * For an interactive host. Portable operations run on the calling thread.
 *
 * @param runModOperation A long-lived worker for mods alone, so that a stroke never waits for a job such as a bake.
 * @param runJob Runs every other operation.
 */
export function createHostRunner(runModOperation: OperationRunner, runJob: OperationRunner): OperationRunner {
  return async (name, input, options) =>
    isPortable(name)
      ? (await PORTABLE_OPERATIONS[name]()).default.run(input as never, options)
      : (MOD_OPERATIONS.has(name) ? runModOperation : runJob)(name, input, options);
}
