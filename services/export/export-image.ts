/** Writes an image to paint on, and its sidecar. */

import { readdir, rm } from 'node:fs/promises';
import { parse, resolve } from 'node:path';
import { deflateSync } from 'node:zlib';
import { crc32 } from '../../core/codecs/crc.ts';
import { writeDds } from '../../core/codecs/dds.ts';
import { encodePng } from '../../core/codecs/png.ts';
import { formatDocument } from '../../core/documents/document.ts';
import { type Exportable, type Guide, isGuide } from '../../core/documents/paintable-maps.ts';
import { type CurrentSidecar, parseSidecar, type Sidecar } from '../../core/documents/sidecar-file.ts';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import { InputError, type ProblemLog } from '../../core/io/errors.ts';
import { getGridBounds, isRawMap } from '../../core/repaint/edit.ts';
import {
  bakeExportImage,
  type ExportBaker,
  type ExportImageSpec,
  listExportTiles,
  openExportBaker,
} from '../../core/repaint/export-image.ts';
import { bakeGuide, type GuideArea } from '../../core/repaint/guides.ts';
import { requireCellsInRange, type World } from '../../core/world/world.ts';
import { readFileIfExists } from '../../loaders/io/node/disk-directory.ts';
import { requireOutsideGames, writeOutput } from '../../loaders/io/node/output-file.ts';
import type { ProgressOptions } from '../../loaders/vtex/node/tile-worker-pool.ts';
import { applyReplacements } from '../../loaders/world/open-replacements.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { yieldToCancellation } from '../protocol/cancellation.ts';
import { IMAGE_EXTENSIONS } from '../protocol/requests.ts';
import { encodeTileDifference, getBaselinePath } from './baseline-file.ts';

interface EncodedExport extends Pick<CurrentSidecar, 'checksums' | 'range'> {
  readonly bytes: Uint8Array;
  /** For each tile, how it differs from the shipped ground. Empty if no mod is shown. */
  readonly differences: readonly Uint8Array[];
}

interface PaintableSources {
  readonly world: World;
  readonly shipped: ExportBaker;
  readonly area: GuideArea;
  readonly spec: ExportImageSpec;
  readonly terrain: TerrainDocument;
}

/** Our limit: its four full layers then take 1 GiB. */
const MAX_PSD_SIZE = 8192;
const GUIDE_COLOUR_TYPES = { height: 'grey16', slope: 'grey', surface: 'rgb' } as const;

export function getSidecarPath(imagePath: string): string {
  return `${imagePath.replace(/\.[^.\\/]*$/, '')}.json`;
}

/** If the terrain has replacements, the image shows them, and a baseline file records what they changed. */
export async function writeExportImage(
  path: string,
  terrain: TerrainDocument,
  map: Exportable,
  log: ProblemLog,
  progress: ProgressOptions = {},
): Promise<CurrentSidecar> {
  const { cells, season, tier } = terrain;
  const extension = parse(path).ext.toLowerCase();
  const extensions = [
    '.png',
    ...(map === 'albedo' ? ['.psd'] : !isGuide(map) && isRawMap(map) ? ['.dds'] : []),
  ];
  if (!extensions.includes(extension))
    throw new InputError(`${map} must be exported as a ${extensions.join(' or ')} file`, path);
  if (!cells) throw new InputError('name the cells to export, as in --cells 0,0:1,1');
  await requireOutsideGames(path);
  await requireSafeToOverwrite(path);

  const spec = { map, cells, season, tier };
  const world = await openWorld(terrain.world, log, { shipped: true });
  const shipped = await openExportBaker(world, { ...spec, map: isGuide(map) ? 'albedo' : map }, log);
  const { grid } = shipped;
  if (extension === '.psd' && Math.max(grid.width, grid.height) > MAX_PSD_SIZE)
    throw new InputError(
      `image size ${grid.width}x${grid.height} exceeds the limit of ${MAX_PSD_SIZE} per axis for a .psd; export fewer cells, a lower tier, or a .png`,
      path,
    );
  const area = { cells: requireCellsInRange(world, cells), season, grid };
  const { bytes, checksums, differences, range } = isGuide(map)
    ? await encodeGuide(world, map, area)
    : await encodePaintable(path, { world, shipped, area, spec: { ...spec, map }, terrain }, log, progress);
  await yieldToCancellation(progress.signal);
  const id = crypto.randomUUID();
  const byteLengths = differences.map(({ length }) => length);
  const sidecar: CurrentSidecar = {
    version: 2,
    id,
    ...spec,
    bounds: getGridBounds(grid).map((metres) => Number(metres.toFixed(4))) as [
      number,
      number,
      number,
      number,
    ],
    size: [grid.width, grid.height],
    ...(range && { range }),
    sources: shipped.sources,
    picture: crc32(bytes),
    checksums,
    ...(byteLengths.some(Boolean) && {
      baseline: { fileName: `${parse(path).name}.${id.slice(0, 8)}.baseline`, byteLengths },
    }),
  };

  // The image may have been painted during the bake. It is removed first and written last, so that a kill never
  // leaves an image beside the sidecar of another export.
  const sidecarPath = getSidecarPath(path);
  const replaced = await requireSafeToOverwrite(path);
  if (replaced) await rm(path);
  if (sidecar.baseline)
    await writeOutput(getBaselinePath(sidecarPath, sidecar.baseline.fileName), Buffer.concat(differences));
  await writeOutput(sidecarPath, formatDocument(sidecar));
  await writeOutput(path, bytes);
  if (replaced?.baseline) await rm(getBaselinePath(sidecarPath, replaced.baseline.fileName), { force: true });
  return sidecar;
}

