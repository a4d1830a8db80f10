/** Layers reduced to what determines their paint, and cut down to the tiles that reach an area. */
import type { ImageEntry, TileEntry } from '../documents/mod-file.ts';
import type { Area } from '../rules/cell-planes.ts';
import type { RuleInputs } from '../rules/rule-inputs.ts';
import { type BoundsXZ, getGridBounds, hasOverlap } from './edit.ts';
import { getTileGrid, type Layer } from './layer.ts';

export interface PaintTile extends TileEntry {
  readonly bounds: BoundsXZ;
}

export interface PaintImage extends Omit<ImageEntry, 'tiles'> {
  readonly tiles: readonly PaintTile[];
}

/** What a rule or a flattening layer reads in one cell or region. */
export interface LayerBinding {
  readonly area: Area;
  readonly inputs: RuleInputs;
  /** Changes whenever those inputs do. */
  readonly key: string;
}

export interface PaintLayer
  extends Pick<
    Layer,
    'kind' | 'map' | 'season' | 'opacity' | 'rule' | 'isFarOnly' | 'readTile' | 'readFile'
  > {
  /** How far the relief is flattened. Set for albedo only. */
  readonly flatten: number | undefined;
  /** Set by `bindRules`. */
  readonly binding?: LayerBinding | undefined;
  /** The composite that a rule's colour condition tests. Default: the one that the rule is blended into. */
  readonly selectionColours?: Float32Array | undefined;
  /** Multiplies each texel's alpha before filtering. `opacity` applies afterwards, to the whole layer. */
  readonly alphaScale: number;
  readonly images: readonly PaintImage[];
}

/** Bottom first. */
export type PaintStack = readonly PaintLayer[];

/** The bands are in the shipped ground, so debanding moves below every other layer. */
export function createPaintStack(layers: readonly Layer[]): PaintStack {
  const getRank = ({ rule }: Layer): number => (rule?.apply.deband ? 0 : 1);
  const ordered = layers.toSorted((a, b) => getRank(a) - getRank(b));
  return ordered.map(
    ({ kind, map, season, opacity, flatten = 0, rule, isFarOnly, images, readTile, readFile }) => {
      // Blending in sRGB does not commute with filtering, and an image editor blends first.
      const isSingleImage = kind === 'image' && images.length === 1;
      return {
        kind,
        map,
        season,
        rule,
        isFarOnly,
        readTile,
        readFile,
        flatten: map === 'albedo' ? flatten : undefined,
        opacity: isSingleImage ? 1 : opacity,
        alphaScale: isSingleImage ? opacity : 1,
        images: images.map((image) => ({
          ...image,
          tiles: image.tiles.map((tile) => ({ ...tile, bounds: getGridBounds(getTileGrid(image, tile)) })),
        })),
      };
    },
  );
}

/** Returns the part of `stack` that overlaps `bounds`, with every rule. It is empty if that part only restores. */
export function cropPaintStack(stack: PaintStack, bounds: BoundsXZ): PaintStack {
  const isInBounds = (tile: PaintTile): boolean => hasOverlap(tile.bounds, bounds);
  const cropped: PaintLayer[] = [];
  for (const layer of stack) {
    const images = layer.images
      .filter(({ tiles }) => tiles.some(isInBounds))
      .map((image) => ({ ...image, tiles: image.tiles.filter(isInBounds) }));
    if (images.length > 0 || layer.rule) cropped.push({ ...layer, images });
  }
  return cropped.some(({ rule, images }) => rule || images.some(({ restores }) => !restores)) ? cropped : [];
}

/** Returns a string that is equal for two stacks only if they paint the same. */
export function serialisePaintStack(stack: PaintStack): string {
  return JSON.stringify(
    stack.map(({ kind, map, season, opacity, alphaScale, flatten, rule, isFarOnly, binding, images }) => [
      [kind, map, season, opacity, alphaScale, flatten, rule, isFarOnly, binding?.key],
      images.map(({ origin, texelMetres, restores = false, exportBounds, tiles }) => [
        [origin, texelMetres, restores, exportBounds],
        tiles.map(({ x, y, width, height, hash, maskHash }) => [x, y, width, height, hash, maskHash]),
      ]),
    ]),
  );
}
