/** The colour difference across the edge between two repainted cells or regions. */
import { sampleSwatch } from '../image/filtering.ts';
import { linearToSrgb } from '../image/srgb.ts';
import { getLinearAlbedo } from '../shading/far-field.ts';
import { getCellCorner, REGION_CELLS } from '../world/cells.ts';
import type { Tier } from '../world/mip-chain.ts';
import { type UvTransform, worldToUv } from '../world/uv-transform.ts';
import { getLodWidthMetres, REGION_LOD } from '../world/world.ts';
import type { BuildTarget } from './build-target.ts';
import { findPairedSubmap } from './repaint-albedo.ts';
import type { MapTiers } from './repaint-maps.ts';
import { getUserName } from './shared-maps.ts';
import { hashBlocks } from './texel-rect.ts';

export interface Seam {
  /** The western or southern target, then the other. */
  readonly targets: readonly [BuildTarget, BuildTarget];
  /** The index in each target's `edgeHashes`. */
  readonly edgeIndices: readonly [number, number];
}

/** One season's maps on one side of a seam. */
export interface SeamSide {
  readonly uv: UvTransform;
  readonly before: MapTiers;
  readonly after: MapTiers;
}

const [WEST, SOUTH, EAST, NORTH] = [0, 1, 2, 3];
const SEAM_SAMPLES = 512;

/** Returns the edges with a target on both sides. Paint on an edge always reaches both. */
export function listSeams(targets: readonly BuildTarget[]): Seam[] {
  return targets.flatMap((target) => {
    const { id, lod, targetsByName } = target;
    const step = lod === REGION_LOD ? REGION_CELLS : 1;
    return [
      { id: { i: id.i + step, j: id.j }, edgeIndices: [EAST, WEST] as const },
      { id: { i: id.i, j: id.j + step }, edgeIndices: [NORTH, SOUTH] as const },
    ].flatMap(({ id: neighbourId, edgeIndices }) => {
      const neighbour = targetsByName.get(getUserName({ id: neighbourId, lod }));
      return neighbour ? [{ targets: [target, neighbour] as const, edgeIndices }] : [];
    });
  });
}

/** Returns a hash of the changed blocks along the west, south, east and north edge, or `null` if there is none. */
export function hashEdges(changes: readonly { original: Tier; tier: Tier }[]): (string | null)[] {
  return [WEST, SOUTH, EAST, NORTH].map((edge) => {
    const hashes = changes.flatMap(({ original, tier: { swatch } }) => {
      const size = swatch.width;
      const strip =
        edge === WEST || edge === EAST
          ? { x: edge === WEST ? 0 : size - 4, y: 0, width: 4, height: size }
          : { x: 0, y: edge === NORTH ? 0 : size - 4, width: size, height: 4 };
      const hash = hashBlocks(swatch, strip);
      return hash === hashBlocks(original.swatch, strip) ? [] : [hash];
    });
    return hashes.length > 0 ? hashes.join() : null;
  });
}

/** Returns the largest increase in the mean sRGB difference across `seam` in any tier, in 255ths. */
export function measureSeamError(seam: Seam, sides: readonly SeamSide[]): number {
  const measureDifference = (state: 'before' | 'after', tier: number): number => {
    const [first, second] = sides.map((side) => sampleEdge(seam, side.uv, side[state], tier));
    if (!first || !second) return 0;
    return (
      (255 * first.reduce((sum, value, index) => sum + Math.abs(value - second[index]), 0)) / first.length
    );
  };
  return Math.max(
    0,
    ...sides[0].after.mainmap.map(
      ({ tier }) => measureDifference('after', tier) - measureDifference('before', tier),
    ),
  );
}

/** Returns sRGB samples along `seam`, or `undefined` if `maps` lack the tier. */
function sampleEdge(
  { targets: [, { id, lod }], edgeIndices }: Seam,
  uv: UvTransform,
  maps: MapTiers,
  tier: number,
): Float32Array | undefined {
  const mainmap = maps.mainmap.find((candidate) => candidate.tier === tier);
  if (!mainmap || maps.submap.length === 0) return undefined;
  const submap = findPairedSubmap(mainmap, maps.submap);
  const [x, z] = getCellCorner(id);
  const colours = new Float32Array(3 * SEAM_SAMPLES);
  for (let index = 0; index < SEAM_SAMPLES; index++) {
    const distance = ((index + 0.5) * getLodWidthMetres(lod)) / SEAM_SAMPLES;
    const sampleUv = worldToUv(uv, edgeIndices[0] === EAST ? [x, z + distance] : [x + distance, z]);
    const albedo = getLinearAlbedo(
      sampleSwatch(mainmap.swatch, sampleUv),
      sampleSwatch(submap.swatch, sampleUv),
    );
    colours.set(albedo.map(linearToSrgb), 3 * index);
  }
  return colours;
}
