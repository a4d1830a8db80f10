import * as z from 'zod';
import { mapTerrainPaths, type TerrainDocument } from '../../core/documents/terrain-document.ts';
import { SEASONS } from '../../core/world/world.ts';

export function listTerrainPaths(terrain: TerrainDocument): string[] {
  const paths: string[] = [];
  mapTerrainPaths(terrain, (path) => {
    paths.push(path);
    return path;
  });
  return paths;
}

/** The settings of a shot's terrain that a caller may override. Other keys are dropped. */
export function createOverridesSchema(readPath: z.ZodType<string, string>) {
  return z
    .object({
      season: z.enum(SEASONS),
      tier: z.int(),
      shipped: z.boolean(),
      replacements: z.union([readPath, z.array(readPath).readonly()]),
    })
    .partial()
    .default({});
}
