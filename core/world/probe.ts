import { getTexel } from '../codecs/raster.ts';
import { sampleSwatch } from '../image/filtering.ts';
import type { ProblemLog } from '../io/errors.ts';
import type { Vec3, XZ } from '../math/vectors.ts';
import { getLinearAlbedo, getRoughness, getWorldNormal } from '../shading/far-field.ts';
import { formatCellKey, getCellAt, getCellCorner } from './cells.ts';
import { buildHeightIndex, sampleHeightIndex } from './height-index.ts';
import { readFinestTiers, type Tier } from './mip-chain.ts';
import { NearFieldComposer, type NearFieldProbe } from './near-field-composer.ts';
import { worldToUv } from './uv-transform.ts';
import {
  type Cell,
  createMapKindRecord,
  type MapKind,
  mergeCellSurfaces,
  type Season,
  type World,
} from './world.ts';

/** The far field at a point. A value is `null` where the mesh or the map that it needs is missing. */
export interface Probe {
  readonly x: number;
  readonly z: number;
  readonly cell: readonly [i: number, j: number];
  /** The ground, under any water. */
  readonly height: number | null;
  readonly waterHeight: number | null;
  /** Linear. */
  readonly albedo: Vec3 | null;
  readonly roughness: number | null;
  readonly normal: Vec3 | null;
  readonly texels: Readonly<Record<MapKind, ProbedTexel | null>>;
  /** Set if a `ring` was requested. `null` where the game's files give no near field. */
  readonly near?: NearFieldProbe | null;
}

/** The texel that a point lies in. The values above are filtered from it and its neighbours. */
export interface ProbedTexel {
  readonly path: string;
  readonly tier: number;
  readonly column: number;
  readonly row: number;
  /** As stored: red, green, blue and alpha, 0 to 255. */
  readonly channels: readonly number[];
}

export interface ProbeOptions {
  readonly season: Season;
  /** Each map uses its finest tier at or below this. */
  readonly tier: number;
  /** Also evaluates the game's near field, as this ring shows it. */
  readonly ring?: number | undefined;
  readonly log: ProblemLog;
}

const NEAR_FIELD_CACHE_BYTES = 64e6;

/** Evaluates the far field at points, in their order. Each cell is read once, and one at a time. */
export async function probeWorld(
  world: World,
  points: readonly XZ[],
  options: ProbeOptions,
): Promise<Probe[]> {
  const { ring, season } = options;
  const reader = ring === undefined ? undefined : world.getNearField();
  const composer = reader && new NearFieldComposer(reader, season, NEAR_FIELD_CACHE_BYTES);
  const probes: Probe[] = [];
  for (const indices of Map.groupBy(points.keys(), (index) =>
    formatCellKey(getCellAt(points[index])),
  ).values()) {
    const probePoint = await createCellProbe(
      await world.readCell(getCellAt(points[indices[0]]), season),
      options,
    );
    for (const index of indices) {
      const far = probePoint(points[index]);
      probes[index] =
        ring === undefined
          ? far
          : { ...far, near: (await composer?.probePoint(points[index], ring)) ?? null };
    }
  }
  return probes;
}

async function createCellProbe(cell: Cell, { tier, log }: ProbeOptions): Promise<(point: XZ) => Probe> {
  const finestTiers = await readFinestTiers(cell.maps, tier, log);
  const ground = buildHeightIndex(mergeCellSurfaces(cell, 'ground'));
  const water = buildHeightIndex(mergeCellSurfaces(cell, 'water'));
  const [cornerX, cornerZ] = getCellCorner(cell.id);
  return ([x, z]) => {
    const uv = worldToUv(cell.uv, [x, z]);
    const { mainmap, submap, gloss } = createMapKindRecord(
      (kind) => finestTiers[kind] && sampleSwatch(finestTiers[kind].swatch, uv),
    );
    const height = sampleHeightIndex(ground, x - cornerX, z - cornerZ) ?? null;
    const waterLevel = sampleHeightIndex(water, x - cornerX, z - cornerZ) ?? null;
    return {
      x,
      z,
      cell: [cell.id.i, cell.id.j],
      height,
      // A water mesh extends under its banks.
      waterHeight:
        waterLevel !== null && waterLevel > (height ?? Number.NEGATIVE_INFINITY) ? waterLevel : null,
      albedo: mainmap && submap ? getLinearAlbedo(mainmap, submap) : null,
      roughness: gloss ? getRoughness(gloss) : null,
      normal: mainmap ? getWorldNormal(mainmap) : null,
      texels: createMapKindRecord((kind) =>
        finestTiers[kind] ? getProbedTexel(finestTiers[kind], uv) : null,
      ),
    };
  };
}

function getProbedTexel({ path, tier, swatch }: Tier, uv: readonly number[]): ProbedTexel {
  const [column, row] = [swatch.width, swatch.height].map((size, axis) =>
    Math.min(Math.max(Math.floor(uv[axis] * size), 0), size - 1),
  );
  return { path, tier, column, row, channels: getTexel(swatch, column, row) };
}

/** Formats one of a probe's values. */
export function formatProbeValue(value: number | readonly number[] | null, decimalPlaces: number): string {
  return value === null
    ? 'unknown'
    : [value]
        .flat()
        .map((component) => component.toFixed(decimalPlaces))
        .join(', ');
}
