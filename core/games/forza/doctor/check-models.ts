/** Decodes every visible mesh of the terrain's models, and resolves its material in every season. */
import { getBaseName } from '../../../io/folder.ts';
import { alignWindingWithNormals } from '../../../math/geometry.ts';
import { getCellCorner } from '../../../world/cells.ts';
import { SEASONS } from '../../../world/world.ts';
import type { GameFile } from '../catalogue.ts';
import type { MaterialLibrary } from '../material-library.ts';
import { parseModel } from '../model.ts';
import { parseTerrainName } from '../names.ts';
import { countBlobVersions, inspectMaterialLayer } from './check-materials.ts';
import { getFileKind } from './file-kinds.ts';
import type { Inspection } from './inspection.ts';

const MODEL_SAMPLE_SIZE = 300;

/** Returns the textures, other than far-field maps, that the models' materials name. */
export async function checkModels(
  inspection: Inspection,
  library: MaterialLibrary | undefined,
): Promise<GameFile[]> {
  const { catalogue, findings } = inspection;
  const textureHashes = new Set<number>();

  const inspectInstance = async (bytes: Uint8Array, seasonIndex: number): Promise<void> => {
    const instance = inspectMaterialLayer(bytes, findings);
    const resolved = await library?.resolve(instance, SEASONS[seasonIndex]);
    // Observed: a few real chains leave bin.zip or end without a shader, so that is counted and is no failure.
    findings.addCount('shaderFamilies', resolved?.family ?? `(unresolved) ${getBaseName(instance.parent)}`);
    for (const value of (resolved ?? instance).parameters.values())
      if ('textureHash' in value) textureHashes.add(value.textureHash);
  };

  const models = catalogue.files.filter(({ name }) => name.type === 'cluster');
  const sample = inspection.selectFiles(models, getFileKind, MODEL_SAMPLE_SIZE);
  await inspection.checkFiles('models', sample, async (bytes, { name }, path) => {
    countBlobVersions(bytes, findings);
    const checkedInstances = new Set<Uint8Array>();
    for (const mesh of parseModel(bytes)) {
      const geometry = mesh.decodeGeometry(getCellCorner(name.cell));
      findings.addCount(
        'windings',
        alignWindingWithNormals(geometry) === geometry ? 'clockwise' : 'counterclockwise',
      );
      for (const seasonIndex of SEASONS.keys()) {
        const instance = mesh.getMaterialBytes(seasonIndex);
        if (checkedInstances.has(instance)) continue;
        checkedInstances.add(instance);
        await findings.runCheck('material-instances', path, () => inspectInstance(instance, seasonIndex));
      }
    }
  });
  return [...textureHashes]
    .flatMap((hash) => catalogue.findTexture(hash))
    .filter(({ path }) => !parseTerrainName(path));
}
