import type { XZ } from '../../core/math/vectors.ts';
import { Store } from './store.ts';

/** An input and its effect, such as `['Drag', 'paint']`. */
export type KeyHint = readonly [keys: string, effect: string];

/** A mode that changes what input in the viewport does. */
export interface Tool {
  readonly name: string;
  /** Shown in the hint bar, which adds Esc. */
  readonly hints: readonly KeyHint[];
  /** Disables the workbench's camera navigation, for a camera that must stay aligned with an overlay. */
  readonly locksCamera?: boolean;
  /** Receives clicks on the ground, in place of the probe. */
  onGroundClick?(point: XZ): unknown;
  /** Called on Esc. It should end the gesture in progress, or else deactivate the tool. */
  onCancel(): void;
}

/** A stack of tools, of which the last activated receives input. Components use `useTool`. */
export class Tools {
  readonly state = new Store<{ readonly stack: readonly Tool[] }>({ stack: [] });

  get active(): Tool | undefined {
    return this.state.get().stack.at(-1);
  }

  get isCameraLocked(): boolean {
    return this.state.get().stack.some((tool) => tool.locksCamera);
  }

  /** Returns a function that deactivates `tool`. */
  activate(tool: Tool): () => void {
    this.state.update({ stack: [...this.state.get().stack, tool] });
    return () => this.state.update({ stack: this.state.get().stack.filter((other) => other !== tool) });
  }
}
