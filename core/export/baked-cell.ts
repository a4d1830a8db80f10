/** A cell as ordinary meshes and PNGs, which any renderer can draw without our shader. */
import { encodePng } from '../codecs/png.ts';
import type { Raster } from '../codecs/raster.ts';
import type { Swatch } from '../image/swatch.ts';
import { InputError, type ProblemLog } from '../io/errors.ts';
import { createVertexAttribute, type Geometry } from '../math/geometry.ts';
import { type PointGrid, rasteriseGeometry } from '../math/rasterise.ts';
import type { Vec3 } from '../math/vectors.ts';
import { bakeAlbedo, bakeNormal, bakeRoughness } from '../shading/baked-maps.ts';
import { getFallbackDepth, getWaterColour, INLAND_WATER } from '../shading/water.ts';
import { type CellId, formatCellKey, getCellCorner } from '../world/cells.ts';
import { createFallbackTier, readFinestTiers } from '../world/mip-chain.ts';
import { type UvTransform, worldToUv } from '../world/uv-transform.ts';
import { type Cell, MAP_KINDS, mergeCellSurfaces } from '../world/world.ts';
import { type OpenWater, splitWater } from './open-water.ts';

/** In game axes, from the cell's corner. V runs down the images. */
export interface BakedMesh<ImageName extends string> {
  readonly geometry: Geometry & { readonly uvs: Float32Array };
  readonly images: Readonly<Record<ImageName, Uint8Array>>;
}

export interface BakedCell {
  readonly id: CellId;
  /** The normal map is in tangent space: red along `tangents`, which run east, and green to the north. */
  readonly ground:
    | (BakedMesh<'albedo' | 'normal' | 'roughness'> & { readonly tangents: Float32Array })
    | undefined;
  /** The water's colour is baked for a view from straight above. */
  readonly water: BakedMesh<'water'> | undefined;
  /** The water beyond the cell's maps. */
  readonly openWater: OpenWater | undefined;
}

/** Our choice: the submap's finest size is enough for the ground under water. */
const MAX_WATER_TEXELS = 1024;

export async function bakeCell(cell: Cell, tier: number, log: ProblemLog): Promise<BakedCell> {
  const tiers = await readFinestTiers(cell.maps, tier, log);
  const [mainmap, submap, gloss] = MAP_KINDS.map((kind) => {
    if (cell.maps[kind].length === 0) return createFallbackTier(kind).swatch;
    if (!tiers[kind])
      throw new InputError(
        `cannot bake: no tier of the ${kind} is readable`,
        `cell ${formatCellKey(cell.id)}`,
      );
    return tiers[kind].swatch;
  });
  const uv: UvTransform = { scale: cell.uv.scale, offset: worldToUv(cell.uv, getCellCorner(cell.id)) };
  const addUvs = (geometry: Geometry): BakedMesh<never>['geometry'] => ({
    ...geometry,
    uvs: createVertexAttribute([{ geometry }], 2, (_, vertex) =>
      worldToUv(uv, [geometry.positions[3 * vertex], geometry.positions[3 * vertex + 2]]),
    ),
  });
  const groundMesh = mergeCellSurfaces(cell, 'ground');
  const { mappedWater, openWater } = splitWater(
    cell.surfaces.filter(({ role }) => role === 'water'),
    uv,
  );
  return {
    id: cell.id,
    ground:
      groundMesh.indices.length === 0
        ? undefined
        : {
            geometry: addUvs(groundMesh),
            tangents: createVertexAttribute([{ geometry: groundMesh }], 3, (_, vertex) =>
              getEastTangent(groundMesh.normals[3 * vertex], groundMesh.normals[3 * vertex + 1]),
            ),
            images: {
              albedo: encodePng(bakeAlbedo(mainmap, submap)),
              normal: encodePng(
                bakeTangentSpaceNormals(groundMesh, mainmap, getTexelCentres(uv, mainmap.width)),
              ),
              roughness: encodePng(bakeRoughness(gloss)),
            },
          },
    openWater,
    water: mappedWater && {
      geometry: addUvs(mappedWater),
      images: { water: encodePng(bakeWaterImage(cell, groundMesh, mainmap, submap, uv)) },
    },
  };
}

