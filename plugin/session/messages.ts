import { getErrorMessage } from '../../core/io/errors.ts';
import { Store } from './store.ts';

/** A button beside an error. Offer one only if it addresses that error's cause. */
export interface Remedy {
  readonly label: string;
  run(): unknown;
}

export interface Message {
  readonly kind: 'note' | 'error';
  readonly text: string;
  /** Identifies the action that reported it. Each topic holds one message. */
  readonly topic: string;
  readonly remedies: readonly Remedy[];
}

export interface ErrorOptions {
  /** Default: one topic shared by all short actions. A job's topic is its name. */
  readonly topic?: string;
  /** Returns the remedies for the thrown value. */
  listRemedies?(error: unknown): readonly Remedy[];
}

const DEFAULT_TOPIC = 'action';

/** The notes and errors that are pinned at the bottom of the panel. */
export class Messages {
  readonly state = new Store<{ readonly messages: readonly Message[] }>({ messages: [] });
  readonly #sessionSignal: AbortSignal;
  readonly #onError: (text: string) => void;

  constructor(sessionSignal: AbortSignal, onError: (text: string) => void) {
    this.#sessionSignal = sessionSignal;
    this.#onError = onError;
  }

  /** Reports a result. It replaces the previous message of a short action. */
  showNote(text: string): void {
    this.#show({ kind: 'note', text, topic: DEFAULT_TOPIC, remedies: [] });
  }

  /** @param error A thrown value, or the text to show. */
  showError(error: unknown, { topic = DEFAULT_TOPIC, listRemedies }: ErrorOptions = {}): void {
    const text = getErrorMessage(error);
    this.#show({ kind: 'error', text, topic, remedies: listRemedies?.(error) ?? [] });
    this.#onError(text);
  }

  /** Removes the message of `topic`. Call it when the action starts again. */
  clear(topic: string = DEFAULT_TOPIC): void {
    const { messages } = this.state.get();
    if (messages.some((message) => message.topic === topic))
      this.state.update({ messages: messages.filter((message) => message.topic !== topic) });
  }

  /** Runs `action` and shows any error that it throws, except an `AbortError`. Returns whether it succeeded. */
  async catchErrors(action: () => unknown, options?: ErrorOptions): Promise<boolean> {
    try {
      await action();
      return true;
    } catch (error) {
      const isAborted =
        this.#sessionSignal.aborted || (error instanceof Error && error.name === 'AbortError');
      if (!isAborted) this.showError(error, options);
      return false;
    }
  }

  #show(message: Message): void {
    const otherMessages = this.state.get().messages.filter(({ topic }) => topic !== message.topic);
    this.state.update({ messages: [...otherMessages, message] });
  }
}
