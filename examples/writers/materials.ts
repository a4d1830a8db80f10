/** Material instances, and the `bin.zip` that they refer to. */

import { zipSync } from 'fflate';
import { crc32 } from '../../core/codecs/crc.ts';
import { PARAMETER_BY_MAP } from '../../core/games/forza/cell-maps.ts';
import { INTEGER_TYPE, type ParameterValue, TEXTURE_TYPE } from '../../core/games/forza/material.ts';
import { type Fields, f32, list, str7, text, u8, u32, zeros } from '../../core/io/byte-writer.ts';
import { type RoadSlot, UPPER_LAYERS } from '../../core/shading/roads.ts';
import { writeBundle } from './bundle.ts';

const FAMILIES = [
  'terr_mega',
  'uber_megaroad',
  'uber_road',
  'environment_plot',
  'uber_roaddecal',
  'uber_water',
  'ocean',
  'uber_roaddecalretro',
] as const;
export type Family = (typeof FAMILIES)[number];

const DECAL_TEXTURES = { colour: 'DecalDiffuseATexture', normal: 'DecalNormalA', mask: 'DecalMaskATexture' };

/** Each family's texture parameters. The country road's is invented, as the game's is unknown. */
export const TEXTURE_PARAMETERS: Partial<Record<Family, Partial<Record<RoadSlot, string>>>> = {
  uber_megaroad: { tint: 'Blend' },
  uber_road: {
    ...Object.fromEntries(
      ['', ...UPPER_LAYERS].flatMap((suffix) => [
        [`colour${suffix}`, `UberRoad${suffix || 'A'}DiffuseTexture`],
        [`normal${suffix}`, `UberRoad${suffix || 'A'}NormalTexture`],
      ]),
    ),
    weights: 'BlendTexture',
    overlay: 'TintTexture',
  },
  environment_plot: { colour: 'DiffAlphaTex_A', normal: 'NormHeightTex_A', roughness: 'RoughMetAoPorTex_A' },
  uber_roaddecal: DECAL_TEXTURES,
  uber_roaddecalretro: DECAL_TEXTURES,
};

const DECAL_CONSTANTS = [
  'RoadUVMultiplierA',
  'AlphaMask',
  'AlphaFadeOnOff',
  'PerObjectTint0OnOff',
  'ObjectTintColor',
];

const CONSTANT_PARAMETERS: Partial<Record<Family, readonly string[]>> = {
  uber_road: [
    ...['A', ...UPPER_LAYERS].flatMap((layer) =>
      ['UVSet', 'UVTiling', 'WorldUVScale'].map((name) => `UberRoad${layer}${name}`),
    ),
    ...['Blend2', 'Blend3', 'Blend4', 'BlendShuffle', 'BlendSmoothness'],
  ],
  environment_plot: [
    'Uv0Offset',
    'BaseColorAlpha_A_UVTiling',
    'NormalHeight_A_UVTiling',
    'RoughMetAoPoros_A_UVTiling',
  ],
  uber_roaddecal: DECAL_CONSTANTS,
  uber_roaddecalretro: DECAL_CONSTANTS,
  uber_water: ['ExtinctionA', 'ScatteringA', 'InScatterColourA'],
};

function listParameterNames(family: Family): string[] {
  return [
    ...Object.values(PARAMETER_BY_MAP),
    'BlendMapScale',
    'BlendMapOffset',
    ...Object.values(TEXTURE_PARAMETERS[family] ?? {}),
    ...(CONSTANT_PARAMETERS[family] ?? []),
  ];
}

const VECTOR_TYPE = 0;

/** As in the game, a key differs from family to family, and is not its name's hash. */
function getParameterKey(family: string, name: string): number {
  return crc32(`${family} ${name}`);
}

function encodeValue(value: ParameterValue): [type: number, payload: Fields] {
  if ('floats' in value) return [VECTOR_TYPE, f32(...value.floats)];
  if ('integer' in value) return [INTEGER_TYPE, u32(value.integer >>> 0)];
  return [TEXTURE_TYPE, [str7(''), u32(value.textureHash)]];
}

function createParameterBlob(family: string, values: Readonly<Record<string, ParameterValue>>) {
  const records = Object.entries(values).map(([name, value]): Fields => {
    const [type, payload] = encodeValue(value);
    return [u8(3, 4), u32(getParameterKey(family, name)), u8(0, type), zeros(16), payload];
  });
  return { tag: 'MTPR', version: [2, 0], data: [u8(records.length), records, zeros(12)] } as const;
}

/** @param values Textures, integers, and vectors of four floats. */
export function writeMaterialInstance(
  family: string,
  values: Readonly<Record<string, ParameterValue>>,
): Uint8Array {
  const parent = str7(`Game:\\Media\\Tracks\\Brio\\Materials\\${family}.materialbin`);
  return writeBundle([{ tag: 'MATI', version: [1, 0], data: parent }, createParameterBlob(family, values)]);
}

export function writeMaterialLibrary(): Uint8Array {
  const files: Record<string, Uint8Array> = {};
  const materials: string[] = [];
  const shaders: string[] = [];
  for (const [index, family] of FAMILIES.entries()) {
    const shader = str7(`Game:\\Media\\_library\\shaders\\${family}\\${family}.shaderbin`);
    const names = list(
      listParameterNames(family).map((name) => [
        u32(crc32(name)),
        str7(name),
        u32(getParameterKey(family, name)),
        u8(0),
      ]),
    );
    files[`materials/_0x${index}.materialbin`] = writeBundle([
      { tag: 'MATL', version: [1, 2], data: [shader, str7(''), str7('')] },
      createParameterBlob(family, {}),
    ]);
    files[`shaders/_0x${index}/${family}.shaderbin`] = writeBundle([
      { tag: 'PARM', version: [1, 2], data: names },
    ]);
    materials.push(
      `<Material Name="materials\\_0x${index}.materialbin" Source="tracks\\brio\\materials\\${family}.material" />`,
    );
    shaders.push(
      `<Shader Name="shaders\\_0x${index}\\${family}.shaderbin" Source="_library\\shaders\\${family}.shader" />`,
    );
  }
  const manifest = `\uFEFF<AssetManifest><Shaders>${shaders.join('')}</Shaders><Materials>${materials.join('')}</Materials></AssetManifest>`;
  return zipSync({ ...files, 'AssetManifest.xml': text(manifest) }, { mtime: new Date(2000, 0) });
}
