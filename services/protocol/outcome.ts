import { getErrorMessage } from '../../core/io/errors.ts';
import { captureReply, type ErrorReply, unwrapReply } from '../../loaders/io/reply.ts';

/** How a call ended, in a form that survives JSON, which an `Error` does not. */
export type Outcome<Value = unknown> = { value: Value } | ErrorReply | { internalError: string };

export function captureOutcome<Value>(call: () => Promise<Value>): Promise<Outcome<Value>> {
  return captureReply(call).catch((error) => ({ internalError: getErrorMessage(error) }));
}

export function unwrapOutcome<Value>(outcome: Outcome<Value>): Value {
  if ('internalError' in outcome) throw new Error(outcome.internalError);
  return unwrapReply(outcome);
}
