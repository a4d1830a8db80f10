import type { HeightRangeQuery } from '../../core/streaming/clipmap/clipmap.ts';
import { createCoarsePatch } from '../../core/streaming/patches/patch.ts';
import { type CellId, getCellAt, getCellCorner, getRegionOfCell } from '../../core/world/cells.ts';
import { queryHeightRange, sampleHeightIndex } from '../../core/world/height-index.ts';
import type { ScenePatch } from './patch-loader.ts';

/** The visible patches, and height queries on their ground. */
export class VisiblePatches {
  #patchesByNodeKey = new Map<string, ScenePatch>();
  #isLit = true;

  get all(): ScenePatch[] {
    return [...this.#patchesByNodeKey.values()];
  }

  /** Shows these and no others. */
  replace(patches: readonly ScenePatch[], isLit: boolean): void {
    const previous = this.#patchesByNodeKey;
    this.#patchesByNodeKey = new Map(patches.map((patch) => [patch.nodeKey, patch]));
    const removed = [...previous.values()].filter(
      ({ nodeKey, meshes }) => this.#patchesByNodeKey.get(nodeKey)?.meshes !== meshes,
    );
    const added = patches.filter((patch) => isLit !== this.#isLit || previous.get(patch.nodeKey) !== patch);
    this.#isLit = isLit;
    for (const { meshes } of removed) meshes.hide();
    for (const { meshes, textures } of added) meshes.show(textures, isLit);
  }

  getHeight(x: number, z: number): number | undefined {
    const cell = getCellAt([x, z]);
    const findPatch = (id: CellId, isRegion: boolean): ScenePatch | undefined =>
      this.#patchesByNodeKey.get(createCoarsePatch(id, isRegion).nodeKey);
    const patch = findPatch(cell, false) ?? findPatch(getRegionOfCell(cell), true);
    if (!patch) return undefined;
    const corner = getCellCorner(patch.id);
    return sampleHeightIndex(patch.meshes.data.ground, x - corner[0], z - corner[1]);
  }

  readonly getHeightRange: HeightRangeQuery = (x0, z0, x1, z1) => {
    const range = { low: Number.POSITIVE_INFINITY, high: Number.NEGATIVE_INFINITY };
    for (const { id, meshes } of this.#patchesByNodeKey.values()) {
      const [x, z] = getCellCorner(id);
      const { low, high } = queryHeightRange(meshes.data.ground, x0 - x, z0 - z, x1 - x, z1 - z);
      range.low = Math.min(range.low, low);
      range.high = Math.max(range.high, high);
    }
    return range;
  };
}
