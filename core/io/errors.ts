/** An error in the user's input, as opposed to a bug. The message is suitable for display. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly reason: string;
  /** Unset while the error is still inside a parser, which sees only bytes. `inFile` adds it. */
  readonly file: string | undefined;

  constructor(reason: string, file?: string) {
    super(file === undefined ? reason : `${file}: ${reason}`);
    this.reason = reason;
    this.file = file;
  }
}

/** A non-fatal diagnostic: something was skipped (`unreadable`), assumed (`guess`), missing (`absent`) or unusual (`notice`). */
export interface Problem {
  readonly kind: 'unreadable' | 'guess' | 'absent' | 'notice';
  readonly file: string;
  readonly reason: string;
}

/** Runs a parser, and adds the file name to any `InputError` that has none. */
export function withFileContext<T>(file: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof InputError && error.file === undefined
      ? new InputError(error.reason, file)
      : error;
  }
}

/** Calls a library, and converts its errors to an `InputError` that starts with `reason`. */
export function wrapLibraryErrors<T>(reason: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`${reason} (${getErrorMessage(error)})`);
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Babylon wraps a loader's error in one of its own. Returns the inner error, if there is one. */
export function unwrapError(error: unknown): unknown {
  return (error as { innerError?: unknown } | undefined)?.innerError ?? error;
}

const KIND_LABELS = { unreadable: 'Skipped', guess: 'Guessed', absent: 'Missing', notice: 'Note' };

export function describeProblem({ kind, file, reason }: Problem): string {
  return `${KIND_LABELS[kind]}: ${file}: ${reason}`;
}

/** Collects diagnostics, without duplicates. */
export class ProblemLog {
  readonly #diagnosticsByText = new Map<string, Problem>();
  readonly #onProblem: ((diagnostic: Problem) => void) | undefined;

  constructor(onProblem?: (diagnostic: Problem) => void) {
    this.#onProblem = onProblem;
  }

  get all(): Problem[] {
    return [...this.#diagnosticsByText.values()];
  }

  guess(file: string, reason: string): void {
    this.add({ kind: 'guess', file, reason });
  }

  absent(file: string, reason: string): void {
    this.add({ kind: 'absent', file, reason });
  }

  notice(file: string, reason: string): void {
    this.add({ kind: 'notice', file, reason });
  }

  unreadable(file: string, reason: string): void {
    this.add({ kind: 'unreadable', file, reason });
  }

  /** Runs `read`. Bad input is logged and returns `undefined`; bugs and cancellations still throw. */
  async attempt<T>(file: string, read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.unreadable(error.file ?? file, error.reason);
      return undefined;
    }
  }

  add(diagnostic: Problem): void {
    const key = describeProblem(diagnostic);
    if (this.#diagnosticsByText.has(key)) return;
    this.#diagnosticsByText.set(key, diagnostic);
    this.#onProblem?.(diagnostic);
  }
}
