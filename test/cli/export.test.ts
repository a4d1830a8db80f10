import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NodeIO } from '@gltf-transform/core';
import { decode } from 'fast-png';
import validator from 'gltf-validator';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { getLinearAlbedo, getRoughness, getWorldNormal } from '../../core/shading/far-field.ts';
import { getWaterColour, SEA } from '../../core/shading/water.ts';
import { writeInstall } from '../../examples/writers/install.ts';
import { assertClose } from '../support/checks.ts';
import { runFarfield } from '../support/command.ts';
import { createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { createFarFieldSampler } from '../support/images.ts';
import { createShoreFiles, SEA_WIDTH_METRES } from '../support/shore.ts';
import { createTownFiles, GROUND_HEIGHT, getTownHeight, POND } from '../support/town.ts';
import { createWorldFiles } from '../support/worlds.ts';

const cwd = createTemporaryDirectory();
const getSlopeHeight = (x, z) => 200 + x / 3 + z / 7;
writeFiles(
  join(cwd, 'hill'),
  writeInstall(createWorldFiles({ from: [1, -3], tiers: 2, heightAt: getSlopeHeight })),
);
writeFiles(join(cwd, 'town'), writeInstall(createTownFiles()));
writeFiles(join(cwd, 'shore'), writeInstall(createShoreFiles()));

async function exportNodes(...args) {
  const { status, stderr } = await runFarfield(['export', ...args, '--out', 'out.glb'], { cwd });
  assert.equal(status, 0, stderr);
  const bytes = new Uint8Array(readFileSync(join(cwd, 'out.glb')));
  const { issues } = await validator.validateBytes(bytes);
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity <= 1),
    [],
  );
  return (await new NodeIO().readBinary(bytes)).getRoot().listNodes();
}

const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** Returns accessors for a glTF node. `sampleTexture` takes a position in game axes, and uses the mesh's own UVs. */
function inspectNode(node) {
  const [primitive] = node.getMesh().listPrimitives();
  const readAttribute = (name, vertex) => primitive.getAttribute(name).getElement(vertex, []);
  const corners = [...primitive.getIndices().getArray().subarray(0, 3)];
  const getPosition = (vertex) =>
    readAttribute('POSITION', vertex).map((value, axis) => value + node.getTranslation()[axis]);
  const interpolateUv = (axis, metres) => {
    const [a, b] = [
      corners[0],
      corners.find((vertex) => getPosition(vertex)[2 * axis] !== getPosition(corners[0])[2 * axis]),
    ];
    const fraction =
      (metres - getPosition(a)[2 * axis]) / (getPosition(b)[2 * axis] - getPosition(a)[2 * axis]);
    return (
      readAttribute('TEXCOORD_0', a)[axis] +
      fraction * (readAttribute('TEXCOORD_0', b)[axis] - readAttribute('TEXCOORD_0', a)[axis])
    );
  };
  const sampleTexture = (texture, [x, z]) => {
    const { width, data } = decode(texture.getImage());
    const texel = Math.floor(interpolateUv(1, -z) * width) * width + Math.floor(interpolateUv(0, x) * width);
    return [...data.subarray(3 * texel, 3 * texel + 3)].map((byte) => byte / 255);
  };
  return { readAttribute, corners, getPosition, sampleTexture, material: primitive.getMaterial() };
}

/** Returns the world position of a texel's centre in a cell's map. */
const getTexelCentre = ([x0, z0], size, column, row) => [
  x0 - 0.25 + ((column + 0.5) * 512.5) / size,
  z0 + 512.25 - ((row + 0.5) * 512.5) / size,
];

