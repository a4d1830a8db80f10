/** Baked cells as one binary glTF. */
import { Document, type Material, type Primitive, TextureInfo, WebIO } from '@gltf-transform/core';
import { type Geometry, reverseWinding } from '../math/geometry.ts';
import { WATER_ROUGHNESS } from '../shading/water.ts';
import { formatCellKey, getCellCorner } from '../world/cells.ts';
import { addTangentHandedness, type BakedCell } from './baked-cell.ts';

/** The game is left-handed and glTF right-handed, so north becomes -Z. Blender then has east as +X and north as +Y. */
function mirrorZ(vectors: Float32Array): Float32Array<ArrayBuffer> {
  return vectors.map((value, index) => (index % 3 === 2 ? -value : value));
}

/** Each cell is a node at its world position, in metres. */
export function writeGlb(name: string, cells: readonly BakedCell[]): Promise<Uint8Array> {
  const gltf = new Document();
  gltf.getRoot().getAsset().generator = 'Farfield';
  const buffer = gltf.createBuffer();
  const scene = gltf.createScene(name);
  gltf.getRoot().setDefaultScene(scene);

  const createAccessor = (type: 'SCALAR' | 'VEC2' | 'VEC3' | 'VEC4', values: Float32Array | Uint32Array) =>
    gltf
      .createAccessor('', buffer)
      .setType(type)
      .setArray(values as Float32Array<ArrayBuffer>);
  const createTexture = (label: string, png: Uint8Array) =>
    gltf
      .createTexture(label)
      .setMimeType('image/png')
      .setImage(png as Uint8Array<ArrayBuffer>);

  for (const { id, ground, water, openWater } of cells) {
    const [x, z] = getCellCorner(id);
    const addMesh = (label: string, { geometry }: { geometry: Geometry }, material: Material): Primitive => {
      const { CLAMP_TO_EDGE } = TextureInfo.WrapMode;
      for (const info of [
        material.getBaseColorTextureInfo(),
        material.getNormalTextureInfo(),
        material.getMetallicRoughnessTextureInfo(),
      ])
        info?.setWrapS(CLAMP_TO_EDGE).setWrapT(CLAMP_TO_EDGE);
      const primitive = gltf
        .createPrimitive()
        .setAttribute('POSITION', createAccessor('VEC3', mirrorZ(geometry.positions)))
        .setAttribute('NORMAL', createAccessor('VEC3', mirrorZ(geometry.normals)))
        .setAttribute('TEXCOORD_0', geometry.uvs ? createAccessor('VEC2', geometry.uvs) : null)
        .setIndices(createAccessor('SCALAR', reverseWinding(geometry).indices))
        .setMaterial(material.setName(label).setMetallicFactor(0));
      scene.addChild(
        gltf
          .createNode(label)
          .setTranslation([x, 0, 0 - z])
          .setMesh(gltf.createMesh(label).addPrimitive(primitive)),
      );
      return primitive;
    };

    const label = `cell ${formatCellKey(id)}`;
    if (ground) {
      const { images, tangents } = ground;
      const material = gltf
        .createMaterial()
        .setBaseColorTexture(createTexture(`${label} albedo`, images.albedo))
        .setNormalTexture(createTexture(`${label} normal`, images.normal))
        .setMetallicRoughnessTexture(createTexture(`${label} roughness`, images.roughness));
      addMesh(label, ground, material).setAttribute(
        'TANGENT',
        createAccessor('VEC4', addTangentHandedness(tangents, 1)),
      );
    }
    if (water) {
      const material = gltf
        .createMaterial()
        .setBaseColorTexture(createTexture(`${label} water`, water.images.water));
      addMesh(`${label} water`, water, material.setRoughnessFactor(WATER_ROUGHNESS));
    }
    if (openWater) {
      const material = gltf.createMaterial().setRoughnessFactor(WATER_ROUGHNESS);
      addMesh(`${label} open water`, openWater, material).setAttribute(
        'COLOR_0',
        createAccessor('VEC4', openWater.colours),
      );
    }
  }
  // Every IO class can write bytes, and `WebIO` has no dependency on Node.
  return new WebIO().writeBinary(gltf);
}
