/** Road materials against an independently written world. It runs when FARFIELD_SAMPLES names the samples' directory. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, test } from 'node:test';
import { sampleSwatch } from '../../core/image/filtering.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { getGeometryBounds } from '../../core/math/geometry.ts';
import { DEFAULT_ROAD_PARAMETERS } from '../../core/shading/roads.ts';
import { getCellCorner } from '../../core/world/cells.ts';
import { openWorld } from '../../loaders/world/open-world.ts';
import { getPointUnderPixel, renderTestShot } from '../support/images.ts';

/** Returns the textures that the game's shader reads, from a mesh's entry in `expected.json`. */
function getExpectedTextures({ family, parameters }) {
  const describeTexture = (tiers, source, scale) => ({
    paths: Object.values(tiers),
    mapping: { source, scale, offset: [0, 0] },
  });
  if (family === 'uber_road') {
    const { UberRoadADiffuseTexture, UberRoadAUVSet, UberRoadAUVTiling, UberRoadAWorldUVScale } = parameters;
    return {
      colour:
        UberRoadAUVSet[0] === -1
          ? describeTexture(UberRoadADiffuseTexture, 'position', UberRoadAWorldUVScale)
          : describeTexture(UberRoadADiffuseTexture, 'uvs', UberRoadAUVTiling),
    };
  }
  return {
    colour: describeTexture(parameters.DecalDiffuseATexture, 'uvs', parameters.RoadUVMultiplierA),
    ...(parameters.AlphaMask[0] === 1 && {
      mask: describeTexture(parameters.DecalMaskATexture, 'uvs', [1, 1]),
    }),
  };
}

/** Returns a function from world X and Z to `TEXCOORD0`, which is affine on each of these meshes. */
function fitTexcoords({ positions, uvs, indices }, corner) {
  const getVertex = (index) => [positions[3 * index] + corner[0], positions[3 * index + 2] + corner[1]];
  const { min, max } = getGeometryBounds([{ positions, indices }]);
  const findUv = (x, z) => {
    const index = indices.find((n) => Math.hypot(positions[3 * n] - x, positions[3 * n + 2] - z) < 0.05);
    return { point: getVertex(index), uv: uvs.subarray(2 * index, 2 * index + 2) };
  };
  const [first, last] = [findUv(min[0], min[2]), findUv(max[0], max[2])];
  return (point) =>
    point.map((metres, axis) => {
      const fraction = (metres - first.point[axis]) / (last.point[axis] - first.point[axis]);
      return first.uv[axis] + fraction * (last.uv[axis] - first.uv[axis]);
    });
}

function getCorrelation(pairs) {
  const getMean = (getValue) => pairs.reduce((sum, pair) => sum + getValue(pair), 0) / pairs.length;
  const getCovariance = (a, b) =>
    getMean((pair) => pair[a] * pair[b]) - getMean((pair) => pair[a]) * getMean((pair) => pair[b]);
  return getCovariance(0, 1) / Math.sqrt(getCovariance(0, 0) * getCovariance(1, 1));
}

describe('forza-near roads', { skip: !process.env.FARFIELD_SAMPLES && 'FARFIELD_SAMPLES is not set' }, () => {
  const worldPath = resolve(process.env.FARFIELD_SAMPLES, 'forza-near');
  const { roadMaterials } = JSON.parse(readFileSync(resolve(worldPath, 'expected.json'), 'utf8'));

  async function findSurface({ cell: [i, j], family, rectangle: [x0, z0, x1, z1] }) {
    const world = await openWorld(worldPath, new ProblemLog());
    const corner = getCellCorner({ i, j });
    const [x, z] = [(x0 + x1) / 2 - corner[0], (z0 + z1) / 2 - corner[1]];
    const matches = (await world.readCell({ i, j }, 'summer')).surfaces.filter((surface) => {
      const { min, max } = getGeometryBounds([surface.geometry]);
      return surface.family === family && min[0] < x && x < max[0] && min[2] < z && z < max[2];
    });
    assert.equal(matches.length, 1);
    return { surface: matches[0], corner };
  }

  test('every mesh has its textures, UV set and tiling, and no tint that is switched off', async () => {
    assert.ok(roadMaterials.length > 0);
    for (const entry of roadMaterials) {
      const { surface } = await findSurface(entry);
      const actual = Object.entries(surface.findTextures()).map(([slot, { tiers, mapping }]) => [
        slot,
        { paths: tiers.map(({ path }) => path), mapping },
      ]);
      assert.deepEqual(Object.fromEntries(actual), getExpectedTextures(entry));
      assert.equal(surface.role, entry.family === 'uber_road' ? 'ground' : 'decal');
      assert.deepEqual(surface.roadParameters, DEFAULT_ROAD_PARAMETERS);
    }
  });

  // The lit view's exact values depend on the sky and the slope, so this correlates them with the texture.
  test('every mesh is rendered with its texture at its UVs, and only a masked decal is cut out', async (t) => {
    for (const entry of roadMaterials) {
      const { surface, corner } = await findSurface(entry);
      const [x0, z0] = entry.rectangle;
      const map = [x0, z0, x0 + 16, z0 + 8];
      const image = await renderTestShot({
        terrain: { world: worldPath },
        size: [512, 256],
        camera: { map },
      });
      const getTexcoord = surface.geometry.uvs && fitTexcoords(surface.geometry, corner);
      const samplers = {};
      for (const [slot, { mapping }] of Object.entries(getExpectedTextures(entry))) {
        const swatch = await surface.findTextures()[slot].tiers.at(-1).read();
        samplers[slot] = (point) => {
          const source = mapping.source === 'position' ? point : getTexcoord(point);
          const uv = source.map((value, axis) => value * mapping.scale[axis]);
          return sampleSwatch(
            swatch,
            uv.map((value) => value - Math.floor(value)),
          );
        };
      }
      const [visiblePairs, discardedPairs] = [[], []];
      for (let y = 4; y < image.height - 4; y++) {
        for (let x = 4; x < image.width - 4; x++) {
          const point = getPointUnderPixel(map, image, x, y);
          const mask = samplers.mask?.(point)[0] ?? 1;
          const pair = [image.at(x, y)[0] ** 2.2, samplers.colour(point)[0]];
          if (mask > 0.9) visiblePairs.push(pair);
          else if (mask < 0.1) discardedPairs.push(pair);
        }
      }
      const correlation = getCorrelation(visiblePairs);
      t.diagnostic(`${entry.mesh} at ${map}: correlation ${correlation.toFixed(3)}`);
      assert.ok(correlation > 0.9, `${entry.mesh} at ${map}: correlation is ${correlation}`);
      if (samplers.mask) assert.ok(Math.abs(getCorrelation(discardedPairs)) < 0.5);
    }
  });
});