/** Expands XYZ tangents to XYZW. The `sign` that makes green north is 1 in glTF's axes, and -1 in the game's. */
export function addTangentHandedness(tangents: Float32Array, sign: 1 | -1): Float32Array {
  return new Float32Array((tangents.length / 3) * 4).map((_, index) =>
    index % 4 === 3 ? sign : tangents[index - (index >> 2)],
  );
}

/** Returns the positions of a map's texel centres. */
function getTexelCentres({ scale, offset }: UvTransform, size: number): PointGrid {
  const getFirstCentre = (axis: number): number => (0.5 / size - offset[axis]) / scale[axis];
  return {
    first: [getFirstCentre(0), getFirstCentre(1)],
    step: [1 / (size * scale[0]), 1 / (size * scale[1])],
    columns: size,
    rows: size,
  };
}

/** Returns the unit tangent that points east, with no Z component, on a surface with this normal. */
function getEastTangent(normalX: number, normalY: number): Vec3 {
  const length = Math.sqrt(normalX * normalX + normalY * normalY);
  return length > 1e-6 ? [normalY / length, -normalX / length, 0] : [1, 0, 0];
}

/**
 * The mainmap's normals are in world space and include the slope, so they are transformed into the mesh's tangent
 * frame.
 */
function bakeTangentSpaceNormals(groundMesh: Geometry, mainmap: Swatch, grid: PointGrid): Raster {
  const { heights, triangles, weights } = rasteriseGeometry(groundMesh, grid, 'top');
  const { indices, normals } = groundMesh;
  let [x, y, z] = [0, 1, 0];
  return bakeNormal(mainmap, (normal, texel) => {
    // Texels outside the mesh, as in the overhang, reuse the previous tangent frame.
    if (!Number.isNaN(heights[texel])) {
      const firstIndex = triangles[texel];
      const [u, v] = [weights[2 * texel], weights[2 * texel + 1]];
      const [a, b, c] = [3 * indices[firstIndex], 3 * indices[firstIndex + 1], 3 * indices[firstIndex + 2]];
      x = normals[a] * (1 - u - v) + normals[b] * u + normals[c] * v;
      y = normals[a + 1] * (1 - u - v) + normals[b + 1] * u + normals[c + 1] * v;
      z = normals[a + 2] * (1 - u - v) + normals[b + 2] * u + normals[c + 2] * v;
      const length = Math.sqrt(x * x + y * y + z * z) || 1;
      x /= length;
      y /= length;
      z /= length;
    }
    const east = getEastTangent(x, y);
    const north = east[1] * z * normal[0] - east[0] * z * normal[1] + (east[0] * y - east[1] * x) * normal[2];
    return [east[0] * normal[0] + east[1] * normal[1], north, x * normal[0] + y * normal[1] + z * normal[2]];
  });
}

function bakeWaterImage(
  cell: Cell,
  groundMesh: Geometry,
  mainmap: Swatch,
  submap: Swatch,
  uv: UvTransform,
): Raster {
  const size = Math.min(mainmap.width, MAX_WATER_TEXELS);
  const grid = getTexelCentres(uv, size);
  const waterMesh = mergeCellSurfaces(cell, 'water');
  const surfaces = cell.surfaces.filter(({ role }) => role === 'water');
  const surfaceAndDepth = createVertexAttribute(surfaces, 2, (surface, vertex) => [
    surfaces.indexOf(surface),
    getFallbackDepth(surface.geometry, vertex),
  ]);
  const [water, bed] = [
    rasteriseGeometry(waterMesh, grid, 'top'),
    rasteriseGeometry(groundMesh, grid, 'bottom'),
  ];
  return bakeAlbedo(mainmap, submap, { width: size, height: size }, (bedAlbedo, texel) => {
    // Texels outside the water mesh use its first vertex, so that filtering blends in no dry ground at the edges.
    const vertex = waterMesh.indices[water.triangles[texel]];
    const level = Number.isNaN(water.heights[texel])
      ? waterMesh.positions[3 * vertex + 1]
      : water.heights[texel];
    const depth = Number.isNaN(bed.heights[texel])
      ? surfaceAndDepth[2 * vertex + 1]
      : level - bed.heights[texel];
    return getWaterColour(surfaces[surfaceAndDepth[2 * vertex]].optics ?? INLAND_WATER, bedAlbedo, depth);
  });
}
