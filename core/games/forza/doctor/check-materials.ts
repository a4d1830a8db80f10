/** Checks `bin.zip`, and the parent materials and shaders in it. */
import { parseBundle } from '../bundle.ts';
import { type MaterialLayer, parseMaterialLayer } from '../material.ts';
import { MaterialLibrary } from '../material-library.ts';
import { getFileKind } from './file-kinds.ts';
import type { Findings } from './findings.ts';
import type { Inspection } from './inspection.ts';

const LIBRARY_SAMPLE_SIZE = 200;
const MATERIAL_LAYER_NAME = /\.(materialbin|shaderbin)$/i;

/** Call it before the format's parser, so that an unsupported version is counted too. */
export function countBlobVersions(bundle: Uint8Array, findings: Findings): void {
  for (const { tag, major, minor } of parseBundle(bundle))
    findings.addCount('versions', `${tag} ${major}.${minor}`);
}

export function inspectMaterialLayer(bytes: Uint8Array, findings: Findings): MaterialLayer {
  if (bytes.length > 0) countBlobVersions(bytes, findings);
  const layer = parseMaterialLayer(bytes);
  for (const value of layer.parameters.values()) {
    const [[field, content]] = Object.entries(value);
    findings.addCount('parameterTypes', Array.isArray(content) ? `${field}[${content.length}]` : field);
  }
  return layer;
}

export async function checkMaterialLibrary(inspection: Inspection): Promise<MaterialLibrary | undefined> {
  const { findings } = inspection;
  const library = await inspection.checkSupportFile(
    'material-library',
    'bin.zip',
    /^bin\.zip$/i,
    MaterialLibrary.open,
  );
  if (!library) return undefined;

  const { archive } = library;
  const files = archive.entries.map((entry) => ({ path: entry.name, entry }));
  findings.addCount('archiveEntries', 'bin.zip', files.length);
  for (const file of files)
    findings.addCount('codings', `bin.zip ${getFileKind(file)}: method ${file.entry.method}`);
  const layers = files.filter(({ path }) => MATERIAL_LAYER_NAME.test(path));
  const sample = inspection.selectFiles(layers, getFileKind, LIBRARY_SAMPLE_SIZE);
  await inspection.runStage('material-library', sample, ({ path, entry }) =>
    findings.runCheck('material-library', `bin.zip/${path}`, async () =>
      inspectMaterialLayer(await archive.readEntry(entry), findings),
    ),
  );
  return library;
}
