/** The changes that can be made to a mod's stack of edits, as functions from one state to the next. */
import type { EditEntry, ImageEntry, ModInfo, ModState } from '../documents/mod-file.ts';
import { MAX_NAME_LENGTH, type Rule } from '../documents/rule-file.ts';
import { InputError } from '../io/errors.ts';
import type { BoundsXZ } from '../repaint/edit.ts';
import { isEqual } from './history.ts';

export interface StackChange {
  readonly state: ModState;
  /** Names the step in the history. */
  readonly label: string;
  /** The edit that was added or changed. */
  readonly editId?: string | undefined;
}

type Optional<T> = { readonly [Key in keyof T]?: T[Key] | undefined };

export interface EditSettings
  extends Optional<Pick<EditEntry, 'name' | 'visible' | 'opacity' | 'flatten' | 'season' | 'rule'>> {
  /** The position in the stack; 0 is the bottom. */
  readonly index?: number | undefined;
}

export interface ImportedPaint extends Pick<EditEntry, 'map' | 'season' | 'flatten' | 'gameArtFraction'> {
  readonly source: NonNullable<EditEntry['source']>;
  readonly exportBounds: BoundsXZ;
  /** `undefined` if the image has no paint. */
  readonly image: ImageEntry | undefined;
}

export interface NamedRule
  extends Pick<EditEntry, 'name' | 'season'>,
    Pick<EditSettings, 'opacity' | 'flatten'> {
  readonly rule: Rule;
}

/** Export bounds that differ by less than this are the same ground. */
const BOUNDS_TOLERANCE_METRES = 0.01;

/** Short enough to type. */
export function createShortId(): string {
  return crypto.randomUUID().slice(0, 8);
}

/** Finds an edit by its id, or by its name if only one has it. */
export function findEdit({ edits }: ModState, idOrName: string): EditEntry {
  const matches = (text: string): boolean => text.toLowerCase() === idOrName.toLowerCase();
  const named = edits.filter(({ name }) => matches(name));
  const edit = edits.find(({ id }) => matches(id)) ?? (named.length === 1 ? named[0] : undefined);
  if (edit) return edit;
  throw new InputError(
    named.length > 0
      ? `${named.length} edits are named "${idOrName}"; use one of the ids ${named.map(({ id }) => id).join(', ')}`
      : `no edit has the id or name "${idOrName}"; "farfield mod list" shows them`,
  );
}

/** Replaces the edit that has the same id, or adds `edit` at the top. */
export function putEdit(state: ModState, edit: EditEntry): ModState {
  const index = state.edits.findIndex(({ id }) => id === edit.id);
  return { info: state.info, edits: index < 0 ? [...state.edits, edit] : state.edits.with(index, edit) };
}

function findUnusedName({ edits }: ModState, formatName: (number: number) => string): string {
  const names = new Set(edits.map(({ name }) => name.toLowerCase()));
  let number = 1;
  while (names.has(formatName(number).toLowerCase())) number++;
  return formatName(number);
}

/** Adds an empty layer of strokes, above the edit `editId` or else at the top. */
export function addStrokeLayer(state: ModState, season: EditEntry['season'], editId?: string): StackChange {
  const [id, name] = [createShortId(), findUnusedName(state, (number) => `Strokes ${number}`)];
  const edit: EditEntry = {
    id,
    name,
    kind: 'strokes',
    map: 'albedo',
    season,
    visible: true,
    opacity: 1,
    images: [],
  };
  const index = state.edits.findIndex((below) => below.id === editId) + 1 || state.edits.length;
  return {
    state: { info: state.info, edits: state.edits.toSpliced(index, 0, edit) },
    label: `Add ${name}`,
    editId: id,
  };
}

/** Appends a stroke to the layer `editId` if that is a visible stroke layer of `season`, and otherwise to a new layer. */
export function addStroke(
  state: ModState,
  {
    editId,
    season,
    images,
  }: { editId?: string | undefined; season: EditEntry['season']; images: readonly ImageEntry[] },
): StackChange {
  const selected = state.edits.find(({ id }) => id === editId);
  if (selected?.kind !== 'strokes' || selected.season !== season || !selected.visible) {
    const added = addStrokeLayer(state, season, editId);
    return images.length > 0 ? addStroke(added.state, { editId: added.editId, season, images }) : added;
  }
  return {
    state: putEdit(state, { ...selected, images: [...selected.images, ...images] }),
    label: `Paint on ${selected.name}`,
    editId,
  };
}

