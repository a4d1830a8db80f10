/** What the panel displays of the open mod. */
import { removeEdit, type StackChange, setEdit, setInfo } from '../../../core/mod/stack.ts';
import type { EditSummary, ModSummary } from '../../../core/mod/summary.ts';
import type { ModChange } from '../../../services/operations/change-mod.ts';
import type { RepaintResult } from '../../../services/protocol/requests.ts';

/** One step in the mod's history. */
export type PanelChange = ModChange | { readonly type: 'importRule'; readonly path: string };

export interface OpenModState {
  /** Undefined while the mod is opening, and if that failed. */
  readonly access?: 'writable' | 'readOnly' | undefined;
  /** Includes the queued changes, as far as they can be predicted. A plain directory of swatches has none. */
  readonly summary?: ModSummary | undefined;
  readonly selectedId?: string | undefined;
  /** Data URLs, by edit id. */
  readonly thumbnails?: Readonly<Record<string, string>> | undefined;
  /** The number of changes that are not on disk yet. */
  readonly unsavedCount: number;
  readonly isBusy: boolean;
  /** The last build, unless the mod has changed since without being built. */
  readonly result?: RepaintResult | undefined;
  readonly isModHidden: boolean;
  readonly watchedPath?: string | undefined;
}

/** Returns the edit `id`, or the top edit if that does not exist. */
export function findSelectedEdit(
  summary: ModSummary | undefined,
  id: string | undefined,
): EditSummary | undefined {
  return summary?.edits.find((edit) => edit.id === id) ?? summary?.edits.at(-1);
}

/** A rule can reach every cell, so its mod is built only on request. A hidden rule counts: a build would delete its swatches. */
export function hasRule(summary: ModSummary | undefined): boolean {
  return summary?.edits.some(({ rule }) => rule) ?? false;
}

/**
 * Returns the summary expected once `change` is saved, so that controls respond at once. The history is always
 * predicted. The stack is not, if the change needs a new id or a patch from disk.
 */
export function predictSummary(summary: ModSummary, change: PanelChange): ModSummary {
  const { info, edits, history } = summary;
  const { undo, redo } = history;
  const addStep = (label: string): ModSummary => ({
    ...summary,
    history: { ...history, undo: [...undo, label], redo: [] },
  });
  const stack = { info, edits: edits.map((edit) => ({ ...edit, images: [] })) };
  const applyToStack = ({ state, label }: StackChange): ModSummary => ({
    ...addStep(label),
    info: state.info,
    edits: state.edits.map((edit) => ({ imageCount: 0, ...edit })),
  });
  if ('id' in change && !edits.some(({ id }) => id === change.id)) return summary;
  switch (change.type) {
    case 'paint':
      return addStep('Paint');
    case 'addLayer':
      return addStep('Add a layer');
    case 'addRule':
    case 'importRule':
      return addStep('Add a rule');
    case 'set':
      return (change.index ?? 0) < edits.length ? applyToStack(setEdit(stack, change.id, change)) : summary;
    case 'remove':
      return applyToStack(removeEdit(stack, change.id));
    case 'info':
      return applyToStack(setInfo(stack, change));
    case 'undo':
      return {
        ...summary,
        history: { ...history, undo: undo.slice(0, -1), redo: [...redo, ...undo.slice(-1)] },
      };
    case 'redo':
      return {
        ...summary,
        history: { ...history, undo: [...undo, ...redo.slice(-1)], redo: redo.slice(0, -1) },
      };
    default:
      return summary;
  }
}
