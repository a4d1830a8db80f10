/** The journal of an unfinished store: a header line, then one line for each part whose tiles are on disk. */
import { createHash } from 'node:crypto';
import { appendFile, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { UNFINISHED_FILE } from '../../core/documents/store-file.ts';
import { InputError } from '../../core/io/errors.ts';
import { writeOutput } from '../../loaders/io/node/output-file.ts';
import type { TileJob } from '../../loaders/vtex/node/encode-tiles.ts';

const headerSchema = z.object({ command: z.enum(['bake', 'pack']) });
const recordSchema = z.object({
  /** The result of `hashTileJob`. */
  key: z.string(),
  /** Each tile's CRC and stored length in bytes. */
  tiles: z.array(z.tuple([z.int(), z.int().positive()])),
});

export type StoreCommand = z.output<typeof headerSchema>['command'];
export type PartRecord = z.output<typeof recordSchema>;

/** Matches a temporary file of `writeOutput`, and captures its target's name. */
const TEMPORARY_NAME = /^(.+)\.[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.tmp$/;

/** Hashes every input of `encodeTiles`, so equal keys give equal tiles wherever the sources came from. */
export function hashTileJob({ level, window, sources }: TileJob): string {
  const hash = createHash('sha1').update(JSON.stringify([level, window]));
  for (const { layer, encoding, texels, swatch } of sources) {
    const { format, width, height, isSrgb, data } = swatch;
    hash.update(JSON.stringify([layer, encoding, texels, format, width, height, isSrgb])).update(data);
  }
  return hash.digest('base64url');
}

/**
 * Returns the journal's records up to the first invalid line, and removes the temporary files of a killed run.
 * Throws if `directory` has other files but no journal, or a journal of the other command.
 *
 * @param outputNames The files besides the journal that `command` writes with `writeOutput`.
 */
export async function recoverJournal(
  directory: string,
  command: StoreCommand,
  outputNames: readonly string[],
): Promise<PartRecord[]> {
  await mkdir(directory, { recursive: true });
  const names = await readdir(directory);
  const temporaryNames = names.filter((name) =>
    [UNFINISHED_FILE, ...outputNames].includes(TEMPORARY_NAME.exec(name)?.[1] ?? ''),
  );
  const hasJournal = names.includes(UNFINISHED_FILE);
  if (!hasJournal && names.length > temporaryNames.length)
    throw new InputError('the output directory is not empty; choose a new one', directory);

  const text = hasJournal ? await readFile(join(directory, UNFINISHED_FILE), 'utf8') : '';
  const [headerLine, ...recordLines] = text.split('\n');
  const header = parseLine(headerSchema, headerLine);
  if (header && header.command !== command)
    throw new InputError(
      `the output directory holds an unfinished vtex ${header.command}; finish it, or choose a new directory`,
      directory,
    );
  for (const name of temporaryNames) await rm(join(directory, name));
  const records: PartRecord[] = [];
  for (const line of recordLines) {
    const record = parseLine(recordSchema, line);
    if (!record) break;
    records.push(record);
  }
  return records;
}

/** Replaces the journal atomically. */
export function writeJournal(
  directory: string,
  command: StoreCommand,
  records: readonly PartRecord[],
): Promise<void> {
  return writeOutput(join(directory, UNFINISHED_FILE), [{ command }, ...records].map(formatLine).join(''));
}

export function appendRecord(directory: string, record: PartRecord): Promise<void> {
  return appendFile(join(directory, UNFINISHED_FILE), formatLine(record));
}

function formatLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

/** Returns `undefined` for a truncated or corrupt line. */
function parseLine<T>(schema: z.ZodType<T>, line: string): T | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
