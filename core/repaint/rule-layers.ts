/** Binds rules and relief to a cell or region, and blends a rule into a composite. */
import type { Rule } from '../documents/rule-file.ts';
import { saturate } from '../math/vectors.ts';
import type { Area, TexelBlock } from '../rules/cell-planes.ts';
import { computeRuleWeights, createColourOperation } from '../rules/evaluate-rule.ts';
import type { RuleInputs } from '../rules/rule-inputs.ts';
import { needsGroundFields } from '../rules/selection.ts';
import { getCellCorner } from '../world/cells.ts';
import { getLodWidthMetres, type Season } from '../world/world.ts';
import { COLOUR_STRIDE, COVERAGE, GRADED_COVERAGE, RELIEF } from './colour-layout.ts';
import type { Grid } from './edit.ts';
import type { LayerBinding, PaintLayer, PaintStack } from './paint-stack.ts';
import { createSharedPredicate, type Rect } from './texel-rect.ts';
import type { MapUser } from './texture-set.ts';

/** A rule that changes a linear channel by less than this leaves the texel unpainted, so that its block keeps its bytes. */
const MIN_CHANGE = 1e-5;

/** Returns the layers of `stack` that apply in `seasons`, with each rule and each flattening layer bound to `user`. */
export function bindRules(
  stack: PaintStack,
  { id, lod, seasons }: MapUser & { readonly seasons: readonly Season[] },
  inputs: RuleInputs,
): Promise<PaintStack> {
  const layers = stack.filter(({ season }) => season === 'all' || seasons.includes(season));
  return Array.fromAsync(layers, async (layer) => {
    const { rule, flatten } = layer;
    if (!rule && !flatten) return layer;
    // Seasons that share maps may differ in their water and splats.
    const season =
      layer.season === 'all' ? (seasons.find((name) => name === 'summer') ?? seasons[0]) : layer.season;
    const area = { id: { i: id.i, j: id.j }, lod, season };
    const sources = [
      (flatten || needsGroundFields(rule?.where ?? {})) && (await inputs.hashSources(area, 'meshes')),
      rule?.where?.layer && (await inputs.hashSources(area, 'splats')),
      rule?.apply.deband && (await inputs.readBands(area)),
    ];
    return { ...layer, binding: { area, inputs, key: JSON.stringify([area, sources]) } };
  });
}

export function requireBinding({ binding }: PaintLayer): LayerBinding {
  if (!binding)
    throw new Error('a rule or a flattening layer must go through bindRules before it is composited');
  return binding;
}

/** Returns the centres of the texels of `rect`. Those that two areas share are moved onto the edge. */
export function getTexelBlock({ id, lod }: Area, grid: Grid, rect: Rect): TexelBlock {
  const { origin, texelMetres, width } = grid;
  const isShared = createSharedPredicate(grid);
  const [west, south] = getCellCorner(id);
  const sizeMetres = getLodWidthMetres(lod);
  const getCentres = (
    start: number,
    count: number,
    first: number,
    step: number,
    edges: number[],
  ): Float64Array =>
    Float64Array.from({ length: count }, (_, offset) => {
      const index = start + offset;
      return isShared(index) ? edges[index < width / 2 ? 0 : 1] : first + (index + 0.5) * step;
    });
  return {
    xs: getCentres(rect.x, rect.width, origin[0], texelMetres[0], [west, west + sizeMetres]),
    zs: getCentres(rect.y, rect.height, origin[1], -texelMetres[1], [south + sizeMetres, south]),
    texelMetres: texelMetres[0],
  };
}

/** Blends a rule into `colours`, in linear light. Debanding starts from `base`, so that two such rules equal one. */
export async function blendRule(
  colours: Float32Array,
  base: Float32Array,
  layer: PaintLayer & { readonly rule: Rule },
  grid: Grid,
  rect: Rect,
): Promise<void> {
  const { rule, opacity, flatten = 0, readFile } = layer;
  const context = { ...requireBinding(layer), readFile };
  const block = getTexelBlock(context.area, grid, rect);
  const applyOperation = await createColourOperation(rule, context, block);
  if (!applyOperation) return;
  const weights = await computeRuleWeights(
    rule,
    context,
    block,
    layer.selectionColours ?? colours,
    COLOUR_STRIDE,
  );
  const source = rule.apply.deband ? base : colours;
  const coverageScale = rule.apply.adjust || rule.apply.lut ? GRADED_COVERAGE : 1;
  const colour = new Float64Array(4);
  for (let row = 0, texel = 0; row < rect.height; row++) {
    for (let column = 0; column < rect.width; column++, texel++) {
      if (weights[texel] === 0) continue;
      const offset = COLOUR_STRIDE * texel;
      for (let channel = 0; channel < 3; channel++) colour[channel] = source[offset + channel];
      colour[3] = 1;
      applyOperation(colour, column, row);
      const weight = opacity * weights[texel] * colour[3];
      let totalChange = 0;
      for (let channel = 0; channel < 3; channel++) {
        const change = weight * (saturate(colour[channel]) - colours[offset + channel]);
        colours[offset + channel] += change;
        totalChange += Math.abs(change);
      }
      colours[offset + RELIEF] += weight * flatten * (1 - colours[offset + RELIEF]);
      if (totalChange > MIN_CHANGE)
        colours[offset + COVERAGE] += coverageScale * weight * (1 - colours[offset + COVERAGE]);
    }
  }
}
