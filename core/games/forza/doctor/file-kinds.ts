import { getBaseName } from '../../../io/folder.ts';
import { parseTerrainName } from '../names.ts';
import { LAYER_FILE_NAME, SPLAT_FILE_NAME } from '../near-field-names.ts';

/** Returns the label under which a file is sampled and counted. A file that Farfield does not read gives its extension. */
export function getFileKind({ path }: { readonly path: string }): string {
  const terrainName = parseTerrainName(path);
  if (terrainName) {
    const scope = terrainName.isRegion ? 'region' : 'cell';
    if (terrainName.type === 'swatch') return `${scope} ${terrainName.kind} q${terrainName.tier}`;
    return `${scope} ${terrainName.isProxy ? 'distant model' : 'model'}`;
  }
  const name = getBaseName(path).toLowerCase();
  if (SPLAT_FILE_NAME.test(name)) return 'splat';
  const layer = LAYER_FILE_NAME.exec(name);
  if (layer) return `layer ${getLayerMap(layer[1])} ${layer[2]}.${layer[3]}`;
  return `other ${/\.\w+$/.exec(name) ?? 'file'}`;
}

/** Returns which of a ground layer's maps a texture is, such as `diffuse`. */
export function getLayerMap(textureName: string): string {
  return /_(diffuse|normal|roughness|height)$/.exec(textureName)?.[1] ?? 'unknown';
}
