/** Lets the event loop deliver a cancellation that arrived during synchronous work, and throws if `signal` is aborted. */
export async function yieldToCancellation(signal: AbortSignal | undefined): Promise<void> {
  if (!signal) return;
  // Two turns, because the first may end before the poll phase that reads the closed connection.
  for (let turn = 0; turn < 2; turn++) await new Promise((resolve) => setImmediate(resolve));
  signal.throwIfAborted();
}
