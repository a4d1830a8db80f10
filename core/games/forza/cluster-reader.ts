/** Reads the meshes that a cell or a region draws in a season, each with its resolved material. */
import type { ProblemLog } from '../../io/errors.ts';
import { SEASONS, type Season } from '../../world/world.ts';
import type { Catalogue, CatalogueFile } from './catalogue.ts';
import { type CellMaterial, formatOwnerName } from './cell-maps.ts';
import { type MeshSelection, type ReadModel, selectMeshes } from './clusters.ts';
import { parseMaterialLayer } from './material.ts';
import { MaterialLibrary } from './material-library.ts';
import type { ModelMesh } from './model.ts';
import type { ClusterName } from './names.ts';
import type { Instance } from './pvs.ts';

/** Identifies clusters that cover a cell or a region once: its own, or its proxy mesh's. */
export type ClusterGroup = Omit<ClusterName, 'type'>;

export interface ClusterRequest {
  readonly group: ClusterGroup;
  readonly season: Season;
  /** 0 to `COARSEST_MESH`. */
  readonly lod: number;
  readonly readModel: ReadModel;
}

/** Read once for the whole world, with the first cell. */
interface SharedTables {
  readonly library: MaterialLibrary | undefined;
  readonly instancesByGroup: ReadonlyMap<string, Instance<CatalogueFile>[]> | undefined;
}

function getGroupKey(group: ClusterGroup): string {
  return group.isProxy ? `proxy of ${formatOwnerName(group)}` : formatOwnerName(group);
}

export class ClusterReader {
  readonly #worldName: string;
  readonly #filesByGroup: ReadonlyMap<string, CatalogueFile<ClusterName>[]>;
  readonly #catalogue: Catalogue;
  readonly #log: ProblemLog;
  #sharedTables: Promise<SharedTables> | undefined;

  constructor(worldName: string, files: CatalogueFile<ClusterName>[], catalogue: Catalogue, log: ProblemLog) {
    this.#worldName = worldName;
    this.#filesByGroup = Map.groupBy(files, ({ name }) => getGroupKey(name));
    this.#catalogue = catalogue;
    this.#log = log;
  }

  get groups(): ClusterGroup[] {
    return [...this.#filesByGroup.values()].map(([file]) => file.name);
  }

  hasGroup(group: ClusterGroup): boolean {
    return this.#filesByGroup.has(getGroupKey(group));
  }

  /** Returns `createPart`'s result for each mesh. A mesh that fails with `InputError` is logged and left out. */
  async readParts<Part>(
    { group, season, lod, readModel }: ClusterRequest,
    createPart: (mesh: ModelMesh, material: CellMaterial, modelPath: string) => Part,
  ): Promise<Omit<MeshSelection, 'meshes'> & { parts: Part[] }> {
    this.#sharedTables ??= this.#readSharedTables();
    const { library, instancesByGroup } = await this.#sharedTables;
    const log = this.#log;
    const seasonIndex = SEASONS.indexOf(season);
    const isVisible = ({ hiddenSeasons, isDistant }: Instance<CatalogueFile>): boolean =>
      !((hiddenSeasons >> seasonIndex) & 1) && (!isDistant || group.isRegion || group.isProxy);
    const { meshes, lodRange, isComplete } = await selectMeshes(
      {
        files: this.#filesByGroup.get(getGroupKey(group)) ?? [],
        instances: instancesByGroup && (instancesByGroup.get(getGroupKey(group)) ?? []).filter(isVisible),
      },
      lod,
      readModel,
      log,
    );

    const readPart = async (modelPath: string, mesh: ModelMesh): Promise<Part> => {
      const instance =
        (await log.attempt(modelPath, () => parseMaterialLayer(mesh.getMaterialBytes(seasonIndex)))) ??
        parseMaterialLayer(new Uint8Array());
      const resolved = await log.attempt(modelPath, () => library?.resolve(instance, season));
      return createPart(mesh, { instance, resolved }, modelPath);
    };
    const results = await Promise.all(
      meshes.map(([modelPath, mesh]) => log.attempt(modelPath, () => readPart(modelPath, mesh))),
    );
    const parts = results.filter((part) => part !== undefined);
    return { parts, lodRange, isComplete: isComplete && parts.length === results.length };
  }

  async #readSharedTables(): Promise<SharedTables> {
    const [library, instances] = await Promise.all([
      this.#log.attempt('bin.zip', async () => {
        const source = await this.#catalogue.openLibrary();
        return source && MaterialLibrary.open(source);
      }),
      this.#log.attempt(this.#worldName, () => this.#catalogue.readInstances()),
    ]);
    if (!library) {
      this.#log.guess(
        this.#worldName,
        "without bin.zip, water and roads are identified by their materials' names, and maps are positioned by cell",
      );
    }
    if (!instances) {
      this.#log.guess(
        this.#worldName,
        'without the .pvs, ChunkMap0.dat and ChunkContentsMiniZip0.txt, every finest-level cluster is drawn in every season, which may double seasonal ground and leave holes at the edge of the map',
      );
    }
    const getInstanceKey = ({ bands }: Instance<CatalogueFile>): string =>
      getGroupKey(bands.find(Boolean)?.name as ClusterName);
    return { library, instancesByGroup: instances && Map.groupBy(instances, getInstanceKey) };
  }
}
