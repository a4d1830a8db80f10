/** `.modelbin`: meshes over shared vertex and index buffers. */
import { ByteReader, createDataView } from '../../io/byte-reader.ts';
import { InputError } from '../../io/errors.ts';
import type { Geometry, UvAttribute, VertexAttribute } from '../../math/geometry.ts';
import { type BundleBlob, findBlob, isAtLeast, parseBundle } from './bundle.ts';

export interface ModelMesh {
  /** The finest LOD that the mesh belongs to. LOD 0 is the finest. */
  readonly finestLod: number;
  isInLod(lod: number): boolean;
  /** The mesh's material instance in a season (0 to 3), as a nested bundle. It may be empty. */
  getMaterialBytes(season: number): Uint8Array;
  /**
   * Decodes positions in world metres, minus `origin`, which is subtracted before precision is lost.
   *
   * @param attributes The optional attributes to decode too, where the mesh has them.
   */
  decodeGeometry(origin: readonly [x: number, z: number], attributes?: readonly VertexAttribute[]): Geometry;
}

interface Binding {
  readonly bufferId: number;
  readonly slot: number;
  readonly stride: number;
  readonly byteOffset: number;
}

interface AttributeView {
  readonly view: DataView;
  readonly stride: number;
}

type MeshRecord = ReturnType<typeof parseMeshRecord>;
type GetBlobData = (tag: string, id: number) => Uint8Array;

export const TEXCOORD_BY_ATTRIBUTE: Record<UvAttribute, number> = { uvs: 0, uvSet1: 1, uvSet2: 2 };

/** The DXGI formats that world models use for vertex elements. */
export const VERTEX_FORMATS = { position: 13, tangent: 24, colour: 28, texcoord: 35, normal: 37 } as const;

const SUMMER = 1;
const OCCLUDER_PASS = 0x40;
const VISIBLE_PASSES = 0x27;
const BUFFER_HEADER_BYTES = 16;
const ELEMENT_BYTES = new Map<number, number>(
  Object.values(VERTEX_FORMATS).map((format) => [format, format === VERTEX_FORMATS.position ? 8 : 4]),
);
/** Our limit on vertices and indices decoded from one file, since meshes may all point at the same bytes. */
const MAX_ELEMENTS = 30_000_000;

/** Returns the meshes that the main view draws. Occluders and shadow-only meshes are omitted. */
export function parseModel(bytes: Uint8Array): ModelMesh[] {
  const blobs = parseBundle(bytes);
  if (!findBlob(blobs, 'Modl')) throw new InputError('not a model: the bundle has no Modl blob');
  const dataByTagAndId = new Map<string, Uint8Array>();
  for (const blob of blobs) {
    const id = blob.metadata('Id  ');
    dataByTagAndId.set(`${blob.tag} ${id ? new ByteReader(id).i32() : 0}`, blob.data);
  }
  const getBlobData: GetBlobData = (tag, id) => {
    const data = dataByTagAndId.get(`${tag} ${id}`);
    if (!data) throw new InputError(`a mesh refers to ${tag} ${id}, which is not in the file`);
    return data;
  };

  let remainingElements = MAX_ELEMENTS;
  const countElements = (elementCount: number): void => {
    remainingElements -= elementCount;
    if (remainingElements < 0)
      throw new InputError(`vertex and index count exceeds the limit of ${MAX_ELEMENTS}`);
  };

  return blobs
    .filter((blob) => blob.tag === 'Mesh')
    .map(parseMeshRecord)
    .filter(
      ({ passMask, lodMask }) => !(passMask & OCCLUDER_PASS) && passMask & VISIBLE_PASSES && lodMask !== 0,
    )
    .map((mesh) => ({
      finestLod: 31 - Math.clz32(mesh.lodMask & -mesh.lodMask),
      isInLod: (lod) => ((mesh.lodMask >> lod) & 1) === 1,
      getMaterialBytes: (season) =>
        getBlobData('MatI', mesh.materialIds[mesh.materialIds[season] === -1 ? SUMMER : season]),
      decodeGeometry: (origin, attributes = []) =>
        decodeGeometry(mesh, getBlobData, origin, attributes, countElements),
    }));
}

