import type { Splat } from '../shading/splat.ts';
import { type CellId, formatCellKey } from './cells.ts';
import type { Season, World } from './world.ts';

/** Reads splats for callers that cache them, and counts how often each cell's has been replaced since. */
export class SplatTracker {
  /** By cell key. A cell whose splat has never changed after a read has no entry. */
  readonly generationsByCell = new Map<string, number>();
  readonly #world: World;
  readonly #isWithheld: (gamePath: string) => Promise<boolean>;
  readonly #readsByPath = new Map<string, { readonly cellKey: string; isWithheld: boolean }>();

  /** @param isWithheld Whether a splat file is treated as absent for now, so that the far field shows in its cell. */
  constructor(world: World, isWithheld: (gamePath: string) => Promise<boolean> = async () => false) {
    this.#world = world;
    this.#isWithheld = isWithheld;
  }

  async readSplat(cell: CellId, season: Season): Promise<Splat | undefined> {
    const ref = await this.#world.getNearField()?.findSplatFile(cell, season);
    if (!ref) return undefined;
    const isWithheld = await this.#isWithheld(ref.path);
    this.#readsByPath.set(ref.path, { cellKey: formatCellKey(cell), isWithheld });
    return isWithheld ? undefined : (await ref.read())?.splat;
  }

  async markChanged(isChanged: (gamePath: string) => boolean): Promise<void> {
    for (const [path, read] of this.#readsByPath) {
      const isWithheld = await this.#isWithheld(path);
      if (isWithheld !== read.isWithheld || (!isWithheld && isChanged(path)))
        this.generationsByCell.set(read.cellKey, (this.generationsByCell.get(read.cellKey) ?? 0) + 1);
      read.isWithheld = isWithheld;
    }
  }
}