/** Adds an imported image, or replaces the edit that it made before. An image with no paint removes that edit. */
export function importPaint(state: ModState, paint: ImportedPaint): StackChange {
  const { source, map, season, gameArtFraction, image } = paint;
  const existing = state.edits.findLast((edit) => isSameSource(edit, paint));
  if (!image)
    return existing ? removeEdit(state, existing.id) : { state, label: `Import ${source.fileName}` };
  const edit: EditEntry = {
    id: createShortId(),
    name: source.fileName.slice(0, MAX_NAME_LENGTH),
    kind: 'image',
    map,
    season,
    visible: true,
    opacity: 1,
    source,
    ...existing,
    ...(paint.flatten !== undefined && { flatten: paint.flatten }),
    gameArtFraction,
    images: [image],
  };
  return {
    state: putEdit(state, edit),
    label: `${existing ? 'Replace' : 'Add'} ${edit.name}`,
    editId: edit.id,
  };
}

function isSameSource(edit: EditEntry, { source, map, season, exportBounds }: ImportedPaint): boolean {
  if (edit.source?.fileName.toLowerCase() !== source.fileName.toLowerCase()) return false;
  if (edit.source.exportId !== source.exportId || edit.season !== season || edit.map !== map) return false;
  // Version 1 exports have no id, and are told apart by the ground that they show.
  return (
    source.exportId !== undefined ||
    (edit.images[0]?.exportBounds ?? exportBounds).every(
      (metres, index) => Math.abs(metres - exportBounds[index]) < BOUNDS_TOLERANCE_METRES,
    )
  );
}

/** Adds a rule at the top, or replaces the rule of that name, which keeps any setting that `named` lacks. */
export function putRule(state: ModState, named: NamedRule): StackChange {
  const { name, season, rule } = named;
  const existing = state.edits.findLast(
    (edit) => edit.rule && edit.name.toLowerCase() === name.toLowerCase(),
  );
  const { id = createShortId(), visible = true } = existing ?? {};
  const { opacity = existing?.opacity ?? 1, flatten = existing?.flatten } = named;
  return {
    state: putEdit(state, {
      id,
      name,
      kind: 'rule',
      map: 'albedo',
      season,
      visible,
      opacity,
      flatten,
      rule,
      images: [],
    }),
    label: `${existing ? 'Replace' : 'Add'} ${name}`,
    editId: id,
  };
}

/** Adds a rule at the top, numbering its name if another edit has it. */
export function addRule(state: ModState, named: NamedRule): StackChange {
  const name = findUnusedName(state, (number) =>
    number > 1 ? `${named.name.slice(0, MAX_NAME_LENGTH - 8)} ${number}` : named.name,
  );
  return putRule(state, { ...named, name });
}

export function setEdit(state: ModState, id: string, settings: EditSettings): StackChange {
  const edit = findEdit(state, id);
  const { name = edit.name, visible = edit.visible, opacity = edit.opacity } = settings;
  const {
    index = state.edits.indexOf(edit),
    flatten = edit.flatten,
    season = edit.season,
    rule = edit.rule,
  } = settings;
  if (rule && !edit.rule)
    throw new InputError(`edit ${edit.id} is of kind ${edit.kind}, so it takes no rule`);
  if (index >= state.edits.length)
    throw new InputError(`index is ${index}; the top of the stack is ${state.edits.length - 1}`);
  const edits = state.edits
    .filter((other) => other !== edit)
    .toSpliced(index, 0, { ...edit, name, visible, opacity, flatten, season, rule });
  const verbs = [
    name !== edit.name && 'Rename',
    visible !== edit.visible && (visible ? 'Show' : 'Hide'),
    opacity !== edit.opacity && 'Set the opacity of',
    state.edits[index] !== edit && 'Move',
  ].filter(Boolean);
  return {
    state: { info: state.info, edits },
    label: `${verbs.length === 1 ? verbs[0] : 'Change'} ${edit.name}`,
    editId: edit.id,
  };
}

export function removeEdit(state: ModState, id: string): StackChange {
  const edit = findEdit(state, id);
  return {
    state: { info: state.info, edits: state.edits.filter((other) => other !== edit) },
    label: `Remove ${edit.name}`,
  };
}

export function setInfo({ info, edits }: ModState, changes: Optional<ModInfo>): StackChange {
  const { name = info.name, author = info.author, version = info.version } = changes;
  return { state: { info: { name, author, version }, edits }, label: "Change the mod's details" };
}

/**
 * Stacks `sources` in order on the edits of `state` that they lack, so that merging again changes nothing. An edit
 * that two sources share occurs once; if they have changed it differently, both versions are kept.
 */
export function mergeStacks(state: ModState, sources: readonly ModState[]): StackChange {
  const merged = new Map<string, EditEntry>();
  for (const edit of sources.flatMap(({ edits }) => edits)) {
    let { id } = edit;
    for (let copy = 2; merged.has(id) && !isEqual(merged.get(id), { ...edit, id }); copy++)
      id = `${edit.id.slice(0, 48)}-${copy}`;
    merged.set(id, { ...edit, id });
  }
  return {
    state: {
      info: state.info,
      edits: [...state.edits.filter(({ id }) => !merged.has(id)), ...merged.values()],
    },
    label: `Merge ${sources.map(({ info }) => info.name).join(', ')}`,
  };
}
