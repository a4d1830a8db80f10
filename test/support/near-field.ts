/** The independent splat file and its ground layers, placed in worlds of our own. */
import { unzipSync } from 'fflate';
import { formatCellLabel } from '../../core/games/forza/names.ts';
import { readFixture } from './files.ts';

const FILES = Object.entries(unzipSync(readFixture('near-field/files.zip'))).map(([path, bytes]) => ({
  path: path.replaceAll('/', '\\'),
  bytes,
}));

/** The generator's answers, with the splat in cell -1,-1. */
export const EXPECTED = JSON.parse(new TextDecoder().decode(readFixture('near-field/expected.json')));
export const LAYER_FILES = FILES.filter(({ path }) => path.includes('builtmegatexture'));
export const SPLAT_BYTES = FILES.find(({ path }) => path.endsWith('.mtxmoddxt')).bytes;

export function createSplatFile([i, j], season = 'summer', bytes = SPLAT_BYTES) {
  return {
    path: `tracks\\brio\\scene\\intheightfield\\autoterrain_${formatCellLabel({ i, j })}_${season}.mtxmoddxt`,
    bytes,
  };
}
