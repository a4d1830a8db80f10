/** Reads a rule, with the image or LUT that it names. The mod keeps its own copy of that file. */

import { encodePng } from '../../core/codecs/png.ts';
import { sha256 } from '../../core/codecs/sha256.ts';
import { MAX_NAME_LENGTH, parseRuleFile } from '../../core/documents/rule-file.ts';
import { resizeWithAlpha } from '../../core/image/resize-with-alpha.ts';
import { InputError, withFileContext } from '../../core/io/errors.ts';
import { getBaseName } from '../../core/io/folder.ts';
import type { NamedRule } from '../../core/mod/stack.ts';
import { parseCubeLut } from '../../core/rules/cube-lut.ts';
import { PRESETS } from '../../core/rules/presets.ts';
import { MAX_TEXTURE_SIZE } from '../../core/rules/tiled-texture.ts';
import { decodeImageBytes } from '../../loaders/io/node/image-file.ts';
import { locations } from '../../loaders/io/node/locations.ts';
import type { RepaintRequest } from '../protocol/requests.ts';

export interface LoadedRule extends NamedRule {
  /** By their names in the mod. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

/** Returns `undefined` if the request names no rule. Its `season` and `flatten` override the rule's. */
export async function loadRule({
  rule: path,
  preset,
  ...overrides
}: Pick<RepaintRequest, 'rule' | 'preset' | 'season' | 'flatten'>): Promise<LoadedRule | undefined> {
  const loaded: LoadedRule | undefined = path
    ? await readRuleFile(path)
    : preset && { ...PRESETS[preset], files: new Map() };
  return (
    loaded && {
      ...loaded,
      season: overrides.season ?? loaded.season,
      flatten: overrides.flatten ?? loaded.flatten,
    }
  );
}

async function readRuleFile(path: string): Promise<LoadedRule> {
  const {
    version: _,
    name,
    season,
    opacity,
    flatten,
    ...rule
  } = parseRuleFile(await locations.readDocument(path), path);
  const files = new Map<string, Uint8Array>();
  const copyFile = async (
    field: string,
    relativePath: string,
    extension: string,
    convert: typeof convertTexture,
  ): Promise<string> => {
    const location = locations.resolveLocation(relativePath, path);
    try {
      const bytes = await convert(await locations.readDocument(location), location);
      const fileName = `${await sha256(bytes)}.${extension}`;
      files.set(fileName, bytes);
      return fileName;
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${field}: ${error.message}`, path) : error;
    }
  };
  const { texture, lut } = rule.apply;
  if (texture) texture.image = await copyFile('apply.texture.image', texture.image, 'png', convertTexture);
  if (lut) rule.apply.lut = await copyFile('apply.lut', lut, 'cube', validateLut);
  const defaultName = getBaseName(path)
    .replace(/(?<=.)(\.rule)?\.json$/i, '')
    .slice(0, MAX_NAME_LENGTH);
  return { name: name ?? defaultName, season, opacity, flatten, rule, files };
}

/** Returns the image as an sRGB PNG, which every platform can decode, reduced to `MAX_TEXTURE_SIZE`. */
async function convertTexture(bytes: Uint8Array, path: string): Promise<Uint8Array> {
  const image = await decodeImageBytes(bytes, path);
  const scale = MAX_TEXTURE_SIZE / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((size) => Math.max(Math.round(size * scale), 1));
  return encodePng(scale < 1 ? resizeWithAlpha(image, width, height) : image, 'rgba');
}

async function validateLut(bytes: Uint8Array, path: string): Promise<Uint8Array> {
  withFileContext(path, () => parseCubeLut(bytes));
  return bytes;
}
