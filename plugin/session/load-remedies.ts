import {
  getActiveVtex,
  getFarFieldVtex,
  listReplacementPaths,
  overrideTerrain,
  type TerrainOverrides,
} from '../../core/documents/terrain-document.ts';
import { getErrorMessage } from '../../core/io/errors.ts';
import { getBaseName } from '../../core/io/folder.ts';
import type { DialogPurpose } from './file-dialogs.ts';
import type { Remedy } from './messages.ts';
import type { TerrainSource } from './terrain-source.ts';

export interface LoadFailure {
  readonly error: unknown;
  readonly source: TerrainSource;
  /** Whether the world, its mods and its far field had opened, which leaves only the near field. */
  readonly isWorldOpen: boolean;
  retryLoad(source: TerrainSource): unknown;
}

/** Returns actions that correct the setting that made a load fail, and retry with the rest unchanged. */
export function listLoadRemedies(
  session: { runWithPath(purpose: DialogPurpose, action: (path: string) => unknown): unknown },
  { error, source, isWorldOpen, retryLoad }: LoadFailure,
): Remedy[] {
  const { settings } = source;
  const retryWith = (overrides: TerrainOverrides): unknown =>
    retryLoad({ ...source, settings: overrideTerrain(settings, overrides) });
  const message = getErrorMessage(error);
  const isInMessage = (path: string): boolean =>
    new RegExp(`(^|[\\s/\\\\])${RegExp.escape(getBaseName(path))}[:/\\\\]`).test(message);

  if (isWorldOpen) {
    if (!getActiveVtex(settings)) return [];
    const chooseVtex = (vtex: string): unknown => retryWith({ nearField: { vtex, seasons: undefined } });
    return [
      { label: 'Choose the vtex…', run: () => session.runWithPath('vtex', chooseVtex) },
      { label: 'Continue without the vtex', run: () => retryWith({ nearField: { source: 'game' } }) },
    ];
  }
  const modPaths = listReplacementPaths(settings);
  const failedMod = modPaths.find(isInMessage);
  if (failedMod) {
    const replacements = modPaths.filter((path) => path !== failedMod);
    return [{ label: 'Continue without the mod', run: () => retryWith({ replacements }) }];
  }
  const farFieldVtex = getFarFieldVtex(settings);
  if (farFieldVtex && (isInMessage(farFieldVtex) || message.includes('static.vtex')))
    return [{ label: "Use the world's swatches", run: () => retryWith({ farField: { enabled: false } }) }];
  const chooseWorld = (world: string): unknown =>
    retryLoad({
      ...source,
      path: source.path === settings.world ? world : source.path,
      settings: { ...settings, world },
    });
  return [{ label: 'Choose the game directory…', run: () => session.runWithPath('world', chooseWorld) }];
}
