import { alignWindingWithNormals } from '../../math/geometry.ts';
import type { Game } from '../interface/game.ts';
import { isBundle } from './bundle.ts';
import { findLooseReplacements, findWorldFiles } from './find-files.ts';
import { computeFingerprint } from './fingerprint.ts';
import { FORZA_GAME_ID, openForzaWorld } from './forza-world.ts';
import { parseModel, selectFinestLodMeshes } from './model.ts';
import { formatCellLabel } from './names.ts';
import { openForzaTrack } from './open-track.ts';
import { findForzaReplacements } from './replacements.ts';

/** Forza Horizon 6. */
export const forza: Game = {
  id: FORZA_GAME_ID,
  expectedFiles:
    'a game directory with media/Tracks/Brio/GeoChunk0.minizip, or extracted autoterrain models and swatches',
  listWorldFiles: findWorldFiles,
  openWorld: openForzaWorld,
  getCellLabel: formatCellLabel,
  listReplacementFiles: findLooseReplacements,
  findReplacements: findForzaReplacements,
  decodeModel(fileName, bytes) {
    if (!isBundle(bytes) && !/\.modelbin$/i.test(fileName)) return undefined;
    return selectFinestLodMeshes(parseModel(bytes)).map((mesh) =>
      alignWindingWithNormals(mesh.decodeGeometry([0, 0])),
    );
  },
  openTrack: openForzaTrack,
  readFingerprint: computeFingerprint,
};
