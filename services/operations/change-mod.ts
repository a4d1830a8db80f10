import * as z from 'zod';
import { sha256 } from '../../core/codecs/sha256.ts';
import {
  editEntrySchema,
  hashSchema,
  imageEntrySchema,
  modInfoSchema,
  storedRuleSchema,
} from '../../core/documents/mod-file.ts';
import { EDIT_SEASONS } from '../../core/documents/rule-file.ts';
import { InputError, withFileContext } from '../../core/io/errors.ts';
import {
  addRule,
  addStroke,
  addStrokeLayer,
  removeEdit,
  type StackChange,
  setEdit,
  setInfo,
} from '../../core/mod/stack.ts';
import { summariseMod } from '../../core/mod/summary.ts';
import { getTileFileName } from '../../core/repaint/stored-edit.ts';
import { ModStore } from '../mod/mod-store.ts';
import { defineOperation } from '../protocol/operation.ts';

/** A page sends bytes as base64. */
const bytesSchema = z.union([
  z.instanceof<typeof Uint8Array<ArrayBufferLike>>(Uint8Array),
  z.base64().transform((text) => Uint8Array.fromBase64(text)),
]);

const layerShape = { editId: z.string().optional(), season: editEntrySchema.shape.season };

const changeSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('paint'),
    ...layerShape,
    images: z
      .array(z.strictObject({ entry: imageEntrySchema, files: z.record(hashSchema, bytesSchema) }))
      .readonly(),
  }),
  z.strictObject({ type: z.literal('addLayer'), ...layerShape }),
  z.strictObject({
    type: z.literal('addRule'),
    ...editEntrySchema.pick({ name: true, season: true }).shape,
    rule: storedRuleSchema,
  }),
  z.strictObject({
    type: z.literal('set'),
    id: z.string(),
    ...editEntrySchema.pick({ name: true, visible: true, opacity: true, flatten: true, rule: true }).partial()
      .shape,
    season: z.enum(EDIT_SEASONS).optional(),
    index: z.int().min(0).optional(),
  }),
  z.strictObject({ type: z.enum(['remove', 'restore']), id: z.string() }),
  z.strictObject({ type: z.literal('info'), ...modInfoSchema.partial().shape }),
  z.strictObject({ type: z.enum(['undo', 'redo', 'clearHistory']) }),
]);

export type ModChange = z.output<typeof changeSchema>;

/**
 * Makes one change to a mod's stack or history. It needs no world: whatever reads the mod next builds the swatches.
 * `editId` is the edit that was added or changed, and `label` names the step.
 */
export default defineOperation({
  input: (paths) => z.strictObject({ mod: paths.write, modId: z.string().optional(), change: changeSchema }),
  async run({ mod, modId, change }) {
    using store = await ModStore.open(mod, { modId });
    const { label, editId } = await applyChange(store, change);
    return { ...summariseMod(store.mod), label, editId };
  },
});

async function applyChange(store: ModStore, change: ModChange): Promise<Omit<StackChange, 'state'>> {
  const { mod, path } = store;
  const commit = async (getChange: () => StackChange): Promise<StackChange> => {
    const stackChange = withFileContext(path, getChange);
    await store.commit(stackChange);
    return stackChange;
  };
  switch (change.type) {
    case 'paint':
      for (const [hash, bytes] of change.images.flatMap(({ files }) => Object.entries(files))) {
        if ((await sha256(bytes)) !== hash)
          throw new InputError(`SHA-256 mismatch in the stroke's tile ${hash}`, path);
        await store.addFile(getTileFileName(hash), bytes);
      }
      return commit(() => addStroke(mod, { ...change, images: change.images.map(({ entry }) => entry) }));
    case 'addLayer':
      return commit(() => addStrokeLayer(mod, change.season, change.editId));
    case 'addRule':
      return commit(() => addRule(mod, change));
    case 'set':
      return commit(() => setEdit(mod, change.id, change));
    case 'remove':
      return commit(() => removeEdit(mod, change.id));
    case 'restore': {
      const restored = await store.restore(change.id);
      return commit(() => restored);
    }
    case 'info':
      return commit(() => setInfo(mod, change));
    case 'undo':
    case 'redo':
      return { label: await store.traverse(change.type) };
    case 'clearHistory':
      await store.clearHistory();
      return { label: 'Clear the history' };
  }
}
