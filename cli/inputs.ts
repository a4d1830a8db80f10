/** Converts the command line's world and shot arguments to settings whose paths are absolute. */
import {
  overrideTerrain,
  type TerrainDocument,
  type TerrainOverrides,
} from '../core/documents/terrain-document.ts';
import { locations } from '../loaders/io/node/locations.ts';
import { readTerrain } from '../loaders/io/node/terrain-paths.ts';
import { readLocatedShot } from '../services/documents/shot-inputs.ts';
import type { LocatedShot } from '../services/protocol/pages.ts';

export interface WorldOptions extends TerrainOverrides {
  /** Each `--with` path, in order. */
  readonly with?: readonly string[];
}

export function getTerrainOverrides(options: WorldOptions) {
  return { ...options, replacements: options.with?.map((path) => locations.resolveLocation(path)) };
}

export async function readWorldArgument(path: string, options: WorldOptions): Promise<TerrainDocument> {
  return overrideTerrain(await readTerrain(path), getTerrainOverrides(options));
}

export function readShotArgument(path: string, options: WorldOptions): Promise<LocatedShot> {
  return readLocatedShot(path, getTerrainOverrides(options));
}
