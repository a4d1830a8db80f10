import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createBlankRaster, decodeRaster } from '../../core/codecs/raster.ts';
import { decodeWeightTile, scanWeightTile } from '../../core/codecs/splat-weights.ts';
import { parseColourLayer, parseHeightLayer } from '../../core/games/forza/ground-layer.ts';
import { parseSplat } from '../../core/games/forza/splat.ts';
import { ByteReader } from '../../core/io/byte-reader.ts';
import { writeGroundLayer } from '../../examples/writers/ground-layer.ts';
import { writeSplat } from '../../examples/writers/splat.ts';
import { writeWeightTile } from '../../examples/writers/weight-tile.ts';

function createImage(width, getTexel) {
  const image = createBlankRaster('rgba8', width, width);
  for (let texel = 0; texel < width ** 2; texel++)
    image.data.set(getTexel(texel % width, Math.floor(texel / width)), 4 * texel);
  return image;
}

function createTile(slotCount, size) {
  const layerIndices = Array.from({ length: slotCount }, (_, slot) => slot);
  const getWeights = (x, y) => {
    const values = layerIndices.map((slot) =>
      Math.max(Math.sin((x * slot) / 40 + y / 14 + 2 * slot), slot === 0 ? 1 : 0),
    );
    const total = values.reduce((sum, value) => sum + value);
    return values.map((value) => value / total);
  };
  return { layerIndices, size, getWeights };
}

test('weight tiles of 1 to 10 slots round-trip, and use every block type', () => {
  const kinds = new Set();
  for (let slotCount = 1; slotCount <= 10; slotCount++) {
    const tile = createTile(slotCount, slotCount % 2 ? 32 : 64);
    const bytes = writeWeightTile(tile);
    const reader = new ByteReader(bytes);
    scanWeightTile(reader, (kind) => kinds.add(kind));
    assert.equal(reader.remaining, 0);
    const { size, weights } = decodeWeightTile(bytes, 0);
    for (let texel = 0; texel < size ** 2; texel++) {
      const [x, y] = [texel % size, Math.floor(texel / size)];
      const block = Array.from({ length: 16 }, (_, index) =>
        tile.getWeights((x & ~3) + (index & 3), (y & ~3) + (index >> 2)),
      );
      // Four levels span a block's range, so the error grows with that range.
      const tolerances = tile.layerIndices.map((slot) => {
        const values = block.map((texelWeights) => texelWeights[slot]);
        return 0.02 + (Math.max(...values) - Math.min(...values)) / 4;
      });
      // The fourth of four weights is implied, so it collects the errors of the others.
      if (slotCount === 4) tolerances[3] = tolerances[0] + tolerances[1] + tolerances[2];
      for (const [slot, expected] of tile.getWeights(x, y).entries()) {
        const error = Math.abs(weights[texel * slotCount + slot] - expected);
        assert.ok(error < tolerances[slot], `slot ${slot} of ${slotCount} at ${x}, ${y}: error ${error}`);
      }
    }
  }
  assert.deepEqual([...kinds].sort(), ['bc1', 'empty', 'grey', 'greyTriple']);
});

test('a splat keeps its layer names, tile order and modulate map', () => {
  const modulate = createImage(1024, (x, y) => [x >> 2, y >> 2, 187, 255]);
  const splat = parseSplat(
    writeSplat({
      layers: ['grass', 'rock'],
      getTile: (column, row) => ({ ...createTile(1, 32), layerIndices: [Number(column === 3 && row === 1)] }),
      modulate,
    }),
  );
  assert.deepEqual(splat.layers[1], { name: 'rock_diffuse', heightName: 'rock_height' });
  assert.equal(
    splat.tileOffsets.findIndex((offset) => splat.tileData[offset + 1] === 1),
    35,
  );
  const { data } = decodeRaster(splat.modulateMap);
  assert.ok(data.every((value, index) => Math.abs(value - modulate.data[index]) <= 5));
});

test('a layer with more colours than its palette keeps its colours and heights', () => {
  const image = createImage(128, (x, y) => [2 * x, 2 * y, 90, x + y]);
  const [top, , chain, heights] = writeGroundLayer('grass', Array(7).fill(image));
  assert.equal(parseColourLayer(top.bytes, 'top').length, 2);
  assert.equal(parseHeightLayer(heights.bytes, 'chain')[4].data[128 * 5 + 7], 12);
  const [{ palette, endpoints }] = parseColourLayer(chain.bytes, 'chain');
  assert.equal(palette.length, 256);
  for (const [index, paletteIndex] of endpoints.entries()) {
    const [red, green] = [palette[paletteIndex] & 255, (palette[paletteIndex] >> 8) & 255];
    assert.ok(Math.hypot(red - 8 * ((index >> 1) % 32) - 3, green - 8 * (index >> 6) - 3) < 24, `${index}`);
  }
});
