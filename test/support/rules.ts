/** Builds rules in memory, and reads the result as images. */
import { decodeRaster, encodeRaster } from '../../core/codecs/raster.ts';
import { parseRuleFile } from '../../core/documents/rule-file.ts';
import { encodeSrgbByte, LINEAR_BY_SRGB_BYTE } from '../../core/image/srgb.ts';
import { ProblemLog } from '../../core/io/errors.ts';
import { getGrid } from '../../core/repaint/edit.ts';
import { findPairedSubmap } from '../../core/repaint/repaint-albedo.ts';
import { bakeAlbedo } from '../../core/shading/baked-maps.ts';
import { createMapKindRecord, decorateWorld } from '../../core/world/world.ts';
import { buildLayers } from './layers.ts';

/** @param files What the rule's paths name. */
export function createRuleLayer(fields, files = {}) {
  const {
    season,
    opacity = 1,
    flatten,
    cells,
    where,
    apply,
  } = parseRuleFile(new TextEncoder().encode(JSON.stringify({ version: 1, ...fields })), 'test.rule.json');
  const readFile = async (name) => files[name];
  const rule = { cells, where, apply };
  return {
    id: 'rule',
    name: 'Rule',
    kind: 'rule',
    map: 'albedo',
    visible: true,
    images: [],
    season,
    opacity,
    flatten,
    rule,
    readFile,
  };
}

/** Returns `world` with `transform(swatch, {kind, path, uv})` applied to each far-field swatch. */
export function transformWorld(world, transform) {
  const transformMaps = (source) => ({
    ...source,
    maps: createMapKindRecord((kind) =>
      source.maps[kind].map((ref) => ({
        ...ref,
        read: async () => transform(await ref.read(), { kind, path: ref.path, uv: source.uv }),
      })),
    ),
  });
  return decorateWorld(world, {
    readMaps: async (...args) => transformMaps(await world.readMaps(...args)),
    readCell: async (...args) => transformMaps(await world.readCell(...args)),
  });
}

/** Returns the build's swatches and report, and the world with those swatches. */
export async function buildWorld(world, layers) {
  const { swatches, report } = await buildLayers(world, layers, { log: new ProblemLog(), fit: false });
  const built = transformWorld(world, (swatch, { path }) => {
    const bytes = swatches.find((candidate) => candidate.path === path)?.bytes;
    return bytes ? world.decodeSwatchFile(bytes) : swatch;
  });
  return { swatches, report, built };
}

/** Returns each tier's sRGB albedo and decoded mainmap, with the world position of a texel's centre. */
export async function readAlbedoTiers(world, id, options) {
  const { maps, uv } = await world.readCell(id, 'summer', options);
  const [mainmaps, submaps] = await Array.fromAsync([maps.mainmap, maps.submap], (refs) =>
    Array.fromAsync(refs, async ({ tier, read }) => ({ tier, swatch: await read() })),
  );
  return mainmaps.map((mainmap) => {
    const { origin, texelMetres, width } = getGrid(uv, mainmap.swatch);
    return {
      ...bakeAlbedo(mainmap.swatch, findPairedSubmap(mainmap, submaps).swatch),
      tier: mainmap.tier,
      mainmap: decodeRaster(mainmap.swatch).data,
      getPosition: (texel) => [
        origin[0] + ((texel % width) + 0.5) * texelMetres[0],
        origin[1] - (Math.floor(texel / width) + 0.5) * texelMetres[1],
      ],
    };
  });
}

/** Returns the mean error in 255ths. `getExpected` returns a texel's sRGB, or `undefined` to skip it. */
export function measureMeanError({ data, getPosition }, getExpected) {
  let [sum, count] = [0, 0];
  for (let texel = 0; 4 * texel < data.length; texel++) {
    const expected = getExpected(texel, getPosition(texel));
    for (let channel = 0; expected && channel < 3; channel++, count++)
      sum += Math.abs(data[4 * texel + channel] - expected[channel]);
  }
  return sum / count;
}

/** Returns `world` with bands of 8% in its luminance, and of 4% more in its green. */
export function addBands(world) {
  const cache = new Map();
  return transformWorld(world, (swatch, { kind, path, uv }) =>
    cache.getOrInsertComputed(path, () => {
      if (kind === 'gloss') return swatch;
      const { origin, texelMetres, width } = getGrid(uv, swatch);
      const image = decodeRaster(swatch);
      for (let offset = 0; offset < image.data.length; offset += 4) {
        const wave = Math.sin(
          (2 * Math.PI * (origin[1] - (Math.floor(offset / 4 / width) + 0.5) * texelMetres[1])) / 27 + 1,
        );
        if (kind === 'mainmap')
          image.data[offset + 3] = Math.min(image.data[offset + 3] * Math.exp(0.04 * wave) + 0.5, 255);
        else
          image.data[offset + 1] = encodeSrgbByte(
            LINEAR_BY_SRGB_BYTE[image.data[offset + 1]] * Math.exp(0.04 * wave),
          );
      }
      return { ...swatch, data: encodeRaster(image, 'bc7').data };
    }),
  );
}

/** Returns the amplitude, in 255ths, of the 27 m wave in the difference between two images' green. */
export function measureBandAmplitude({ data, getPosition }, reference) {
  let [cosineSum, sineSum] = [0, 0];
  for (let texel = 0; 4 * texel < data.length; texel++) {
    const angle = (2 * Math.PI * getPosition(texel)[1]) / 27;
    const difference = data[4 * texel + 1] - reference.data[4 * texel + 1];
    cosineSum += difference * Math.cos(angle);
    sineSum += difference * Math.sin(angle);
  }
  return (8 * Math.hypot(cosineSum, sineSum)) / data.length;
}
