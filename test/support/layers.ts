/** Layers and builds in memory. */
import { createReport } from '../../core/repaint/report.ts';
import { listSeams } from '../../core/repaint/seams.ts';
import { decodeTile, encodeEdit } from '../../core/repaint/stored-edit.ts';
import { SwatchBuilder } from '../../core/repaint/swatch-builder.ts';

/** Returns a square of one RGBA colour, or of `colour(column, row)`, whose north-west corner is at `origin`. */
export function createSquareEdit(origin, size, colour, { texelMetres = 1, ...properties } = {}) {
  const values = new Uint8Array(4 * size * size);
  for (let texel = 0; texel < size * size; texel++)
    values.set(
      [...(Array.isArray(colour) ? colour : colour(texel % size, Math.floor(texel / size))), 255].slice(0, 4),
      4 * texel,
    );
  return {
    map: 'albedo',
    season: 'summer',
    origin,
    texelMetres: [texelMetres, texelMetres],
    width: size,
    height: size,
    values,
    coverage: values.filter((_, offset) => offset % 4 === 3),
    ...properties,
  };
}

/** Returns a layer with one image for each of `edits`. */
export async function createTestLayer(edits, properties = {}) {
  const images = await Promise.all(edits.map(encodeEdit));
  const files = Object.assign({}, ...images.map((image) => image.files));
  const [{ map, season }] = edits;
  return {
    id: 'layer',
    name: 'Layer',
    kind: 'strokes',
    map,
    season,
    visible: true,
    opacity: 1,
    images: images.map(({ entry }) => entry),
    readTile: async (tile) => decodeTile(tile, files[tile.hash], files[tile.maskHash]),
    ...properties,
  };
}

/** Builds every target of `layers`. */
export async function buildLayers(world, layers, options) {
  const builder = new SwatchBuilder(world, options);
  const targets = await builder.listTargets(layers);
  const built = await Array.fromAsync(targets, (target) => builder.buildTarget(target));
  const swatches = built.flatMap((target) => target.swatches);
  const seamErrors = await Array.fromAsync(listSeams(targets), (seam) =>
    builder.measureSeam(seam, async (path) => swatches.find((swatch) => swatch.path === path)?.bytes),
  );
  const records = built.map(({ record }) => record);
  return { swatches, report: createReport(records, seamErrors) };
}
