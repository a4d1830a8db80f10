import type { Draft, DraftSettings } from '../../../core/mod/draft.ts';
import { isEqual } from '../../../core/mod/history.ts';
import type { EditSummary } from '../../../core/mod/summary.ts';
import { Store } from '../../session/store.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import type { ModEditor } from './mod-editor.ts';

export interface DraftState {
  /** The settings of the gesture in progress. */
  readonly pending?: { readonly editId: string; readonly settings: DraftSettings } | undefined;
  /** The rule whose selection is drawn in place of its effect. */
  readonly overlayEditId?: string | undefined;
}

/** Our choice: during a drag, the nearest patches are updated at least this often, however many are on screen. */
const MAX_UPDATE_MILLISECONDS = 250;

/** Shows a layer's settings in the viewport while they are dragged, and saves each gesture as one step. */
export class DraftEditor {
  readonly state = new Store<DraftState>({});
  readonly #session: TerrainSession;
  readonly #mod: ModEditor;
  /** Stays in the viewport until the saved mod replaces it. */
  #committed: DraftState['pending'];
  #sentDraft: Draft | undefined;
  #isSending = false;

  constructor(session: TerrainSession, mod: ModEditor) {
    this.#session = session;
    this.#mod = mod;
    this.state.subscribe(() => void this.#sendDraft());
    mod.state.subscribe(() => {
      if (mod.state.get().isBusy || !this.#committed) return;
      this.#committed = undefined;
      void this.#sendDraft();
    });
  }

  /** Returns `edit` with the pending settings. */
  applyTo(edit: EditSummary): EditSummary {
    const { pending } = this.state.get();
    return pending?.editId === edit.id ? { ...edit, ...pending.settings } : edit;
  }

  preview(editId: string, settings: DraftSettings): void {
    if (this.state.get().pending?.editId !== editId) this.commit();
    this.state.update({
      pending: { editId, settings: { ...this.state.get().pending?.settings, ...settings } },
    });
  }

  /** Saves the pending settings, unless they equal the layer's. */
  commit(): void {
    const { pending } = this.state.get();
    if (!pending) return;
    const { editId, settings } = pending;
    const edit = this.#mod.state.get().summary?.edits.find(({ id }) => id === editId);
    if (edit && !isEqual({ ...edit, ...settings }, edit)) {
      this.#mod.change({ type: 'set', id: editId, ...settings });
      const earlier = this.#committed?.editId === editId ? this.#committed.settings : undefined;
      this.#committed = { editId, settings: { ...earlier, ...settings } };
    }
    this.state.update({ pending: undefined });
  }

  #getDraft(): Draft | undefined {
    const { pending, overlayEditId } = this.state.get();
    const editId = pending?.editId ?? overlayEditId ?? this.#committed?.editId;
    if (editId === undefined) return undefined;
    const changes = [this.#committed, pending].filter((change) => change?.editId === editId);
    return {
      editId,
      settings: Object.assign({}, ...changes.map((change) => change?.settings)),
      showsSelection: editId === overlayEditId,
    };
  }

  /** Sends the latest draft, and skips those that were replaced while the last one was drawn. */
  async #sendDraft(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    const { host, state } = this.#session;
    while (JSON.stringify(this.#getDraft()) !== JSON.stringify(this.#sentDraft)) {
      this.#sentDraft = this.#getDraft();
      await Promise.race([
        this.#session.runAction(async () => {
          await state.get().terrain?.setDraft(this.#sentDraft);
          host.requestFrame?.(1);
        }),
        new Promise((resolve) => setTimeout(resolve, MAX_UPDATE_MILLISECONDS)),
      ]);
    }
    this.#isSending = false;
  }
}
