import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError } from '../core/io/errors.ts';

import { createDirectoryAtomically, requireOutsideGames } from '../loaders/io/node/output-file.ts';
import { getCacheDirectory } from '../services/documents/cache-directory.ts';
import { createProgressPrinter, type OutputOptions, printResult } from './terminal.ts';

/** Increment it whenever the generator's output changes, to invalidate cached copies. */
const ISLAND_REVISION = 8;

/** Returns the example island's directory, which is generated on first use. */
export async function getExampleDirectory(): Promise<string> {
  const directory = join(getCacheDirectory(), `island-${ISLAND_REVISION}`);
  if (existsSync(directory)) return directory;
  const { writeIsland } = await import('../examples/island/island.ts');
  await createDirectoryAtomically(directory, (temporaryPath) =>
    writeIsland(temporaryPath, createProgressPrinter),
  );
  return directory;
}

export async function runExampleCommand(options: OutputOptions & { readonly out: string }): Promise<void> {
  const out = resolve(options.out);
  if (existsSync(out)) throw new InputError('the output path already exists; name a new directory', out);
  await requireOutsideGames(out);
  const cachedDirectory = await getExampleDirectory();
  await createDirectoryAtomically(out, (temporaryPath) =>
    cp(cachedDirectory, temporaryPath, { recursive: true }),
  );
  printResult(options, { out }, () => [`Wrote ${out}`]);
}
