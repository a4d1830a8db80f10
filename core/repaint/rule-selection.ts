import { ProblemLog } from '../io/errors.ts';
import { readTiers } from '../world/mip-chain.ts';
import type { World } from '../world/world.ts';
import { BuildCache } from './build-cache.ts';
import { listBuildTargets } from './build-target.ts';
import { COLOUR_STRIDE, RELIEF } from './colour-layout.ts';
import { compositeLayers } from './composite.ts';
import { getGrid } from './edit.ts';
import { readGround } from './ground-colour.ts';
import type { Layer } from './layer.ts';
import { bindRules } from './rule-layers.ts';
import { readTextureSets } from './texture-set.ts';

/** Our choice: 2 m texels, whose selection is sampled every metre. */
const SEARCH_TIER = 2;

/** Returns whether `rule` selects any ground when it lies over `layersBelow`. Stops at the first cell where it does. */
export async function hasSelection(
  world: World,
  layersBelow: readonly Layer[],
  rule: Layer,
  signal?: AbortSignal,
): Promise<boolean> {
  // The rule alone flattens, so the relief channel is its weight.
  const layers = [
    ...layersBelow.map((layer) => ({ ...layer, flatten: 0 })),
    { ...rule, opacity: 1, flatten: 1 },
  ];
  const [cache, log] = [new BuildCache(), new ProblemLog()];
  for (const target of await listBuildTargets(
    world,
    layers.filter(({ map }) => map === 'albedo'),
  )) {
    for (const textureSet of await readTextureSets(world, target, signal)) {
      signal?.throwIfAborted();
      const stack = await bindRules(target.stack, textureSet, cache.getRuleInputs(world));
      if (!stack.some(({ flatten }) => flatten)) continue;
      const [mainmap, submap] = await Array.fromAsync(
        [textureSet.refs.mainmap, textureSet.refs.submap],
        async (refs) => (await readTiers(refs, SEARCH_TIER, log, signal).next()).value?.swatch,
      );
      if (!mainmap || !submap) continue;
      const grid = getGrid(textureSet.uv, mainmap);
      const rect = { x: 0, y: 0, width: grid.width, height: grid.height };
      const { base } = readGround(mainmap, submap, grid, rect);
      const colours = await compositeLayers(stack, grid, rect, base, { isSrgb: true, cache });
      if (colours.some((value, offset) => offset % COLOUR_STRIDE === RELIEF && value > 0)) return true;
    }
  }
  return false;
}
