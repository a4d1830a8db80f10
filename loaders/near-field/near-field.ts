import type { Scene } from '@babylonjs/core/scene.js';
import type { Placement } from '../../core/documents/store-file.ts';
import type { ProblemLog } from '../../core/io/errors.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { getLayerLegend } from '../../core/shading/layer-view.ts';
import { DEFAULT_RINGS, type RingSettings, type RingTile } from '../../core/shading/rings.ts';
import type { LegendEntry, View } from '../../core/shading/views.ts';
import {
  getFinestRequiredLevel,
  type HeightRangeQuery,
  planClipmap,
  type Viewpoint,
} from '../../core/streaming/clipmap/clipmap.ts';
import { type RingSink, RingStreamer } from '../../core/streaming/clipmap/ring-streamer.ts';
import type { TileAddress } from '../../core/streaming/clipmap/tiles.ts';
import type { CellId } from '../../core/world/cells.ts';
import { getRingTextureBytes, RingTextures } from '../../materials/ring-textures.ts';
import { GameRingSource } from './game-source.ts';
import type { RingSource } from './ring-source.ts';
import { VtexRingSource } from './vtex-source.ts';

/** Our choices, for the game's near field. */
const MAX_BUDGET_FRACTION = 2 / 3;
const MIN_RING_TEXELS = 64;

/**
 * The game's near field is on by default, so its rings are halved until they fit a small budget, where a vtex's are refused.
 *
 * @param onNarrowed Called with a message if the result is narrower than `requested`.
 */
export function chooseRings(
  requested: RingSettings = DEFAULT_RINGS,
  source: RingSource | undefined,
  gpuBudgetBytes: number,
  onNarrowed: (reason: string) => void,
): RingSettings {
  if (!(source instanceof GameRingSource)) return requested;
  const getBytes = (texels: number): number =>
    getRingTextureBytes(planClipmap(source.placement, { ...requested, texels }), source.format);
  let { texels } = requested;
  while (texels / 2 >= MIN_RING_TEXELS && getBytes(texels) > MAX_BUDGET_FRACTION * gpuBudgetBytes)
    texels = Math.ceil(texels / 2);
  if (texels < requested.texels)
    onNarrowed(`rings of ${requested.texels} texels do not fit budget.gpuMegabytes, so they have ${texels}`);
  return { ...requested, texels };
}

const getSlotKey = ({ level, x, y }: TileAddress): string => `${level} ${x} ${y}`;

/** Joins a tile source to the ring textures. */
export class NearField implements Disposable {
  readonly textures: RingTextures;
  readonly streamer: RingStreamer<RingTile>;
  readonly #source: RingSource;
  readonly #layerNamesBySlot = new Map<string, readonly string[]>();

  #isDisposed = false;

  constructor(scene: Scene, source: RingSource, rings: RingSettings, log: ProblemLog) {
    const clipmap = planClipmap(source.placement, rings);
    const sink: RingSink<RingTile> = {
      write: (slot, { albedo, layerNames }) => {
        this.textures.write(slot, albedo);
        if (layerNames) this.#layerNamesBySlot.set(getSlotKey(slot), layerNames);
      },
      clear: (slot) => {
        this.textures.clear(slot);
        this.#layerNamesBySlot.delete(getSlotKey(slot));
      },
    };
    this.#source = source;
    this.textures = new RingTextures(scene, clipmap, source.format, () => this.streamer.restart());
    this.streamer = new RingStreamer(clipmap, source, sink, log);
  }

  get gpuBytes(): number {
    return this.textures.levels.bytes + this.textures.mips.bytes;
  }

  get cpuBytes(): number {
    return this.#source.cachedBytes;
  }

  /** `undefined` unless the source is a vtex. */
  get vtexPlacement(): Placement | undefined {
    return this.#source instanceof VtexRingSource ? this.#source.settings : undefined;
  }

  get vtexBounds(): RingSource['placement']['bounds'] {
    return this.vtexPlacement && this.#source.placement.bounds;
  }

  /** `undefined` unless the source is the game's own files. */
  get composedCells(): CellId[] | undefined {
    return this.#source instanceof GameRingSource ? this.#source.composedCells : undefined;
  }

  /** In the `layer` view, the layers that the rings hold now. */
  get layerLegend(): LegendEntry[] {
    const source = this.#source;
    return source instanceof GameRingSource
      ? getLayerLegend([...this.#layerNamesBySlot.values()].flat(), source.layerNames)
      : [];
  }

  /** Refills the rings if the view needs other tiles. Returns `false` if the source has nothing to show in it. */
  setView(view: View): boolean {
    const source = this.#source;
    const content = view === 'layer' ? 'layer' : 'albedo';
    if (!(source instanceof GameRingSource)) return content === 'albedo';
    if (source.content !== content) this.streamer.restart();
    source.content = content;
    return true;
  }

  /** Refills the tiles that the world's replacements have changed, and resolves when they are in the textures. */
  async reloadChangedTiles(): Promise<void> {
    if (!(this.#source instanceof GameRingSource)) return;
    const isChanged = await this.#source.findChangedTiles(() => this.streamer.addresses);
    if (!this.#isDisposed) await this.streamer.reload(isChanged);
  }

  /** Requests the tiles that this viewpoint needs, and returns the finest level in use. */
  update(centre: XZ, viewpoint: Viewpoint, getHeightRange: HeightRangeQuery): number {
    const finestLevel = getFinestRequiredLevel(this.textures.clipmap, centre, viewpoint, getHeightRange);
    this.streamer.update(centre, finestLevel);
    this.textures.flush();
    return finestLevel;
  }

  [Symbol.dispose](): void {
    this.#isDisposed = true;
    this.streamer[Symbol.dispose]();
    this.textures[Symbol.dispose]();
  }
}
