import type { CallOptions } from '../../services/protocol/operation.ts';
import type { Messages } from './messages.ts';
import { Store } from './store.ts';

/** What a job's function receives. It must pass `signal` to each operation that it calls. */
export interface Job {
  readonly signal: AbortSignal;
  onProgress(done: number, total: number): void;
}

/** Returns the options that let `job` cancel an operation and show its progress. */
export function toCallOptions({ signal, onProgress }: Job): CallOptions {
  return {
    signal,
    onEvent: (event) => event.type === 'progress' && onProgress(event.doneCount, event.totalCount),
  };
}

export interface RunningJob {
  readonly name: string;
  readonly controller: AbortController;
  /** Unset until the first `onProgress`. */
  readonly progress?: { readonly done: number; readonly total: number };
}

/** Long actions. They belong to the session, so they continue when their panel unmounts. */
export class Jobs {
  readonly state = new Store<{ readonly jobs: readonly RunningJob[] }>({ jobs: [] });
  readonly #messages: Messages;
  readonly #sessionSignal: AbortSignal;

  constructor(messages: Messages, sessionSignal: AbortSignal) {
    this.#messages = messages;
    this.#sessionSignal = sessionSignal;
  }

  /**
   * Runs `run` and lists it under `name`, with progress and Cancel. A running job of that name is cancelled, and
   * its last error is cleared. Never rejects: an error is shown in `messages`. Returns whether it succeeded.
   */
  async start(name: string, run: (job: Job) => Promise<unknown>): Promise<boolean> {
    this.cancel(name);
    this.#messages.clear(name);
    this.#messages.clear();
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, this.#sessionSignal]);
    this.state.update({ jobs: [...this.state.get().jobs, { name, controller }] });
    const onProgress = (done: number, total: number): void =>
      this.state.update({
        jobs: this.state
          .get()
          .jobs.map((job) => (job.controller === controller ? { ...job, progress: { done, total } } : job)),
      });
    const isSuccessful = await this.#messages.catchErrors(
      // An error that follows cancellation is replaced by the `AbortError`, which is not shown.
      () => run({ signal, onProgress }).finally(() => signal.throwIfAborted()),
      { topic: name },
    );
    this.#remove(controller);
    return isSuccessful;
  }

  cancel(name: string): void {
    const job = this.state.get().jobs.find((running) => running.name === name);
    if (!job) return;
    job.controller.abort();
    this.#remove(job.controller);
  }

  #remove(controller: AbortController): void {
    this.state.update({ jobs: this.state.get().jobs.filter((job) => job.controller !== controller) });
  }
}
