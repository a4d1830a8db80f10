/** The worker's side of the viewport's preview of rules and drafts. */
import type { EditEntry } from '../../core/documents/mod-file.ts';
import type { ProblemLog } from '../../core/io/errors.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { type Draft, getDraftLayers, getLayersBelow } from '../../core/mod/draft.ts';
import { createLayer, type Mod } from '../../core/mod/mod.ts';
import { ModPreview } from '../../core/mod/mod-preview.ts';
import type { ModdedWorld } from '../../core/mod/replacements.ts';
import { hasSelection } from '../../core/repaint/rule-selection.ts';
import type { MapUser } from '../../core/repaint/texture-set.ts';
import { formatCellKey } from '../../core/world/cells.ts';
import { type Probe, probeWorld } from '../../core/world/probe.ts';
import { decorateMaps, decorateWorld, REGION_LOD, type Season, type World } from '../../core/world/world.ts';

export interface SelectionQuery extends Pick<EditEntry, 'rule'> {
  readonly editId: string;
  readonly season: Season;
  readonly patches: readonly MapUser[];
}

export interface ColourQuery {
  readonly point: XZ;
  readonly season: Season;
  /** Leaves out this edit of the top mod, and those above it. */
  readonly editId: string;
}

/** Our choice: 1 m texels. */
const PICK_TIER = 3;

export class PreviewService {
  /** The modded world with the preview. */
  readonly world: World;
  readonly #preview: ModPreview;
  readonly #modded: ModdedWorld;
  readonly #log: ProblemLog;
  #mods: readonly Mod[] = [];
  #draft: Draft | undefined;

  /** @param applyStore Lays any baked far field over a world. */
  constructor(modded: ModdedWorld, applyStore: (world: World) => World, log: ProblemLog) {
    this.#modded = modded;
    this.#log = log;
    this.#preview = new ModPreview(modded.shippedWorld, log);
    this.world = applyStore(decorateMaps(modded.world, (...map) => this.#preview.decorateRef(...map)));
  }

  /** Follows the modded world's current mods. Returns a predicate for the swatch paths whose preview has changed. */
  update(): Promise<(path: string) => boolean> {
    return this.#preview.setStack(
      this.#modded.readSwatches().then((swatches) => {
        this.#mods = swatches?.mods ?? [];
        return { layers: getDraftLayers(this.#mods, this.#draft), swatches };
      }),
    );
  }

  /** As `update`. */
  setDraft(draft: Draft | undefined): Promise<(path: string) => boolean> {
    this.#draft = draft;
    return this.update();
  }

  isPreviewed(path: string): boolean {
    return this.#preview.isPreviewed(path);
  }

  isUnbuilt(path: string): Promise<boolean> {
    return this.#preview.isUnbuilt(path);
  }

  /** Returns whether a rule selects any ground in `patches`. */
  async hasSelection(
    { editId, rule, season, patches }: SelectionQuery,
    signal: AbortSignal,
  ): Promise<boolean> {
    const topMod = this.#mods.at(-1);
    const edit = topMod?.edits.find(({ id }) => id === editId);
    if (!topMod || !edit) return true;
    const { shippedWorld } = this.#modded;
    const cellKeys = new Set(
      patches.filter(({ lod }) => lod !== REGION_LOD).map(({ id }) => formatCellKey(id)),
    );
    const world = decorateWorld(shippedWorld, {
      cells: shippedWorld.cells.filter((cell) => cellKeys.has(formatCellKey(cell))),
      regions: patches.filter(({ lod }) => lod === REGION_LOD).map(({ id }) => id),
    });
    const layer = createLayer(topMod, { ...edit, rule, season });
    return hasSelection(world, getLayersBelow(this.#mods, editId), layer, signal);
  }

  /** Returns the linear albedo that a rule's colour condition sees at a point. */
  async pickColourBelow({ point, season, editId }: ColourQuery): Promise<Probe['albedo']> {
    const { shippedWorld } = this.#modded;
    const preview = new ModPreview(shippedWorld, this.#log);
    await preview.setStack({ layers: getLayersBelow(this.#mods, editId), swatches: undefined });
    const world = decorateMaps(shippedWorld, (...map) => preview.decorateRef(...map));
    const [{ albedo }] = await probeWorld(world, [point], { season, tier: PICK_TIER, log: this.#log });
    return albedo;
  }
}
