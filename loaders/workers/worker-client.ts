import { platform } from '#platform';
import { type Call, connect, type Service } from './channel.ts';
import type { Platform, Thread } from './thread.ts';

/** The client of one worker. Once the worker crashes or is disposed, every call rejects. */
export class WorkerClient<Remote extends Service> implements Disposable {
  readonly #thread: Thread;
  readonly #call: Call<Remote>;
  readonly #pendingRejections = new Set<(reason: unknown) => void>();
  readonly #lifetime = new AbortController();

  constructor(hostService: Service = {}, startThread: Platform['startThread'] = platform.startThread) {
    this.#thread = startThread((error) => this.#stop(error));
    this.#call = connect(this.#thread.port, hostService);
  }

  get isStopped(): boolean {
    return this.#lifetime.signal.aborted;
  }

  readonly call: Call<Remote> = async (name, argument, signal) => {
    this.#lifetime.signal.throwIfAborted();
    const { promise: stopped, reject } = Promise.withResolvers<never>();
    this.#pendingRejections.add(reject);
    this.#thread.setBusy?.(true);
    try {
      return (await Promise.race([this.#call(name, argument, signal), stopped])) as never;
    } finally {
      this.#pendingRejections.delete(reject);
      if (this.#pendingRejections.size === 0) this.#thread.setBusy?.(false);
    }
  };

  [Symbol.dispose](): void {
    this.#stop();
  }

  #stop(reason?: unknown): void {
    if (this.isStopped) return;
    this.#lifetime.abort(reason);
    this.#thread.terminate();
    for (const reject of this.#pendingRejections) reject(this.#lifetime.signal.reason);
  }
}
