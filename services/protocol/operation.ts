/** What every operation has in common, whoever calls it and wherever it runs. */
import * as z from 'zod';
import { validateSchema } from '../../core/documents/document.ts';
import { mapTerrainPaths, terrainSchema } from '../../core/documents/terrain-document.ts';
import { InputError, type Problem, ProblemLog } from '../../core/io/errors.ts';

export type OperationEvent =
  | {
      readonly type: 'progress';
      readonly stage: string;
      readonly doneCount: number;
      readonly totalCount: number;
    }
  | { readonly type: 'problem'; readonly problem: Problem }
  /** A path named by a document that the user opened, which therefore counts as chosen. */
  | { readonly type: 'opened'; readonly path: string };

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: OperationEvent) => void) | undefined;
}

export interface RunOptions extends CallOptions {
  /** If set, an input that names any other path is rejected before the operation starts. */
  readonly allowedPaths?: readonly string[] | undefined;
}

export interface OperationContext {
  readonly signal: AbortSignal;
  /** Each entry also reaches the caller as an event. */
  readonly log: ProblemLog;
  /** Returns the progress callback of one stage, such as "Packing tiles". */
  trackProgress(stage: string): (doneCount: number, totalCount: number) => void;
  markOpened(paths: readonly string[]): void;
}

export interface Operation<Input, Result> {
  /** Validates `input`, which may come from a page or another process, and runs the operation. */
  run(input: Input, options?: RunOptions): Promise<Result>;
}

export function requireAllowedPath(
  path: string,
  allowedPaths: RunOptions['allowedPaths'],
  access: 'read' | 'write',
): string {
  if (allowedPaths?.includes(path) === false)
    throw new InputError(`cannot ${access} a path that has not been opened or chosen`, path);
  return path;
}

function createPathSchemas(allowedPaths: RunOptions['allowedPaths']) {
  const requireReadable = (path: string): string => requireAllowedPath(path, allowedPaths, 'read');
  return {
    /** A file, directory or URL that the operation reads. */
    read: z.string().transform(requireReadable),
    /** A file or directory that the operation writes. */
    write: z.string().transform((path) => requireAllowedPath(path, allowedPaths, 'write')),
    /** Terrain settings whose world, mod and stores the operation reads. */
    terrain: terrainSchema.transform((terrain) => mapTerrainPaths(terrain, requireReadable)),
  };
}

/**
 * Defines an operation. `input` builds its schema, and must take every path that is read or written from `paths`:
 * that is how `allowedPaths` is enforced. The input and the result must survive a round trip through JSON.
 *
 * @example
 * export default defineOperation({
 *   input: (paths) => z.strictObject({ path: paths.read }),
 *   run: ({ path }, { signal }) => readFile(path, { encoding: 'utf8', signal }),
 * });
 */
export function defineOperation<Schema extends z.ZodType, Result>(definition: {
  input(paths: ReturnType<typeof createPathSchemas>): Schema;
  run(input: z.output<Schema>, context: OperationContext): Promise<Result>;
}): Operation<z.input<Schema>, Result> {
  return {
    async run(input, { signal = new AbortController().signal, onEvent, allowedPaths } = {}) {
      signal.throwIfAborted();
      return definition.run(validateSchema(definition.input(createPathSchemas(allowedPaths)), input), {
        signal,
        log: new ProblemLog((problem) => onEvent?.({ type: 'problem', problem })),
        trackProgress: (stage) => (doneCount, totalCount) =>
          onEvent?.({ type: 'progress', stage, doneCount, totalCount }),
        markOpened(paths) {
          for (const path of paths) onEvent?.({ type: 'opened', path });
        },
      });
    },
  };
}
