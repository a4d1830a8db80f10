import { getFarFieldVtex, type TerrainDocument } from '../../core/documents/terrain-document.ts';
import { InputError, type ProblemLog } from '../../core/io/errors.ts';
import { type ExportOptions, exportGlb } from '../../loaders/gltf.ts';
import { requireOutsideGames, writeOutput } from '../../loaders/io/node/output-file.ts';
import { openBackgroundWorld } from '../../loaders/world/background-world.ts';
import { yieldToCancellation } from '../protocol/cancellation.ts';

/** Writes `settings.cells` as a `.glb` file. The arguments are validated before any slow work. */
export async function writeGlbFile(
  path: string,
  settings: TerrainDocument,
  log: ProblemLog,
  options: Pick<ExportOptions, 'signal' | 'onProgress'>,
): Promise<void> {
  const { cells, season, tier } = settings;
  if (!/\.glb$/i.test(path)) throw new InputError('meshes must be exported as a .glb file', path);
  if (!cells) throw new InputError('name the cells to export, as in --cells 0,0:1,1');
  await requireOutsideGames(path);
  using world = await openBackgroundWorld(settings.world, log, {
    replacements: settings.replacements,
    farField: getFarFieldVtex(settings),
    shipped: settings.shipped,
    signal: options.signal,
  });
  const bytes = await exportGlb(world, { cells, season, tier, ...options });
  await yieldToCancellation(options.signal);
  await writeOutput(path, bytes);
}
