import { randomBytes } from 'node:crypto';
import { closeSync, mkdirSync, openSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync, Zip, ZipDeflate, ZipPassThrough } from 'fflate';
import { text } from '../core/io/byte-writer.ts';
import { createCellFiles } from '../examples/writers/cell.ts';
import { TRACK_DIRECTORY, writeInstall } from '../examples/writers/install.ts';
import { writeMaterialLibrary } from '../examples/writers/materials.ts';
import { CLI_PATH, createCliRunner, measurePeakRssBytes } from './cli.ts';
import { type BenchmarkRow, formatDuration, formatMegabytes, measureMedianTimes } from './measure.ts';
import { createSyntheticCells } from './synthetic-cells.ts';

/** Observed. */
const ENTRY_COUNT = 27_544;
const ARCHIVE_BYTES = 450e6;
const MANIFEST_NAME = 'AssetManifest.xml';

/** Pads the example's library with unused entries. The manifest lists all of them, which is the worst case. */
function writeFullSizeLibrary(path: string): void {
  const { [MANIFEST_NAME]: manifest, ...files } = unzipSync(writeMaterialLibrary());
  const descriptor = openSync(path, 'w');
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    writeSync(descriptor, chunk);
  });
  const addEntry = (entry: ZipPassThrough | ZipDeflate, bytes: Uint8Array): void => {
    zip.add(entry);
    entry.push(bytes, true);
  };
  for (const [name, bytes] of Object.entries(files)) addEntry(new ZipDeflate(name), bytes);
  const padding = randomBytes(Math.ceil(ARCHIVE_BYTES / ENTRY_COUNT));
  const elements = Array.from({ length: ENTRY_COUNT - Object.keys(files).length - 1 }, (_, index) => {
    const id = index.toString(16).padStart(8, '0');
    addEntry(new ZipPassThrough(`materials/_0x${id}.materialbin`), padding);
    const source = `tracks\\brio\\assets\\city\\buildings\\bld_cty_${id}\\materials\\bld_cty_${id}_wall_a.material`;
    return `    <Material Name="materials\\_0x${id}.materialbin" Source="${source}" />\r\n`;
  });
  const xml = new TextDecoder().decode(manifest).replace('</Materials>', `${elements.join('')}</Materials>`);
  addEntry(new ZipDeflate(MANIFEST_NAME), text(xml));
  zip.end();
  closeSync(descriptor);
}

/** The cost of a `bin.zip` of the real one's size, beside the example's small one. */
export async function* benchMaterialLibrary(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  for (const [path, bytes] of writeInstall(createCellFiles(createSyntheticCells().cell({ i: 0, j: 0 })))) {
    mkdirSync(dirname(join(temporaryDirectory, path)), { recursive: true });
    writeFileSync(join(temporaryDirectory, path), bytes);
  }
  const args = ['info', temporaryDirectory, '--cell', '0,0', '--json'];
  const farfield = createCliRunner(temporaryDirectory);
  const measureCommand = async (): Promise<string> => {
    const { problems } = JSON.parse(farfield(...args));
    if (problems.length > 0) throw new Error(`info --cell reported ${JSON.stringify(problems)}`);
    const [milliseconds] = await measureMedianTimes(3, () => farfield(...args));
    return `${formatMegabytes(measurePeakRssBytes([CLI_PATH, ...args]))}, ${formatDuration(milliseconds)}`;
  };
  const baseline = await measureCommand();
  const libraryPath = join(temporaryDirectory, TRACK_DIRECTORY, 'bin.zip');
  writeFullSizeLibrary(libraryPath);
  yield {
    job: `\`info --cell\`, ${formatMegabytes(statSync(libraryPath).size)} \`bin.zip\` of ${ENTRY_COUNT.toLocaleString('en')} entries`,
    ours: await measureCommand(),
    peer: `a small \`bin.zip\`: ${baseline}`,
    target: 'under 200 MB',
  };
}
