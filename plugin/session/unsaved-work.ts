/** Tracks what would be lost by Close, Open or leaving the page. */
export class UnsavedWork {
  readonly #predicatesByName = new Map<string, () => boolean>();

  constructor(sessionSignal: AbortSignal) {
    addEventListener('beforeunload', (event) => this.listNames().length > 0 && event.preventDefault(), {
      signal: sessionSignal,
    });
  }

  /** @param name A noun phrase for the prompt, such as "the shot". */
  register(name: string, isUnsaved: () => boolean): void {
    this.#predicatesByName.set(name, isUnsaved);
  }

  listNames(): string[] {
    return [...this.#predicatesByName].filter(([, isUnsaved]) => isUnsaved()).map(([name]) => name);
  }

  /**
   * Returns `true` if nothing is unsaved, or the user agrees to discard it.
   * @param onlyName Limits the check to one registered name, for an action that replaces nothing else.
   */
  confirmDiscard(onlyName?: string): boolean {
    const names = this.listNames().filter((name) => name === (onlyName ?? name));
    return (
      names.length === 0 ||
      confirm(`Changes to ${new Intl.ListFormat('en').format(names)} are not saved. Discard them?`)
    );
  }
}
