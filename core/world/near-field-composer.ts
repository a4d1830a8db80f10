import { createBlankRaster, pasteRaster, type Raster } from '../codecs/raster.ts';
import { decodeWeightTile, type WeightTile } from '../codecs/splat-weights.ts';
import { LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import { AsyncCache } from '../io/async-cache.ts';
import type { Vec3, XZ } from '../math/vectors.ts';
import { drawHeaviestLayers } from '../shading/layer-view.ts';
import { composeRegion } from '../shading/near-field.ts';
import { getRingTexelMetres, type RingTile } from '../shading/rings.ts';
import { type GroundLayer, type LayerRecord, SPLAT_TILE_METRES } from '../shading/splat.ts';
import { getSplatTileIndex, type TexelRegion, WeightSpans } from '../shading/weight-spans.ts';
import { formatCellKey, getCellAt } from './cells.ts';
import type { NearFieldSource } from './near-field-reader.ts';
import type { Season } from './world.ts';

/** Our choice, equal to a vtex's. A tile then lies within one splat tile, or in ring 6 covers four. */
export const COMPOSED_TILE_TEXELS = 128;

/** The ground's colour, or the legend colour of its heaviest layer. */
export type TileContent = 'albedo' | 'layer';

/** The game's near field at a point. */
export interface NearFieldProbe {
  readonly ring: number;
  /** Linear. `null` if a layer that has weight here cannot be read. */
  readonly albedo: Vec3 | null;
  /** All the layers of the point's splat tile, with their weights before the height blend. */
  readonly layers: readonly { readonly name: string; readonly weight: number }[];
}

/** The layers that have any weight at a probed point, heaviest first. */
export function getWeightedLayers({ layers }: NearFieldProbe): NearFieldProbe['layers'] {
  return layers.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);
}

interface RegionInputs {
  readonly region: TexelRegion;
  readonly spans: WeightSpans;
  /** By slot. */
  readonly layers: readonly GroundLayer[];
  readonly modulateMap: Raster;
}

/**
 * Composes the game's near field from splats and ground layers, which it reads on demand and caches.
 *
 * @example
 * const composer = new NearFieldComposer(world.getNearField(), 'summer', 32e6);
 * const { albedo } = await composer.composeTile(6, 0, 0);
 */
export class NearFieldComposer {
  readonly #reader: NearFieldSource<Season>;
  readonly #season: Season;
  readonly #cache: AsyncCache;

  constructor(reader: NearFieldSource<Season>, season: Season, cacheBytes: number) {
    this.#reader = reader;
    this.#season = season;
    this.#cache = new AsyncCache(cacheBytes);
  }

  get cachedBytes(): number {
    return this.#cache.byteCount;
  }

  /**
   * Returns `undefined` where the far field is to show. Part of a ring 6 tile may be transparent for the same reason.
   *
   * @param column Counts east from the world's origin, in tiles of this ring, as `row` counts north.
   * @param generation A splat that was cached for another generation is read again.
   */
  async composeTile(
    ring: number,
    column: number,
    row: number,
    content: TileContent = 'albedo',
    generation = 0,
  ): Promise<RingTile | undefined> {
    const size = Math.min(COMPOSED_TILE_TEXELS, SPLAT_TILE_METRES / getRingTexelMetres(ring));
    const composePart = async (dx: number, dz: number): Promise<RingTile | undefined> => {
      const [x, z] = [column * COMPOSED_TILE_TEXELS + dx, row * COMPOSED_TILE_TEXELS + dz];
      const inputs = await this.#readInputs({ ring, x, z, size }, generation);
      return inputs && (content === 'layer' ? this.#drawLayers(inputs) : this.#composeAlbedo(inputs));
    };
    if (size === COMPOSED_TILE_TEXELS) return composePart(0, 0);

    const offsets = [0, size].flatMap((dz) => [0, size].map((dx) => [dx, dz] as const));
    const parts = await Promise.all(offsets.map(([dx, dz]) => composePart(dx, dz)));
    if (!parts.some(Boolean)) return undefined;
    const albedo = createBlankRaster('rgba8', COMPOSED_TILE_TEXELS, COMPOSED_TILE_TEXELS);
    for (const [index, [dx, dz]] of offsets.entries())
      if (parts[index]) pasteRaster(parts[index].albedo, albedo, dx, size - dz);
    return { albedo, layerNames: parts.flatMap((part) => part?.layerNames ?? []) };
  }

  /** Evaluates the texel of `ring` that holds the point. Returns `undefined` if its cell has no splat. */
  async probePoint(point: XZ, ring: number): Promise<NearFieldProbe | undefined> {
    const [x, z] = point.map((metres) => Math.floor(metres / getRingTexelMetres(ring)));
    const inputs = await this.#readInputs({ ring, x, z, size: 1 });
    if (!inputs) return undefined;
    const texel = (await this.#composeAlbedo(inputs))?.albedo.data;
    const { spans } = inputs;
    spans.seek(0, 0);
    const layers = inputs.layers.map(({ name }) => ({ name, weight: 0 }));
    for (let entry = 0; entry < spans.count; entry++)
      layers[spans.slots[entry]].weight = spans.weights[entry];
    const [red, green, blue] = Array.from(texel ?? [], (byte) => LINEAR_BY_SRGB_BYTE[byte]);
    return { ring, albedo: texel ? [red, green, blue] : null, layers };
  }

  async #readInputs(region: TexelRegion, generation = 0): Promise<RegionInputs | undefined> {
    const texelMetres = getRingTexelMetres(region.ring);
    const corner: XZ = [region.x * texelMetres, region.z * texelMetres];
    const cell = getCellAt(corner);
    const splatKey = `${formatCellKey(cell)} ${generation}`;
    const splat = await this.#cache.get(
      `splat ${splatKey}`,
      () => this.#reader.readSplat(cell, this.#season),
      ({ tileData, modulateMap }) => tileData.length + modulateMap.data.length,
    );
    if (!splat) return undefined;
    const tileIndex = getSplatTileIndex(corner);
    const tile = (await this.#cache.get(
      `weights ${splatKey} ${tileIndex}`,
      async () => decodeWeightTile(splat.tileData, splat.tileOffsets[tileIndex]),
      ({ weights }) => weights.byteLength,
    )) as WeightTile;
    return {
      region,
      spans: new WeightSpans(tile, region),
      layers: Array.from(tile.layerIndices, (layerIndex) => splat.layers[layerIndex]),
      modulateMap: splat.modulateMap,
    };
  }

  async #composeAlbedo({ region, spans, layers, modulateMap }: RegionInputs): Promise<RingTile | undefined> {
    const records: LayerRecord[] = [];
    const loads = spans.activeSlots.map(async (slot) => {
      const layer = layers[slot];
      const record = await this.#cache.get(
        `record ${region.ring} ${layer.name} ${layer.heightName}`,
        () => this.#reader.readLayerRecord(layer, region.ring),
        ({ endpoints, selectors, heights }) => endpoints.length + selectors.length + heights.length,
      );
      if (record) records[slot] = record;
      return record;
    });
    if ((await Promise.all(loads)).includes(undefined)) return undefined;
    return { albedo: composeRegion(region, spans, records, modulateMap) };
  }

  #drawLayers({ region, spans, layers }: RegionInputs): RingTile {
    const worldLayerIndices = layers.map(({ name }) => this.#reader.layerNames.indexOf(name));
    const { image, visibleSlots } = drawHeaviestLayers(region.size, spans, worldLayerIndices);
    return { albedo: image, layerNames: visibleSlots.map((slot) => layers[slot].name) };
  }
}