async function encodeGuide(world: World, guide: Guide, area: GuideArea): Promise<EncodedExport> {
  const image = await bakeGuide(world, guide, area);
  const bytes = encodePng(image, GUIDE_COLOUR_TYPES[guide], deflateSync);
  return { bytes, checksums: [], differences: [], range: image.range };
}

async function encodePaintable(
  path: string,
  { world, shipped, area, spec, terrain }: PaintableSources,
  log: ProblemLog,
  { signal, onProgress }: ProgressOptions,
): Promise<EncodedExport> {
  const { grid } = shipped;
  const size = [grid.width, grid.height] as const;
  const moddedWorld = await applyReplacements(world, terrain, log);
  const exported = moddedWorld === world ? shipped : await openExportBaker(moddedWorld, spec, log, size);
  const { rawSwatch } = exported;
  if (rawSwatch && (rawSwatch.width !== grid.width || rawSwatch.height !== grid.height))
    throw new InputError(
      `replacement ${spec.map} size ${rawSwatch.width}x${rawSwatch.height} differs from shipped size ${size.join('x')}`,
      path,
    );

  const tileCount = listExportTiles(grid).length;
  const checksums: number[] = [];
  const differences: Uint8Array[] = [];
  const image = await bakeExportImage({
    grid,
    async bakeTile(tile) {
      await yieldToCancellation(signal);
      onProgress?.(checksums.length, tileCount);
      const pixels = await exported.bakeTile(tile);
      checksums.push(crc32(pixels.data));
      if (exported !== shipped) differences.push(encodeTileDifference(await shipped.bakeTile(tile), pixels));
      return pixels;
    },
  });
  const encodeImage = async (): Promise<Uint8Array> => {
    if (/\.psd$/i.test(path)) return (await import('./export-psd.ts')).encodeExportPsd(world, area, image);
    if (rawSwatch && /\.dds$/i.test(path)) return writeDds(rawSwatch, rawSwatch.isSrgb);
    return encodePng(image, rawSwatch ? 'rgba' : 'rgb', deflateSync);
  };
  return { bytes: await encodeImage(), checksums, differences };
}

/**
 * Allows overwriting an unmodified export, and a sidecar that no other image uses.
 *
 * @returns The sidecar of the image at `path`, if that image exists.
 */
async function requireSafeToOverwrite(path: string): Promise<Sidecar | undefined> {
  const sidecarPath = getSidecarPath(path);
  const [image, sidecarBytes] = await Promise.all([path, sidecarPath].map(readFileIfExists));
  const advice = 'choose another output name, or delete it first';
  if (!sidecarBytes) {
    if (image) throw new InputError(`existing image has no sidecar, so it may hold paint; ${advice}`, path);
    return undefined;
  }
  let sidecar: Sidecar;
  try {
    sidecar = parseSidecar(sidecarBytes, sidecarPath);
  } catch {
    throw new InputError(
      'existing file is not an export sidecar, and would be overwritten; choose another output name',
      sidecarPath,
    );
  }
  if (image && crc32(image) !== sidecar.picture)
    throw new InputError(`image has been modified since it was exported; ${advice}`, path);
  const { dir, name, ext } = parse(resolve(path));
  const siblingNames = IMAGE_EXTENSIONS.filter((extension) => `.${extension}` !== ext.toLowerCase()).map(
    (extension) => `${name}.${extension}`.toLowerCase(),
  );
  const sibling = (await readdir(dir)).find((fileName) => siblingNames.includes(fileName.toLowerCase()));
  if (sibling)
    throw new InputError(
      `existing sidecar also describes ${sibling}, and would be overwritten; choose another output name`,
      sidecarPath,
    );
  return image && sidecar;
}