test('a sloping cell exports as valid glTF, at its world position, facing up and unmirrored', async () => {
  const nodes = await exportNodes('hill', '--cells', '2,-3:2,-2');
  assert.deepEqual(
    nodes.map((node) => node.getName()),
    ['cell 2,-3', 'cell 2,-3 water', 'cell 2,-2', 'cell 2,-2 water'],
  );
  const { readAttribute, corners, getPosition, sampleTexture, material } = inspectNode(nodes[0]);
  // glTF's -Z is north.
  for (const [x, y, z] of [0, 50, 200].map(getPosition)) assertClose(y, getSlopeHeight(x, -z), 0.02);
  assertClose(nodes[0].getTranslation(), [1024, 0, 1536], 0);
  const [a, b, c] = corners.map(getPosition);
  assert.ok(cross(...[b, c].map((corner) => corner.map((value, axis) => value - a[axis])))[1] > 0);

  const [normal, tangent] = [readAttribute('NORMAL', 0), readAttribute('TANGENT', 0)];
  const bitangent = cross(normal, tangent).map((value) => value * tangent[3]);
  const sample = await createFarFieldSampler(join(cwd, 'hill'));
  for (const [column, row] of [
    [20, 31],
    [201, 12],
    [77, 240],
    [130, 131],
  ]) {
    const position = getTexelCentre([1024, -1536], 256, column, row);
    const { mainmap, submap, gloss } = sample(position);
    assertClose(
      sampleTexture(material.getBaseColorTexture(), position),
      getLinearAlbedo(mainmap, submap).map(linearToSrgb),
      1 / 255,
      'colour',
    );
    assertClose(
      sampleTexture(material.getMetallicRoughnessTexture(), position)[1],
      getRoughness(gloss),
      0.06,
      'roughness',
    );
    const [red, green, blue] = sampleTexture(material.getNormalTexture(), position).map(
      (value) => 2 * value - 1,
    );
    const [x, y, z] = getWorldNormal(mainmap);
    assertClose(
      normal.map((value, axis) => red * tangent[axis] + green * bitangent[axis] + blue * value),
      [x, y, -z],
      0.01,
      'normal',
    );
  }
  assert.equal(material.getMetallicFactor(), 0);
});

test('water is baked for a view from above', async () => {
  const { sampleTexture, material } = inspectNode((await exportNodes('town', '--cells', '0,0'))[1]);
  const position = getTexelCentre([0, 0], 128, 70, 100);
  const { mainmap, submap } = (await createFarFieldSampler(join(cwd, 'town')))(position);
  const expected = getWaterColour(
    POND,
    getLinearAlbedo(mainmap, submap),
    GROUND_HEIGHT - getTownHeight(position[0]),
  );
  assertClose(sampleTexture(material.getBaseColorTexture(), position), expected.map(linearToSrgb), 1 / 255);
});

test("water beyond a cell's maps has the deep sea's colour, not the clamped edge of an image", async () => {
  const [, mapped, open] = (await exportNodes('shore', '--cells', '0,0')).map(
    (node) => node.getMesh().listPrimitives()[0],
  );
  const uvs = mapped.getAttribute('TEXCOORD_0');
  assertClose([...uvs.getMin([]), ...uvs.getMax([])], [0, 0, 1, 1], 1e-5);
  assert.equal(open.getMaterial().getBaseColorTexture(), null);
  assertClose(open.getAttribute('COLOR_0').getMax([]), [...getWaterColour(SEA, [0, 0, 0], 500), 1], 1e-5);

  // The signed area also shows that no triangle is flipped, missing or duplicated.
  const getUpwardArea = (primitive) => {
    const indices = primitive.getIndices().getArray();
    const corners = Array.from(indices, (index) => primitive.getAttribute('POSITION').getElement(index, []));
    let area = 0;
    for (let index = 0; index < corners.length; index += 3) {
      const [a, b, c] = corners.slice(index, index + 3);
      area += cross(...[b, c].map((corner) => corner.map((value, axis) => value - a[axis])))[1] / 2;
    }
    return area;
  };
  assertClose([mapped, open].map(getUpwardArea), [512.5 ** 2, SEA_WIDTH_METRES ** 2 - 512.5 ** 2], 10);
});

test('invalid arguments are rejected with the cause, and nothing is written', async () => {
  for (const [args, message] of [
    [['--out', 'a.glb'], /name the cells to export/],
    [['--cells', '9,9', '--out', 'a.glb'], /no cells from 9,9 to 9,9; its cells run from 0,0 to 0,0/],
    [['--cells', '0,0', '--out', 'a.obj'], /a\.obj: an export must be a \.png, \.psd, \.dds or \.glb file/],
    [['--cells', '0,0', '--out', 'town/a.glb'], /inside the game directory/],
  ]) {
    const { status, stderr } = await runFarfield(['export', 'town', ...args], { cwd });
    assert.match(stderr, message);
    assert.deepEqual([status, existsSync(join(cwd, args.at(-1)))], [2, false]);
  }
});
