/** Converts a cell's meshes to surfaces. */
import { alignWindingWithNormals, type Geometry, mergeGeometry } from '../../math/geometry.ts';
import { type CellId, getCellCorner } from '../../world/cells.ts';
import type { Surface } from '../../world/surface.ts';
import type { Catalogue } from './catalogue.ts';
import type { CellMaterial } from './cell-maps.ts';
import { classifyMaterial, type SurfaceMaterial } from './families.ts';
import type { ModelMesh } from './model.ts';

/** One mesh, decoded and classified. */
export interface SurfacePart {
  readonly surfaceMaterial: SurfaceMaterial;
  readonly geometry: Geometry;
}

export function decodeSurfacePart(
  mesh: ModelMesh,
  material: CellMaterial,
  cell: CellId,
  catalogue: Catalogue,
): SurfacePart {
  const surfaceMaterial = classifyMaterial(material, catalogue);
  const geometry = alignWindingWithNormals(
    mesh.decodeGeometry(getCellCorner(cell), surfaceMaterial.attributes),
  );
  return { surfaceMaterial, geometry };
}

/** Merges the parts that have the same material and the same vertex attributes. */
export function mergeSurfaceParts(parts: readonly SurfacePart[]): Surface[] {
  const batches = Map.groupBy(
    parts,
    ({ surfaceMaterial: { batchKey, attributes = [] }, geometry }) =>
      `${batchKey} ${attributes.filter((name) => geometry[name])}`,
  );
  return [...batches.values()].map((batch): Surface => {
    const { batchKey, attributes, ...surface } = batch[0].surfaceMaterial;
    return { ...surface, geometry: mergeGeometry(batch.map(({ geometry }) => geometry)) };
  });
}

export function isTerrainPart({ surfaceMaterial }: SurfacePart): boolean {
  return surfaceMaterial.family.startsWith('terr_');
}
