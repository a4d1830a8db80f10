/** Selects the files, and the meshes in them, that make a cell at a LOD in a season. */
import type { ProblemLog } from '../../io/errors.ts';
import { COARSEST_MESH_LOD } from '../../world/world.ts';
import type { CatalogueFile } from './catalogue.ts';
import { type ModelMesh, selectFinestLodMeshes } from './model.ts';
import type { Instance } from './pvs.ts';

export type ReadModel = (file: CatalogueFile) => Promise<ModelMesh[]>;

export interface MeshSelection {
  readonly meshes: readonly (readonly [modelPath: string, mesh: ModelMesh])[];
  /** The LODs that select the same meshes. */
  readonly lodRange: readonly [finest: number, coarsest: number];
  /** False if a file could not be read. */
  readonly isComplete: boolean;
}

/** An empty band falls back to the nearer one, so that the ground has no hole. */
function getModelFile({ bands }: Instance<CatalogueFile>, lod: number): CatalogueFile {
  return (bands.slice(0, lod + 1).findLast(Boolean) ?? bands.find(Boolean)) as CatalogueFile;
}

/** A file may hold several LODs. Returns the coarsest that is no coarser than `maxLod`, or else the finest. */
function getLodMeshes(meshes: readonly ModelMesh[], maxLod: number): ModelMesh[] {
  for (let lod = maxLod; lod >= 0; lod--) {
    if (meshes.some((mesh) => mesh.isInLod(lod))) return meshes.filter((mesh) => mesh.isInLod(lod));
  }
  return selectFinestLodMeshes(meshes);
}

/**
 * @param instances Those visible in the season. Without the instance table, a file that lacks the finest LOD cannot be
 * told from another file's coarser LOD, so only the finest LOD of all `files` is certain to cover the ground once.
 */
export async function selectMeshes(
  {
    files,
    instances,
  }: { files: readonly CatalogueFile[]; instances: readonly Instance<CatalogueFile>[] | undefined },
  lod: number,
  readModel: ReadModel,
  log: ProblemLog,
): Promise<MeshSelection> {
  const getFiles = (candidateLod: number): CatalogueFile[] =>
    [...new Set(instances?.map((instance) => getModelFile(instance, candidateLod)) ?? files)].sort((a, b) =>
      a.path < b.path ? -1 : 1,
    );
  const selectedFiles = getFiles(lod);
  const models = await Promise.all(
    selectedFiles.map((file) => log.attempt(file.path, () => readModel(file))),
  );

  const finestMeshes = new Set(selectFinestLodMeshes(models.flatMap((meshes) => meshes ?? [])));
  const getMeshes = (candidateLod: number): MeshSelection['meshes'] =>
    selectedFiles.flatMap(({ path }, index) => {
      const model = models[index] ?? [];
      const selected = instances
        ? getLodMeshes(model, candidateLod)
        : model.filter((mesh) => finestMeshes.has(mesh));
      return selected.map((mesh) => [path, mesh] as const);
    });
  const meshes = getMeshes(lod);
  const hasSameMeshes = (candidateLod: number): boolean => {
    const [candidateFiles, candidateMeshes] = [getFiles(candidateLod), getMeshes(candidateLod)];
    return (
      candidateFiles.length === selectedFiles.length &&
      candidateFiles.every((file, index) => file === selectedFiles[index]) &&
      candidateMeshes.length === meshes.length &&
      candidateMeshes.every(([, mesh], index) => mesh === meshes[index][1])
    );
  };
  const lodRange: [number, number] = [lod, lod];
  while (lodRange[0] > 0 && hasSameMeshes(lodRange[0] - 1)) lodRange[0]--;
  while (lodRange[1] < COARSEST_MESH_LOD && hasSameMeshes(lodRange[1] + 1)) lodRange[1]++;
  return { meshes, lodRange, isComplete: !models.includes(undefined) };
}
