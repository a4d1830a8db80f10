import { TEXCOORD_BY_ATTRIBUTE, VERTEX_FORMATS } from '../../core/games/forza/model.ts';
import { type Fields, f32, list, str32, text, u8, u16, u32, zeros } from '../../core/io/byte-writer.ts';
import { type Geometry, getGeometryBounds, type UvAttribute } from '../../core/math/geometry.ts';
import type { XZ } from '../../core/math/vectors.ts';
import { writeBundle } from './bundle.ts';

const OPAQUE_PASSES = 0x19;
const UINT32 = 42;

interface VertexSlot {
  readonly semantic: string;
  readonly semanticIndex?: number;
  readonly format: number;
  readonly stride: number;
  readonly data: ArrayBufferView;
}

function encodeBuffer(elements: ArrayBufferView, stride: number, format: number): Fields {
  const bytes = new Uint8Array(elements.buffer, elements.byteOffset, elements.byteLength);
  return [u32(bytes.length / stride, bytes.length), u16(stride), u8(1, 0), u32(format), bytes];
}

/** Quantises the vertex attributes as the game does, each in a slot of its own. */
function quantiseVertices(geometry: Geometry, uvSet: number) {
  const { positions, normals, vertexGreen } = geometry;
  const vertexCount = positions.length / 3;
  const { min, max } = getGeometryBounds([geometry]);
  // Steps of a power of two, from a whole metre, so that neighbouring models round a shared vertex alike.
  const centre = min.map((value, axis) => Math.round((value + max[axis]) / 2));
  const step = min.map(
    (value, axis) => 2 ** Math.ceil(Math.log2(Math.max((max[axis] - value + 2) / 65534, 1 / 128))),
  );
  const packedPositions = new Int16Array(4 * vertexCount);
  const packedNormals = new Int16Array(2 * vertexCount);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    for (let axis = 0; axis < 3; axis++) {
      packedPositions[4 * vertex + axis] = Math.round(
        (positions[3 * vertex + axis] - centre[axis]) / step[axis],
      );
    }
    packedPositions[4 * vertex + 3] = Math.round(32767 * normals[3 * vertex]);
    packedNormals[2 * vertex] = Math.round(32767 * normals[3 * vertex + 1]);
    packedNormals[2 * vertex + 1] = Math.round(32767 * normals[3 * vertex + 2]);
  }
  const slots: VertexSlot[] = [
    { semantic: 'POSITION', format: VERTEX_FORMATS.position, stride: 8, data: packedPositions },
    { semantic: 'NORMAL', format: VERTEX_FORMATS.normal, stride: 4, data: packedNormals },
  ];
  const uvTransforms = Array.from({ length: 5 }, () => f32(0, 1, 0, 1));
  for (const [name, texcoord] of Object.entries({ ...TEXCOORD_BY_ATTRIBUTE, uvs: uvSet })) {
    const uvs = geometry[name as UvAttribute];
    if (!uvs) continue;
    const offset = uvs.reduce((lowest, value) => Math.min(lowest, value), 0);
    const scale = uvs.reduce((highest, value) => Math.max(highest, value), 1) - offset;
    const data = Uint16Array.from(uvs, (value) => Math.round((65535 * (value - offset)) / scale));
    slots.push({
      semantic: 'TEXCOORD',
      semanticIndex: texcoord,
      format: VERTEX_FORMATS.texcoord,
      stride: 4,
      data,
    });
    uvTransforms[texcoord] = f32(offset, scale, offset, scale);
  }
  if (vertexGreen) {
    const data = Uint32Array.from(vertexGreen, (green) => Math.round(255 * green) << 8);
    slots.push({ semantic: 'COLOR', format: VERTEX_FORMATS.colour, stride: 4, data });
  }
  return { slots, min, max, centre, step, uvTransforms };
}

/**
 * Writes a model of one mesh, whose X and Z are relative to `corner`.
 *
 * @param materials The instance of each season. Only summer's is required.
 * @param options `uvSet` is the `TEXCOORD` that `geometry.uvs` is written to.
 */
export function writeModel(
  geometry: Geometry,
  corner: XZ,
  materials: readonly (Uint8Array | undefined)[],
  { lod = 0, uvSet = 0 } = {},
): Uint8Array {
  const { indices, positions } = geometry;
  const { slots, min, max, centre, step, uvTransforms } = quantiseVertices(geometry, uvSet);
  const toWorldSpace = ([x, y, z]: readonly number[]): number[] => [x + corner[0], y, z + corner[1]];
  const BBox = f32(...toWorldSpace(min), ...toWorldSpace(max));
  const lodMask = 2 << lod;
  const mesh = [
    u16(...materials.map((material, season) => (material ? season : -1))),
    [u16(0, lodMask), u8(0, 0), u16(OPAQUE_PASSES), zeros(7), u8(1), u16(4)],
    [u32(0, 0, 0, 0, indices.length, indices.length / 3), f32(1), u32(positions.length / 3), list([])],
    [
      u32(0),
      list(slots.map(({ stride }, slot) => u32(slot, slot, stride, 0, 0))),
      u32(-1, -1),
      list([]),
      u32(0),
    ],
    uvTransforms,
    [f32(...step.map((metres) => 32767 * metres), 0), f32(...toWorldSpace(centre), 0)],
  ];
  const layout = [
    [u16(slots.length), slots.map(({ semantic }) => str32(semantic)), u16(slots.length)],
    slots.map(({ semanticIndex = 0, format }, slot) => [
      u16(slot, semanticIndex, slot, 0),
      u32(format, -1, 0),
    ]),
    zeros(4 * slots.length + 4),
  ];
  const encodeId = (value: number): Record<string, Fields> => ({ 'Id  ': u32(value) });
  const instances = materials.flatMap((data, season) =>
    data
      ? [
          {
            tag: 'MatI',
            version: [1, 0],
            data,
            metadata: { Name: text(`GenMaterial_${season}`), ...encodeId(season) },
          } as const,
        ]
      : [],
  );
  const identity = f32(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
  return writeBundle([
    { tag: 'Skel', version: [1, 0], data: [u16(1), str32('<root>'), u16(-1, -1, -1), identity, u32(0)] },
    ...instances,
    { tag: 'Mesh', version: [1, 12], data: mesh, metadata: { Name: text('surface'), BBox } },
    { tag: 'IndB', version: [1, 0], data: encodeBuffer(indices, 4, UINT32), metadata: encodeId(0) },
    { tag: 'VLay', version: [1, 1], data: layout, metadata: encodeId(0) },
    ...slots.map(
      ({ data, stride, format }, slot) =>
        ({
          tag: 'VerB',
          version: [1, 1],
          data: encodeBuffer(data, stride, format),
          metadata: encodeId(slot),
        }) as const,
    ),
    {
      tag: 'Modl',
      version: [1, 4],
      data: [u16(1, slots.length + 1, 1, instances.length), u8(1, lod, lod, 0), u16(lodMask), zeros(4)],
      metadata: { BBox },
    },
  ]);
}