export function selectFinestLodMeshes(meshes: readonly ModelMesh[]): ModelMesh[] {
  const finest = meshes.reduce((lod, mesh) => Math.min(lod, mesh.finestLod), Number.POSITIVE_INFINITY);
  return meshes.filter((mesh) => mesh.isInLod(finest));
}

function parseMeshRecord(blob: BundleBlob) {
  if (!isAtLeast(blob, 1, 9) || isAtLeast(blob, 1, 14)) {
    throw new InputError(`mesh version ${blob.major}.${blob.minor} is unknown; 1.9 to 1.13 are supported`);
  }
  const reader = new ByteReader(blob.data);
  // Groups after the first are variants, which only a placement can select.
  const groupCount = blob.minor >= 13 ? reader.i32() : 1;
  const materialIds = reader.repeat(4, () => reader.i16());
  reader.skip(8 * (groupCount - 1) + 2);
  const lodMask = reader.u16() >> 1;
  const passMask = reader.skip(2).u16();
  const hasWideIndices = reader.skip(blob.minor >= 10 ? 7 : 4).u8() === 1;
  const indexBufferId = reader.skip(2).i32();
  const indexByteOffset = reader.i32();
  const firstIndex = reader.i32();
  const baseVertex = reader.i32();
  const indexCount = reader.i32();
  reader.skip(12);
  if (blob.minor >= 11) reader.table(4);
  const layoutId = reader.i32();
  const bindings = reader.list((): Binding => {
    const binding = {
      bufferId: reader.i32(),
      slot: reader.u32(),
      stride: reader.u32(),
      byteOffset: reader.u32(),
    };
    if (blob.minor >= 12) reader.skip(4);
    return binding;
  });
  reader.skip(8).table(4);
  // Per set: u offset, u scale, v offset, v scale.
  const uvTransforms = reader.skip(4).repeat(5, () => reader.floats(4));
  const scale = reader.floats(4).slice(0, 3);
  const offset = reader.floats(4).slice(0, 3);
  return {
    materialIds,
    lodMask,
    passMask,
    hasWideIndices,
    indexBufferId,
    indexByteOffset,
    firstIndex,
    baseVertex,
    indexCount,
    layoutId,
    bindings,
    uvTransforms,
    scale,
    offset,
  };
}

/** Returns an element's slot, its byte offset in that slot's vertices, and its format. */
function findElement(
  layout: Uint8Array,
  semantic: string,
  index: number,
): { slot: number; offset: number; format: number } | undefined {
  const reader = new ByteReader(layout);
  const names = reader.repeat(reader.u16(), () => reader.str32());
  const slotSizes = new Map<number, number>();
  for (let count = reader.u16(); count > 0; count--) {
    const name = names[reader.u16()];
    const semanticIndex = reader.u16();
    const slot = reader.u16();
    const format = reader.skip(2).u32();
    reader.skip(8);
    const offset = slotSizes.get(slot) ?? 0;
    if (name === semantic && semanticIndex === index) return { slot, offset, format };
    const size = ELEMENT_BYTES.get(format);
    if (size === undefined) throw new InputError(`vertex format ${format} of ${name} is not supported`);
    slotSizes.set(slot, offset + size);
  }
  return undefined;
}

