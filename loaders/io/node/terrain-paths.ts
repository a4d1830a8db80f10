/** A terrain's paths are relative to its file on disk, and absolute in memory. */
import { dirname, relative } from 'node:path';
import { validateSchema } from '../../../core/documents/document.ts';
import {
  isTerrainPath,
  mapTerrainPaths,
  parseTerrainDocument,
  type TerrainDocument,
  terrainSchema,
} from '../../../core/documents/terrain-document.ts';
import { isUrl, locations } from './locations.ts';

/** Resolves a terrain's paths against the file at `baseFile`. */
export function withAbsolutePaths(settings: TerrainDocument, baseFile: string): TerrainDocument {
  return mapTerrainPaths(settings, (path) => locations.resolveLocation(path, baseFile));
}

/** Returns `path` relative to the file at `baseFile`, with forward slashes for portability. */
export function toRelativePath(path: string, baseFile: string): string {
  return isUrl(path) ? path : relative(dirname(baseFile), path).replaceAll('\\', '/') || '.';
}

export function withRelativePaths(settings: TerrainDocument, baseFile: string): TerrainDocument {
  return mapTerrainPaths(settings, (path) => toRelativePath(path, baseFile));
}

/** Reads a `.farfield` file, or returns the default settings for a world's directory. */
export async function readTerrain(path: string): Promise<TerrainDocument> {
  const location = locations.resolveLocation(path);
  if (!isTerrainPath(location)) return validateSchema(terrainSchema, { version: 1, world: location });
  return withAbsolutePaths(parseTerrainDocument(await locations.readDocument(location), location), location);
}
