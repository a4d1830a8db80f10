/** Bidirectional, cancellable RPC between two threads. Typed arrays are transferred, not copied. */
import { createBirpc } from 'birpc';
import { captureReply, type ErrorReply, unwrapReply } from '../io/reply.ts';

export interface Port {
  post(message: unknown, transfer: ArrayBuffer[]): void;
  listen(onMessage: (message: unknown) => void): void;
}

/** Each function takes one argument. Any typed array in the argument or the result is transferred. */
export type Service = Record<string, (argument: never, signal: AbortSignal) => unknown>;

export type Call<Remote extends Service> = <Name extends keyof Remote & string>(
  name: Name,
  argument: Parameters<Remote[Name]>[0],
  signal?: AbortSignal,
) => Promise<Awaited<ReturnType<Remote[Name]>>>;

interface RpcProtocol {
  run(callId: number, name: string, argument: unknown): Promise<{ value: unknown } | ErrorReply | undefined>;
  cancel(callId: number): void;
}

/** Exposes `localService` on the port, and returns a function that calls the remote service. */
export function connect<Remote extends Service>(port: Port, localService: Service): Call<Remote> {
  const activeCalls = new Map<number, AbortController>();
  const handlers: RpcProtocol = {
    async run(callId, name, argument) {
      const controller = new AbortController();
      activeCalls.set(callId, controller);
      try {
        return await captureReply(async () => localService[name](argument as never, controller.signal));
      } catch (error) {
        // The caller has stopped waiting.
        if (controller.signal.aborted) return undefined;
        throw error;
      } finally {
        activeCalls.delete(callId);
      }
    },
    cancel: (callId) => activeCalls.get(callId)?.abort(),
  };
  const remote = createBirpc<RpcProtocol, RpcProtocol>(handlers, {
    post: (message) => port.post(message, [...collectArrayBuffers(message)]),
    on: port.listen,
    eventNames: ['cancel'],
    timeout: -1,
  });

  let nextCallId = 0;
  return async (name, argument, signal) => {
    signal?.throwIfAborted();
    const callId = nextCallId++;
    const cancelled = Promise.withResolvers<never>();
    const cancel = (): void => {
      void remote.cancel(callId);
      cancelled.reject(signal?.reason);
    };
    signal?.addEventListener('abort', cancel);
    try {
      const reply = await Promise.race([remote.run(callId, name, argument), cancelled.promise]);
      return unwrapReply(reply as { value: never } | ErrorReply);
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  };
}

/** Returns the buffer of every typed array in `value`, recursively. */
export function collectArrayBuffers(value: unknown, buffers = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) buffers.add(value.buffer as ArrayBuffer);
  else if (typeof value === 'object' && value !== null)
    for (const member of Object.values(value)) collectArrayBuffers(member, buffers);
  return buffers;
}
