/** Checks the archives and the tables that index them. These are read in full, with or without `all`. */
import { ByteReader, formatHex } from '../../../io/byte-reader.ts';
import { type ByteSource, readAllBytes } from '../../../io/byte-source.ts';
import { InputError, type Problem } from '../../../io/errors.ts';
import type { Chunk } from '../catalogue.ts';
import { parseModelIds, parsePvs } from '../pvs.ts';
import { getReportPath } from './anonymise.ts';
import { getFileKind } from './file-kinds.ts';
import type { Inspection } from './inspection.ts';

const CHUNK_FILE_NAME = /^(geochunk|chunkcontentsminizip)\d+\.\w+$/i;

/** @param openingProblems What `openCatalogue` logged. */
export async function checkArchives(
  inspection: Inspection,
  openingProblems: readonly Problem[],
): Promise<void> {
  const { catalogue, findings } = inspection;
  const failures = openingProblems.filter(({ file }) => CHUNK_FILE_NAME.test(file));
  for (const { file, reason } of failures) findings.recordResult('archives', file, reason);

  await inspection.runStage('archives', catalogue.chunks, async (chunk) => {
    const { archive, names } = chunk;
    if (!failures.some(({ file }) => file === archive.name)) findings.recordResult('archives', archive.name);
    const source = await catalogue.openFile(new RegExp(`^geochunk${chunk.chunkNumber}\\.minizip$`, 'i'));
    if (source) findings.addCount('versions', `minizip ${await readVersion(source)}`);
    findings.addCount('archiveEntries', archive.name, archive.entryCount);
    const chunkMap = await readChunkMap(inspection, chunk);
    for (let entry = 0; entry < archive.entryCount; entry++) {
      const path = names.getPath(entry);
      const kind = getFileKind({ path });
      const coding = archive.getSlot(entry)?.coding ?? `unreadable, method ${archive.getEntry(entry).method}`;
      const reason = archive.getEntryError(entry);
      findings.recordResult('archive-entries', reason ? getReportPath({ path, archive }) : '', reason);
      findings.addCount('codings', `${kind}: ${coding}`);
      if (chunkMap) findings.addCount('chunkMapTypes', `${kind}: ${chunkMap[4 * entry + 3]}`);
    }
  });
}

/** An archive and an instance table both have their version after a four-byte signature. */
async function readVersion(source: ByteSource): Promise<number> {
  return new ByteReader(await source.read(4, 4)).u32();
}

async function readChunkMap(
  inspection: Inspection,
  { chunkNumber, archive, files }: Chunk,
): Promise<Uint8Array | undefined> {
  const pattern = new RegExp(`^chunkmap${chunkNumber}\\.dat$`, 'i');
  return inspection.checkSupportFile('chunk-maps', `ChunkMap${chunkNumber}.dat`, pattern, async (source) => {
    const bytes = await readAllBytes(source);
    parseModelIds(
      bytes,
      archive.entryCount,
      [...files].filter(([, { name }]) => name.type === 'cluster'),
    );
    return bytes;
  });
}

export async function checkInstanceTable(inspection: Inspection): Promise<void> {
  const { catalogue, findings } = inspection;
  await inspection.checkSupportFile('instance-table', '*.pvs', /\.pvs$/i, async (source) => {
    findings.addCount('versions', `pvs ${formatHex(await readVersion(source))}`);
    const instances = await catalogue.readInstances().catch((error) => {
      const isChunkMap = error instanceof InputError && /^chunkmap0\.dat$/i.test(error.file ?? '');
      throw isChunkMap ? new InputError(`requires ChunkMap0.dat: ${error.reason}`) : error;
    });
    // Without the tables that identify its models, only its layout can be checked.
    if (!instances) parsePvs(await readAllBytes(source));
    else if (instances.length === 0 && catalogue.files.some(({ name }) => name.type === 'cluster'))
      throw new InputError('no instance refers to a terrain model');
    for (const { hiddenSeasons } of instances ?? []) findings.addCount('hiddenSeasonMasks', hiddenSeasons);
  });
}
