import type { PlatformIo } from '../io/platform.ts';
import type { Port } from './channel.ts';

/** A worker that answers calls on `port`. */
export interface Thread {
  readonly port: Port;
  /** Sets whether the worker has pending calls, which must keep the process alive. */
  setBusy?(isBusy: boolean): void;
  terminate(): void;
}

/** All that differs between Node, a browser and the desktop Editor. `#platform` resolves to the implementation. */
export interface Platform extends PlatformIo {
  /** Also works inside a worker, where it starts a nested one. */
  startThread(onCrash: (error: unknown) => void): Thread;
}
