/** An unsaved change to one edit, which only the viewport shows. */
import { type EditEntry, storedRuleSchema } from '../documents/mod-file.ts';
import type { Layer } from '../repaint/layer.ts';
import { getVisibleLayers, type Mod } from './mod.ts';

export type DraftSettings = Partial<Pick<EditEntry, 'rule' | 'opacity' | 'flatten' | 'season'>>;

export interface Draft {
  /** An edit of the top mod. */
  readonly editId: string;
  readonly settings?: DraftSettings | undefined;
  /** Draws the rule's selection in place of its effect. */
  readonly showsSelection?: boolean | undefined;
}

/** Our choice: a colour that no ground has, translucent so that the ground stays recognisable. */
export const SELECTION_OVERLAY = { fill: '#ff2fd0', opacity: 0.6 } as const;

/** Returns the visible layers of `mods` with `draft` applied, bottom first. */
export function getDraftLayers(mods: readonly Mod[], draft: Draft | undefined): Layer[] {
  const topMod = mods.at(-1);
  if (!draft || !topMod) return getVisibleLayers(mods);
  const edits = topMod.edits.map((edit) => (edit.id === draft.editId ? applyDraft(edit, draft) : edit));
  return getVisibleLayers(mods.with(-1, { ...topMod, edits }));
}

/** Returns the visible layers of `mods` below the top mod's edit `editId`. */
export function getLayersBelow(mods: readonly Mod[], editId: string): Layer[] {
  const topMod = mods.at(-1);
  const index = topMod?.edits.findIndex(({ id }) => id === editId) ?? -1;
  return getVisibleLayers(
    topMod && index >= 0 ? mods.with(-1, { ...topMod, edits: topMod.edits.slice(0, index) }) : mods,
  );
}

function applyDraft(saved: EditEntry, { settings, showsSelection }: Draft): EditEntry {
  // Parsing orders the fields as saving does, so that the draft and the saved rule have the same build key.
  const edit = {
    ...saved,
    ...settings,
    ...(settings?.rule && { rule: storedRuleSchema.parse(settings.rule) }),
  };
  if (!showsSelection || !edit.rule) return edit;
  const { fill, opacity } = SELECTION_OVERLAY;
  return { ...edit, visible: true, opacity, flatten: 0, rule: { ...edit.rule, apply: { fill } } };
}
