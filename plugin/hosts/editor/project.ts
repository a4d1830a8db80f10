import { type Editor, UniqueNumber } from 'babylonjs-editor';
import { InputError } from '../../../core/io/errors.ts';

/** By the Editor's convention. */
export const UNITS_PER_METRE = 100;

/** Returns the path of the `.bjseditor` file, to which a project's paths are relative. */
export function getProjectPath({ state }: Editor): string {
  if (!state.projectPath) throw new InputError('no project is open');
  return state.projectPath;
}

/** The Editor names its files after ids, so whatever it saves needs ids that are unique and valid in a file name. */
export function assignUniqueIds<T extends { id: string; uniqueId: number }>(object: T): T {
  return Object.assign(object, { id: crypto.randomUUID(), uniqueId: UniqueNumber.Get() });
}
