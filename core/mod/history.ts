/** The differences between the states of a mod. A stroke costs the history its own size, not that of its layer. */
import type { EditEntry, ModState } from '../documents/mod-file.ts';
import type { Patch } from '../documents/patch-file.ts';
import { InputError } from '../io/errors.ts';

export const EMPTY_STATE: ModState = { info: { name: '', author: '', version: '' }, edits: [] };

/** Compares JSON values. The order of keys is ignored, and an `undefined` property counts as absent. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  return Object.keys({ ...a, ...b }).every((key) => isEqual(Reflect.get(a, key), Reflect.get(b, key)));
}

const indexById = ({ edits }: ModState): Map<string, EditEntry> =>
  new Map(edits.map((edit) => [edit.id, edit]));

function countSharedImages(edit: EditEntry, other: EditEntry | undefined): number {
  const firstDifference = edit.images.findIndex((image, index) => !isEqual(image, other?.images[index]));
  return firstDifference < 0 ? edit.images.length : firstDifference;
}

/** Returns the patch that turns `from` into `to`. */
export function createPatch(from: ModState, to: ModState): Patch {
  const editsById = indexById(from);
  const edits = to.edits.map((edit) => {
    if (isEqual(edit, editsById.get(edit.id))) return edit.id;
    const sharedImageCount = countSharedImages(edit, editsById.get(edit.id));
    return { ...edit, sharedImageCount, images: edit.images.slice(sharedImageCount) };
  });
  return { version: 1, info: to.info, edits };
}

export function applyPatch(from: ModState, patch: Patch): ModState {
  const editsById = indexById(from);
  const getEdit = (id: string): EditEntry => {
    const edit = editsById.get(id);
    if (!edit)
      throw new InputError(`history refers to edit ${id}, which was removed from the mod file by hand`);
    return edit;
  };
  const edits = patch.edits.map((change) => {
    if (typeof change === 'string') return getEdit(change);
    const { sharedImageCount, ...edit } = change;
    const sharedImages = sharedImageCount > 0 ? getEdit(edit.id).images.slice(0, sharedImageCount) : [];
    return { ...edit, images: [...sharedImages, ...edit.images] };
  });
  return { info: patch.info, edits };
}

/**
 * Returns each version of an edit that only `redoPatches` can produce from `state`. A version is omitted if a later
 * one only adds strokes to it.
 *
 * @param redoPatches In the order of application.
 */
export function findUndoneEdits(state: ModState, redoPatches: readonly Patch[]): EditEntry[] {
  const contains = (edit: EditEntry | undefined, part: EditEntry): boolean =>
    edit?.id === part.id &&
    isEqual(edit.rule, part.rule) &&
    countSharedImages(part, edit) === part.images.length;
  let undoneEdits: EditEntry[] = [];
  let current = state;
  for (const patch of redoPatches) {
    const previousEdits = indexById(current);
    current = applyPatch(current, patch);
    for (const edit of current.edits.filter((next) => !contains(previousEdits.get(next.id), next)))
      undoneEdits = [...undoneEdits.filter((undone) => !contains(edit, undone)), edit];
  }
  return undoneEdits.filter(({ images, rule }) => images.length > 0 || rule);
}
