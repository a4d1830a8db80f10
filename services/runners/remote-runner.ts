/** The protocol between a host and the thread or child process that runs `operation-worker.ts`. */

import { type Call, connect, type Port } from '../../loaders/workers/channel.ts';
import type { Platform } from '../../loaders/workers/thread.ts';
import { WorkerClient } from '../../loaders/workers/worker-client.ts';
import type { CallOptions, OperationEvent, RunOptions } from '../protocol/operation.ts';
import { captureOutcome, type Outcome, unwrapOutcome } from '../protocol/outcome.ts';
import type { OperationName, OperationRunner } from './client.ts';

interface RunRequest extends Pick<RunOptions, 'allowedPaths'> {
  readonly callId: number;
  readonly name: OperationName;
  readonly input: unknown;
}

type WorkerCalls = { run(request: RunRequest, signal: AbortSignal): Promise<Outcome> };
type HostCalls = { emit(message: { callId: number; event: OperationEvent }): void };

export function serveOperations(port: Port, run: OperationRunner): void {
  const callHost: Call<HostCalls> = connect(port, {
    run({ callId, name, input, allowedPaths }, signal) {
      const onEvent = (event: OperationEvent): void => void callHost('emit', { callId, event });
      return captureOutcome(() => run(name, input, { signal, allowedPaths, onEvent }));
    },
  } satisfies WorkerCalls);
}

/** The host's end. Disposal only disconnects: the worker exits once its operations have finished or cleaned up. */
export class RemoteRunner implements Disposable {
  readonly #worker: WorkerClient<WorkerCalls>;
  readonly #listeners = new Map<number, CallOptions['onEvent']>();
  #nextCallId = 0;

  constructor(startWorker: Platform['startThread']) {
    const hostCalls: HostCalls = { emit: ({ callId, event }) => this.#listeners.get(callId)?.(event) };
    this.#worker = new WorkerClient(hostCalls, startWorker);
  }

  get isStopped(): boolean {
    return this.#worker.isStopped;
  }

  readonly run: OperationRunner = async (name, input, { signal, onEvent, allowedPaths } = {}) => {
    const callId = this.#nextCallId++;
    this.#listeners.set(callId, onEvent);
    try {
      return unwrapOutcome(await this.#worker.call('run', { callId, name, input, allowedPaths }, signal));
    } finally {
      this.#listeners.delete(callId);
    }
  };

  [Symbol.dispose](): void {
    this.#worker[Symbol.dispose]();
  }
}