function decodeGeometry(
  mesh: MeshRecord,
  getBlobData: GetBlobData,
  [originX, originZ]: readonly [number, number],
  attributes: readonly VertexAttribute[],
  countElements: (elementCount: number) => void,
): Geometry {
  if (![...mesh.scale, ...mesh.offset].every((value) => Math.abs(value) < 1e7)) {
    throw new InputError(
      `mesh scale (${mesh.scale}) or offset (${mesh.offset}) is out of range; the limit is 1e7`,
    );
  }
  const indexBytes = mesh.hasWideIndices ? 4 : 2;
  const indexView = createDataView(
    new ByteReader(getBlobData('IndB', mesh.indexBufferId))
      .skip(BUFFER_HEADER_BYTES)
      .skip(mesh.indexByteOffset + mesh.firstIndex * indexBytes)
      .bytes((mesh.indexCount - (mesh.indexCount % 3)) * indexBytes),
  );
  countElements(mesh.indexCount);
  const indices = new Uint32Array(indexView.byteLength / indexBytes);
  let minIndex = indices.length === 0 ? 0 : Number.POSITIVE_INFINITY;
  let maxIndex = -1;
  for (let n = 0; n < indices.length; n++) {
    indices[n] = mesh.hasWideIndices ? indexView.getUint32(4 * n, true) : indexView.getUint16(2 * n, true);
    minIndex = Math.min(minIndex, indices[n]);
    maxIndex = Math.max(maxIndex, indices[n]);
  }
  for (let n = 0; n < indices.length; n++) indices[n] -= minIndex;
  const vertexCount = maxIndex - minIndex + 1;
  countElements(vertexCount);

  const findAttribute = (semantic: string, index: number, format: number): AttributeView | undefined => {
    const element = findElement(getBlobData('VLay', mesh.layoutId), semantic, index);
    const binding = mesh.bindings.find(({ slot }) => slot === element?.slot);
    if (!element || !binding || vertexCount === 0) return undefined;
    if (element.format !== format)
      throw new InputError(`vertex format ${element.format} of ${semantic} is not supported`);
    const { stride } = binding;
    const bytes = new ByteReader(getBlobData('VerB', binding.bufferId))
      .skip(BUFFER_HEADER_BYTES)
      .skip(binding.byteOffset + (minIndex + mesh.baseVertex) * stride + element.offset)
      .bytes((vertexCount - 1) * stride + (ELEMENT_BYTES.get(format) ?? 0));
    return { view: createDataView(bytes), stride };
  };
  const position = findAttribute('POSITION', 0, VERTEX_FORMATS.position);
  const normal = findAttribute('NORMAL', 0, VERTEX_FORMATS.normal);
  if (!position && vertexCount > 0) throw new InputError('a mesh has no POSITION element');

  const offset = [mesh.offset[0] - originX, mesh.offset[1], mesh.offset[2] - originZ];
  const positions = new Float32Array(3 * vertexCount);
  const normals = new Float32Array(3 * vertexCount);
  for (let vertex = 0; position && vertex < vertexCount; vertex++) {
    for (let n = 0; n < 3; n++)
      positions[3 * vertex + n] = readSnorm16(position, vertex, n) * mesh.scale[n] + offset[n];
    // The normal's X is stored in the position's fourth component. Zero normals occur; they become "up".
    const x = normal ? readSnorm16(position, vertex, 3) : 0;
    const y = normal ? readSnorm16(normal, vertex, 0) : 0;
    const z = normal ? readSnorm16(normal, vertex, 1) : 0;
    const length = Math.sqrt(x * x + y * y + z * z);
    normals[3 * vertex] = length && x / length;
    normals[3 * vertex + 1] = length ? y / length : 1;
    normals[3 * vertex + 2] = length && z / length;
  }

  const decodeAttribute = (name: VertexAttribute): Float32Array | undefined => {
    if (name === 'vertexGreen') {
      const colour = findAttribute('COLOR', 0, VERTEX_FORMATS.colour);
      return (
        colour &&
        new Float32Array(vertexCount).map((_, n) => colour.view.getUint8(n * colour.stride + 1) / 255)
      );
    }
    const texcoord = findAttribute('TEXCOORD', TEXCOORD_BY_ATTRIBUTE[name], VERTEX_FORMATS.texcoord);
    const transform = mesh.uvTransforms[TEXCOORD_BY_ATTRIBUTE[name]];
    if (!texcoord || !transform.every(Number.isFinite)) return undefined;
    return new Float32Array(2 * vertexCount).map((_, n) => {
      const quantised = texcoord.view.getUint16((n >> 1) * texcoord.stride + 2 * (n & 1), true);
      return (quantised / 65535) * transform[2 * (n & 1) + 1] + transform[2 * (n & 1)];
    });
  };
  return {
    ...Object.fromEntries(attributes.map((name) => [name, decodeAttribute(name)])),
    positions,
    normals,
    indices,
  };
}

/** Reads one signed, normalised 16-bit component of a vertex's element. */
function readSnorm16({ view, stride }: AttributeView, vertex: number, component: number): number {
  return Math.max(view.getInt16(vertex * stride + 2 * component, true) / 32767, -1);
}
