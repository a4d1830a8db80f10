/** What the command line and the panel show of a mod. */
import type { EditEntry, ModInfo } from '../documents/mod-file.ts';
import type { Mod } from './mod.ts';

export type EditSummary = Omit<EditEntry, 'images'> & {
  /** One for an imported image, and one or more for each stroke. */
  readonly imageCount: number;
};

export interface ModSummary {
  readonly id: string;
  readonly info: ModInfo;
  /** Bottom first. */
  readonly edits: readonly EditSummary[];
  readonly history: {
    /** The labels of the steps, oldest first. The last of each list is the next to be applied. */
    readonly undo: readonly string[];
    readonly redo: readonly string[];
    /** Edits that were undone before another change was made. A `restore` takes one of these ids. */
    readonly discarded: readonly { readonly id: string; readonly name: string }[];
  };
}

export function summariseMod({ id, info, edits, history }: Mod): ModSummary {
  return {
    id,
    info,
    edits: edits.map(({ images, ...edit }) => ({ ...edit, imageCount: images.length })),
    history: {
      undo: history.undo.map(({ label }) => label),
      redo: history.redo.map(({ label }) => label),
      discarded: history.discarded.map(({ patchId, label }) => ({ id: patchId, name: label })),
    },
  };
}
