import { OPERATIONS } from '../operations/table.ts';
import { createOperationClient, type OperationRunner } from './client.ts';

export const runLocally: OperationRunner = async (name, input, options) =>
  (await OPERATIONS[name]()).default.run(input as never, options);

/** Runs every operation on the calling thread. */
export const operations = createOperationClient(runLocally);
