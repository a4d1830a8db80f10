import type { OPERATIONS } from '../operations/table.ts';
import type { CallOptions, Operation, RunOptions } from '../protocol/operation.ts';

export type OperationName = keyof typeof OPERATIONS;

/** Runs an operation by name, in this thread or across a transport. */
export type OperationRunner = (name: OperationName, input: unknown, options?: RunOptions) => Promise<unknown>;

/** One method for each operation in the table, typed by its definition. */
export type OperationClient = {
  readonly [Name in OperationName]: Awaited<
    ReturnType<(typeof OPERATIONS)[Name]>
  >['default'] extends Operation<infer Input, infer Result>
    ? (input: Input, options?: CallOptions) => Promise<Result>
    : never;
};

/** A proxy, so that a page needs only the table's type and bundles none of its code. */
export function createOperationClient(run: OperationRunner): OperationClient {
  return new Proxy({} as OperationClient, {
    get: (_, name: OperationName) => (input: unknown, options?: CallOptions) => run(name, input, options),
  });
}
