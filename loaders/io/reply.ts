import { InputError, unwrapError } from '../../core/io/errors.ts';

export interface ErrorReply {
  readonly inputError: { readonly file: string | undefined; readonly reason: string };
}

/** Serializes an `InputError` as a value, to cross a thread or process boundary. `fromReply` throws it again. */
export async function captureReply<T>(operation: () => Promise<T>): Promise<{ value: T } | ErrorReply> {
  try {
    return { value: await operation() };
  } catch (thrown) {
    const error = unwrapError(thrown);
    if (!(error instanceof InputError)) throw error;
    return { inputError: { file: error.file, reason: error.reason } };
  }
}

export function unwrapReply<T>(reply: { value: T } | ErrorReply): T {
  if ('inputError' in reply) throw new InputError(reply.inputError.reason, reply.inputError.file);
  return reply.value;
}
