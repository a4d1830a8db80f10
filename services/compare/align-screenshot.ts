import { setImmediate } from 'node:timers/promises';
import { type Alignment, type AlignRequest, alignCamera } from '../../core/compare/align/align-camera.ts';
import { loadScene } from '../../core/compare/align/scene.ts';
import { getCameraGroundPosition } from '../../core/documents/shot-file.ts';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import type { ProblemLog } from '../../core/io/errors.ts';
import { applyReplacements } from '../../loaders/world/open-replacements.ts';
import { openWorld } from '../../loaders/world/open-world.ts';

/** Aligns a screenshot with a terrain, including its replacements. It needs no browser. */
export async function alignScreenshot(
  terrain: TerrainDocument,
  request: AlignRequest,
  log: ProblemLog,
  signal?: AbortSignal,
): Promise<Alignment> {
  const { start, onProgress } = request;
  const world = await applyReplacements(
    await openWorld(terrain.world, log, { shipped: terrain.shipped }),
    terrain,
    log,
  );
  const centre = 'position' in start ? getCameraGroundPosition(start) : start;
  return alignCamera(await loadScene(world, { season: terrain.season, centre }, log, signal), {
    ...request,
    async onProgress(doneCount, totalCount) {
      onProgress?.(doneCount, totalCount);
      // Yields to the event loop, which delivers a cancellation.
      await setImmediate();
      signal?.throwIfAborted();
    },
  });
}
