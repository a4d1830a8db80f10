import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../../core/io/errors.ts';

export interface NamedShot {
  /** Absolute. */
  readonly path: string;
  /** The file's stem, numbered if another shot has it. */
  readonly name: string;
}

/** Expands directories to the shots in them, and drops repeats. */
export async function listShots(locations: readonly string[]): Promise<NamedShot[]> {
  const usedNames = new Set<string>();
  return [...new Set((await Promise.all(locations.map(listShotPaths))).flat())].map((path) => {
    const stem = basename(path).replace(/(\.shot)?\.json$/i, '');
    let name = stem;
    for (let suffix = 2; usedNames.has(name.toLowerCase()); suffix++) name = `${stem}-${suffix}`;
    usedNames.add(name.toLowerCase());
    return { path, name };
  });
}

async function listShotPaths(path: string): Promise<string[]> {
  const names = await readdir(path).catch(() => undefined);
  const shotNames = names?.filter((name) => /\.shot\.json$/i.test(name)).sort();
  if (shotNames?.length === 0) throw new InputError('the directory contains no .shot.json file', path);
  return shotNames?.map((name) => resolve(join(path, name))) ?? [resolve(path.replaceAll('\\', '/'))];
}
