import { InputError } from '../../../io/errors.ts';
import { getTierTexels } from '../../../world/world.ts';
import type { GameFile } from '../catalogue.ts';
import { parseTerrainName, parseTierFromPath } from '../names.ts';
import { parseSwatch } from '../swatch.ts';
import { countBlobVersions } from './check-materials.ts';
import { getFileKind } from './file-kinds.ts';
import type { Inspection } from './inspection.ts';

const SWATCH_SAMPLE_SIZE = 12;

/** @param roadTextures The textures, other than far-field maps, that the checked materials name. */
export function checkSwatches(inspection: Inspection, roadTextures: readonly GameFile[]): Promise<void> {
  const { catalogue, findings } = inspection;
  const getKind = (file: Pick<GameFile, 'path'>): string =>
    parseTerrainName(file.path) ? getFileKind(file) : `material texture q${parseTierFromPath(file.path)}`;
  const maps = catalogue.files.filter(({ name }) => name.type === 'swatch');
  const sample = inspection.selectFiles([...maps, ...roadTextures], getKind, SWATCH_SAMPLE_SIZE);
  return inspection.checkFiles('swatches', sample, (bytes, file) => {
    countBlobVersions(bytes, findings);
    const { format, isSrgb, width, height } = parseSwatch(bytes);
    findings.addCount(
      'textureFormats',
      `${getKind(file)}: ${format} ${isSrgb ? 'sRGB' : 'linear'} ${width}x${height}`,
    );

    // Observed for these two maps of a cell. The sizes of gloss maps and of regions' maps are unknown.
    const name = parseTerrainName(file.path);
    if (name?.type !== 'swatch' || name.isRegion || name.kind === 'gloss') return;
    const expectedSize = getTierTexels(name.tier);
    if (width !== expectedSize || height !== expectedSize)
      throw new InputError(
        `size is ${width}x${height}; expected ${expectedSize}x${expectedSize} at tier ${name.tier}`,
      );
    if (isSrgb !== (name.kind === 'submap'))
      throw new InputError(
        `colour profile of a ${name.kind} is ${isSrgb ? 'sRGB; expected linear' : 'linear; expected sRGB'}`,
      );
  });
}
