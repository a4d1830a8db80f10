import { getFarFieldVtex, type TerrainOverrides } from '../core/documents/terrain-document.ts';
import { formatSrgbHex } from '../core/image/srgb.ts';
import { ProblemLog } from '../core/io/errors.ts';
import type { XZ } from '../core/math/vectors.ts';
import { applyStoredFarField } from '../core/vtex/far-field.ts';
import { getWeightedLayers, type NearFieldProbe } from '../core/world/near-field-composer.ts';
import { formatProbeValue, type Probe, probeWorld } from '../core/world/probe.ts';
import { applyReplacements } from '../loaders/world/open-replacements.ts';
import { openWorld } from '../loaders/world/open-world.ts';
import { readWorldArgument } from './inputs.ts';
import { type OutputOptions, printProblem, printResult } from './terminal.ts';

interface ProbeCommandOptions extends TerrainOverrides, OutputOptions {
  readonly at: readonly XZ[];
  readonly ring?: number;
}

export async function runProbeCommand(path: string, options: ProbeCommandOptions): Promise<void> {
  const terrain = await readWorldArgument(path, options);
  const log = new ProblemLog(printProblem);
  const baseWorld = await applyReplacements(await openWorld(terrain.world, log, terrain), terrain, log);
  const store = getFarFieldVtex(terrain);
  using tiles = store
    ? await (await import('../loaders/vtex/far-field-tiles.ts')).openFarFieldTiles(store)
    : undefined;
  const world = tiles ? applyStoredFarField(baseWorld, tiles.store, tiles.readLayer, log) : baseWorld;
  const probes = await probeWorld(world, options.at, { ...terrain, ring: options.ring, log });
  printResult(options, probes, () => probes.flatMap(describeProbe));
}

function describeProbe({
  x,
  z,
  cell,
  height,
  waterHeight,
  albedo,
  roughness,
  normal,
  near,
}: Probe): string[] {
  return [
    `X ${x}, Z ${z} in cell ${cell}`,
    `  height     ${formatProbeValue(height, 2)}${waterHeight === null ? '' : ` (water at ${formatProbeValue(waterHeight, 2)})`}`,
    `  albedo     ${describeAlbedo(albedo)}`,
    `  roughness  ${formatProbeValue(roughness, 3)}`,
    `  normal     ${formatProbeValue(normal, 3)}`,
    ...(near === undefined ? [] : describeNearField(near)),
  ];
}

function describeAlbedo(albedo: Probe['albedo']): string {
  return `${formatProbeValue(albedo, 4)}${albedo ? ` linear, ${formatSrgbHex(albedo)} in sRGB` : ''}`;
}

function describeNearField(near: NearFieldProbe | null): string[] {
  if (!near) return ['  near field none: this cell has no readable splat file'];
  return [
    `  ring ${near.ring}     ${describeAlbedo(near.albedo)}`,
    ...getWeightedLayers(near).map(({ name, weight }) => `    ${formatProbeValue(weight, 3)}  ${name}`),
  ];
}
