/** All of a cell's water as one mesh, with the bed heights from which its shader computes depth. */
import { createBlankRaster, type Raster } from '../../codecs/raster.ts';
import { createVertexAttribute, type Geometry, mergeGeometry, stripAttributes } from '../../math/geometry.ts';
import { rasteriseGeometry } from '../../math/rasterise.ts';
import { getFallbackDepth, INLAND_WATER } from '../../shading/water.ts';
import type { Surface } from '../../world/surface.ts';

export interface WaterData {
  readonly geometry: Geometry;
  /** Per vertex: K and sigma; S and P; and the depth to use where there is no bed. */
  readonly attributes: Readonly<Record<keyof typeof WATER_ATTRIBUTES, Float32Array>>;
  /** The ground's height on a grid from corner to corner, south row first. Alpha is 0 where there is none. */
  readonly bed: Raster;
}

/** Each attribute's float count. */
export const WATER_ATTRIBUTES = { waterExtinction: 4, waterScatter: 4, waterDepth: 1 } as const;

/** A height is 24 bits of red, green and blue, since not every GPU supports float textures. */
export const BED_MIN_HEIGHT_METRES = -1024;
export const BED_STEPS_PER_METRE = 2048;

export function createWaterData(
  surfaces: readonly Surface[],
  ground: Geometry,
  sizeMetres: number,
  gridIntervalCount: number,
): WaterData {
  return {
    geometry: mergeGeometry(surfaces.map(({ geometry }) => stripAttributes(geometry))),
    attributes: {
      waterExtinction: createVertexAttribute(surfaces, 4, ({ optics = INLAND_WATER }) => [
        ...optics.extinction,
        optics.scattering,
      ]),
      waterScatter: createVertexAttribute(surfaces, 4, ({ optics = INLAND_WATER }) => [
        ...optics.inScatter,
        optics.porosity,
      ]),
      waterDepth: createVertexAttribute(surfaces, 1, ({ geometry }, vertex) => [
        getFallbackDepth(geometry, vertex),
      ]),
    },
    bed: rasteriseBed(ground, sizeMetres / gridIntervalCount, gridIntervalCount + 1),
  };
}

function rasteriseBed(ground: Geometry, stepMetres: number, sampleCount: number): Raster {
  // The lowest surface, so that a bridge is not mistaken for the bed.
  const { heights } = rasteriseGeometry(
    ground,
    { first: [0, 0], step: [stepMetres, stepMetres], columns: sampleCount, rows: sampleCount },
    'bottom',
  );
  const bed = createBlankRaster('rgba8', sampleCount, sampleCount);
  const texels = new Uint32Array(bed.data.buffer);
  for (let n = 0; n < texels.length; n++) {
    const steps = Math.round((heights[n] - BED_MIN_HEIGHT_METRES) * BED_STEPS_PER_METRE);
    if (steps >= 0) texels[n] = 0xff000000 | Math.min(steps, 0xffffff);
  }
  return bed;
}
