/** `bin.zip`: the parent materials and shaders that give a mesh its family and its parameters their names. */
import { XMLParser } from 'fast-xml-parser';
import { ZipArchive, type ZipEntry } from '../../codecs/zip-archive.ts';
import type { ByteSource } from '../../io/byte-source.ts';
import { InputError, withFileContext, wrapLibraryErrors } from '../../io/errors.ts';
import { getBaseName } from '../../io/folder.ts';
import type { Season } from '../../world/world.ts';
import { type MaterialLayer, type ParameterValue, parseMaterialLayer } from './material.ts';

export interface ResolvedMaterial {
  /** The shader's name, which is the only reliable way to classify a mesh. */
  readonly family: string;
  /** By name: the instance's value, else its parent's, else the shader's default. */
  readonly parameters: ReadonlyMap<string, ParameterValue>;
}

/** Returns a parameter's first `count` numbers, if it has that many and they are finite. */
export function getFloatParameter(
  material: ResolvedMaterial | undefined,
  name: string,
  count: number,
): number[] | undefined {
  const value = material?.parameters.get(name);
  const floats = value && 'floats' in value ? value.floats.slice(0, count) : [];
  return floats.length === count && floats.every(Number.isFinite) ? floats : undefined;
}

/** Our limit. Real chains have one parent and one shader. */
const MAX_CHAIN_LENGTH = 8;

/** The manifest has backslashes where the zip has forward slashes, and neither keeps to one letter case. */
function normalisePath(path: string): string {
  return path.toLowerCase().replaceAll('\\', '/');
}

/** Our limit. A manifest that lists every entry of the real archive would be about 5 MB. */
const MAX_MANIFEST_BYTES = 64 * 2 ** 20;

/** Returns each entry's path by its source path. */
function parseManifest(bytes: Uint8Array): Map<string, string> {
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', processEntities: false });
  const manifest = wrapLibraryErrors(
    'not valid XML',
    () => parser.parse(new TextDecoder().decode(bytes)).AssetManifest,
  );
  if (!manifest) throw new InputError('no AssetManifest element that lists materials');
  const pathBySource = new Map<string, string>();
  for (const item of [manifest.Materials?.Material, manifest.Shaders?.Shader].flat()) {
    if (item?.Source && item.Name) pathBySource.set(normalisePath(item.Source), normalisePath(item.Name));
  }
  return pathBySource;
}

export class MaterialLibrary {
  readonly archive: ZipArchive;
  readonly #entryByPath: ReadonlyMap<string, ZipEntry>;
  readonly #pathBySource: ReadonlyMap<string, string>;
  /** Holds promises, so that concurrent calls share one read of an entry. */
  readonly #layers = new Map<ZipEntry, Promise<MaterialLayer>>();

  /** Reads the central directory and the manifest. Other entries are read on demand. */
  static async open(source: ByteSource): Promise<MaterialLibrary> {
    const archive = await ZipArchive.open(source);
    const entryByPath = new Map(archive.entries.map((entry) => [normalisePath(entry.name), entry]));
    const manifest = entryByPath.get('assetmanifest.xml');
    if (!manifest)
      throw new InputError('archive has no AssetManifest.xml that lists its materials', source.name);
    const path = archive.getEntryPath(manifest);
    if (manifest.size > MAX_MANIFEST_BYTES)
      throw new InputError(`size is ${manifest.size} bytes; the limit is ${MAX_MANIFEST_BYTES}`, path);
    const bytes = await archive.readEntry(manifest);
    return new MaterialLibrary(
      archive,
      entryByPath,
      withFileContext(path, () => parseManifest(bytes)),
    );
  }

  private constructor(
    archive: ZipArchive,
    entryByPath: ReadonlyMap<string, ZipEntry>,
    pathBySource: ReadonlyMap<string, string>,
  ) {
    this.archive = archive;
    this.#entryByPath = entryByPath;
    this.#pathBySource = pathBySource;
  }

  /** Returns `undefined` when the chain leaves `bin.zip` or ends without a shader, as a few real ones do. */
  async resolve(instance: MaterialLayer, season: Season): Promise<ResolvedMaterial | undefined> {
    const chain = [instance];
    for (let reference = normalisePath(instance.parent); chain.length < MAX_CHAIN_LENGTH; ) {
      const entry = this.#findEntry(reference, season);
      if (!entry) break;
      const pendingLayer = this.#layers.get(entry) ?? this.#readLayer(entry);
      this.#layers.set(entry, pendingLayer);
      const layer = await pendingLayer;
      chain.unshift(layer);
      if (reference.endsWith('.shaderbin')) {
        const parameters = new Map<string, ParameterValue>();
        for (const [key, value] of chain.flatMap((link) => [...link.parameters])) {
          const name = layer.names.get(key);
          if (name) parameters.set(name, value);
        }
        return { family: getBaseName(reference).replace('.shaderbin', ''), parameters };
      }
      reference = normalisePath(layer.parent);
    }
    return undefined;
  }

  #findEntry(reference: string, season: Season): ZipEntry | undefined {
    const source = reference
      .replace(/^game:\/media\//, '')
      .replace(/\.materialbin$/, '.material')
      .replace(/\/[^/]*\.shaderbin$/, '.shader');
    const path = this.#pathBySource.get(source);
    if (!path) return undefined;
    // The manifest lists only summer's parents. Inferred: the others are selected by directory.
    return (
      this.#entryByPath.get(path.replace(/^materials\//, `materials/${season}/`)) ??
      this.#entryByPath.get(path)
    );
  }

  async #readLayer(entry: ZipEntry): Promise<MaterialLayer> {
    try {
      const bytes = await this.archive.readEntry(entry);
      return withFileContext(this.archive.getEntryPath(entry), () => parseMaterialLayer(bytes));
    } catch (error) {
      // A read can fail transiently, so a rejection is not cached.
      this.#layers.delete(entry);
      throw error;
    }
  }
}
