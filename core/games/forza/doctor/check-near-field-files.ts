/** Parses splat files and ground layers. The parsers enforce that each file ends where its grammar says. */

import { scanWeightTile } from '../../../codecs/splat-weights.ts';
import { ByteReader, formatHex } from '../../../io/byte-reader.ts';
import { getBaseName } from '../../../io/folder.ts';
import type { Splat } from '../../../shading/splat.ts';
import type { WeightEdgeReport } from '../../../world/diagnosis.ts';
import type { GameFile } from '../catalogue.ts';
import { LAYER_PARTS, type LayerPart, parseColourLayer, parseHeightLayer } from '../ground-layer.ts';
import { LAYER_FILE_NAME } from '../near-field-names.ts';
import { parseSplat } from '../splat.ts';
import { getFileKind, getLayerMap } from './file-kinds.ts';
import type { Findings } from './findings.ts';
import type { Inspection } from './inspection.ts';
import { getBlockKind } from './weight-decodings.ts';
import { WeightEdgeStatistics } from './weight-edges.ts';

const SPLAT_SAMPLE_SIZE = 48;
const LAYER_SAMPLE_SIZE = 24;

export async function checkNearFieldFiles(inspection: Inspection): Promise<WeightEdgeReport> {
  const { catalogue, findings } = inspection;
  const { splats = [], layers = [] } = Object.groupBy(catalogue.listNearFieldFiles(), (file) =>
    getFileKind(file) === 'splat' ? 'splats' : 'layers',
  );
  await checkGroundLayers(inspection, layers);

  const layerFileNames = new Set(layers.map(({ path }) => getBaseName(path).toLowerCase()));
  const referencedNames = new Set<string>();
  const edges = new WeightEdgeStatistics(findings);
  const sample = inspection.selectFiles(splats, getFileKind, SPLAT_SAMPLE_SIZE);
  await inspection.checkFiles('splat-files', sample, (bytes, _, path) => {
    findings.addCount('versions', `splat ${new ByteReader(bytes).u32()}`);
    const splat = parseSplat(bytes);
    countTiles(splat, findings);
    edges.checkSplat(splat, path);
    for (const name of listLayerFileNames(splat).difference(referencedNames)) {
      referencedNames.add(name);
      findings.recordResult(
        'layer-references',
        name,
        layerFileNames.has(name) ? undefined : `file is missing; ${path} names it`,
      );
    }
  });
  return edges.checkDecoding();
}

/** Returns the files that the near field needs to draw `splat`. */
function listLayerFileNames({ layers }: Splat): Set<string> {
  return new Set(
    layers.flatMap(({ name, heightName }) =>
      Object.keys(LAYER_PARTS).flatMap((part) => [`${name}_${part}.dxt`, `${heightName}_${part}.hqdxt`]),
    ),
  );
}

function countTiles({ tileData, tileOffsets }: Splat, findings: Findings): void {
  const reader = new ByteReader(tileData);
  const blockCounts = new Map<string, number>();
  for (const tileOffset of tileOffsets) {
    const { layerIndices, size } = scanWeightTile(reader.seek(tileOffset), (storedKind, offset) => {
      const kind = getBlockKind(tileData, storedKind, offset);
      blockCounts.set(kind, (blockCounts.get(kind) ?? 0) + 1);
    });
    findings.addCount('layersPerTile', layerIndices.length);
    findings.addCount('weightTileSizes', size);
  }
  for (const [kind, count] of blockCounts) findings.addCount('weightBlockKinds', kind, count);
}

function checkGroundLayers(inspection: Inspection, layers: readonly GameFile[]): Promise<void> {
  const { findings } = inspection;
  const files = layers.flatMap((file) => {
    const [, textureName, part, extension] = LAYER_FILE_NAME.exec(getBaseName(file.path).toLowerCase()) ?? [];
    const map = getLayerMap(textureName);
    // The layout of normals is unknown.
    return map === 'normal' || extension === 'hqbc3'
      ? []
      : { ...file, map, extension, part: part as LayerPart };
  });
  const sample = inspection.selectFiles(files, getFileKind, LAYER_SAMPLE_SIZE);
  return inspection.checkFiles('ground-layers', sample, (bytes, file) => {
    const { map, part, extension } = file;
    const header = new ByteReader(bytes);
    findings.addCount('versions', `layer ${header.u32()}`);
    findings.addCount('layerFlags', `${getFileKind(file)}: ${formatHex(header.u32())}`);
    const records = (map === 'height' ? parseHeightLayer : parseColourLayer)(bytes, part);
    for (const [index, { width }] of records.entries())
      findings.addCount(
        'recordWidths',
        `${map}.${extension} record ${LAYER_PARTS[part].firstRing + index}: ${width}`,
      );
  });
}
