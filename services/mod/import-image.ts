/** Reads the paint in an exported image. */

import { isGuide } from '../../core/documents/paintable-maps.ts';
import { parseSidecar } from '../../core/documents/sidecar-file.ts';
import { InputError, type ProblemLog } from '../../core/io/errors.ts';
import { type BoundsXZ, type Edit, getGridBounds, isRawMap } from '../../core/repaint/edit.ts';
import { findPaint } from '../../core/repaint/find-paint.ts';
import type { World } from '../../core/world/world.ts';
import { readFileIfExists } from '../../loaders/io/node/disk-directory.ts';
import { readPaintedImage } from '../../loaders/io/node/image-file.ts';
import { openBaseline } from '../export/baseline-file.ts';
import { getSidecarPath } from '../export/export-image.ts';
import type { RepaintRequest } from '../protocol/requests.ts';

export interface ImportedImage extends Pick<Edit, 'map' | 'season'> {
  /** `undefined` if the image has no paint. */
  readonly edit: Edit | undefined;
  /** The id in the sidecar. A version 1 sidecar has none. */
  readonly exportId: string | undefined;
  readonly exportBounds: BoundsXZ;
  /** How much of the paint is a graded or tinted copy of the export, from 0 to 1. */
  readonly gameArtFraction: number;
}

export async function importImage(
  world: World,
  imagePath: string,
  { from = getSidecarPath(imagePath), season, tier }: Pick<RepaintRequest, 'from' | 'season' | 'tier'>,
  log: ProblemLog,
): Promise<ImportedImage> {
  const bytes = await readFileIfExists(from);
  if (!bytes)
    throw new InputError(
      `sidecar ${from} not found; pass the one that "farfield export" wrote with --from`,
      imagePath,
    );
  const { map, ...fields } = parseSidecar(bytes, from);
  if (isGuide(map))
    throw new InputError(`a ${map} guide cannot be repainted; paint on an export of the albedo`, imagePath);
  const sidecar = { ...fields, map };
  if (tier !== undefined && tier !== sidecar.tier)
    throw new InputError(
      `requested tier ${tier} differs from export tier ${sidecar.tier}; every tier is repainted in any case`,
      imagePath,
    );
  const properties = { map: sidecar.map, season: season ?? sidecar.season };
  try {
    const baseline = await openBaseline(world, sidecar, from, log);
    const painted = await readPaintedImage(imagePath, {
      isData: sidecar.map !== 'albedo',
      ...(!isRawMap(sidecar.map) && {
        isUnmodifiedGround: async (ground) => !(await findPaint(baseline, ground, properties)).edit,
      }),
    });
    const { edit, gameArtFraction, warning } = await findPaint(baseline, painted, properties);
    if (!edit) log.notice(imagePath, 'image does not differ from the export, so it adds no edit');
    if (warning) log.guess(imagePath, warning);
    return {
      ...properties,
      edit,
      exportId: sidecar.id,
      exportBounds: getGridBounds(baseline.grid),
      gameArtFraction,
    };
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.reason, error.file ?? imagePath) : error;
  }
}
