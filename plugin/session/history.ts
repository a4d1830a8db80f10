import type { Host } from './host.ts';
import { Store } from './store.ts';

export type HistoryDirection = 'undo' | 'redo';

/** A change that has been applied. If `undo` or `redo` returns a promise, the next step waits for it. */
export interface HistoryStep {
  /** Follows "Undo: " in a tooltip, such as "Move point 3". */
  readonly label: string;
  undo(): unknown;
  redo(): unknown;
}

/** Our choice. A step may hold a copy of a mask. */
const MAX_STEP_COUNT = 200;

/** One undo stack for every feature. If the host has its own, steps go there and `state` stays empty. */
export class History {
  /** The next step in each direction is last. */
  readonly state = new Store<Record<HistoryDirection, readonly HistoryStep[]>>({ undo: [], redo: [] });
  readonly #host: Pick<Host, 'recordUndo'>;
  readonly #runAction: (action: () => unknown) => Promise<unknown>;
  /** Set while an asynchronous step is being applied. */
  #pendingTraversal: Promise<unknown> | undefined;

  constructor(host: Pick<Host, 'recordUndo'>, runAction: (action: () => unknown) => Promise<unknown>) {
    this.#host = host;
    this.#runAction = runAction;
  }

  /** Call once per finished gesture, after applying it. The step's functions must not call `record`. */
  record(step: HistoryStep): void {
    if (this.#host.recordUndo) this.#host.recordUndo(step);
    else this.state.update({ undo: [...this.state.get().undo, step].slice(-MAX_STEP_COUNT), redo: [] });
  }

  /** Undoes or redoes one step, if there is one. */
  traverse(direction: HistoryDirection): void {
    const stacks = this.state.get();
    const step = stacks[direction].at(-1);
    if (!step) return;
    const opposite = direction === 'undo' ? 'redo' : 'undo';
    this.state.update({
      [direction]: stacks[direction].slice(0, -1),
      [opposite]: [...stacks[opposite], step],
    });
    const applyStep = (): Promise<unknown> | undefined => {
      let result: unknown;
      const completion = this.#runAction(() => (result = step[direction]()));
      return result instanceof Promise ? completion : undefined;
    };
    // A synchronous step is applied at once, so that it keeps its order among the input events.
    const traversal = this.#pendingTraversal?.then(applyStep) ?? applyStep();
    this.#pendingTraversal = traversal;
    void traversal?.then(() => {
      if (this.#pendingTraversal === traversal) this.#pendingTraversal = undefined;
    });
  }

  /**
   * Mirrors a history that is stored elsewhere, such as a mod's, in which `step` moves by one entry. Adds or removes
   * `step` at the top of each stack until it occurs `counts` times there.
   */
  mirror(step: HistoryStep, counts: Record<HistoryDirection, number>): void {
    if (this.#host.recordUndo) return;
    for (const direction of ['undo', 'redo'] as const) {
      const stack = [...this.state.get()[direction]];
      const excessCount = stack.filter((other) => other === step).length - counts[direction];
      for (let count = excessCount; count < 0; count++) stack.push(step);
      for (let count = excessCount; count > 0; count--) stack.splice(stack.lastIndexOf(step), 1);
      if (excessCount !== 0) this.state.update({ [direction]: stack });
    }
  }

  /** Removes the steps that satisfy `predicate`, or all steps, when what they changed is closed. */
  clear(predicate: (step: HistoryStep) => boolean = () => true): void {
    const { undo, redo } = this.state.get();
    const isRetained = (step: HistoryStep): boolean => !predicate(step);
    this.state.update({ undo: undo.filter(isRetained), redo: redo.filter(isRetained) });
  }
}
