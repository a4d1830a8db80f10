import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createMemorySource } from '../../core/io/byte-source.ts';
import { listedFolder } from '../../core/io/folder.ts';

export const ROOT = join(import.meta.dirname, '../..');

export function readFixture(path) {
  return new Uint8Array(readFileSync(join(ROOT, 'test/fixtures', path)));
}

export function readFixtureDirectory(path) {
  return new Map(
    readdirSync(join(ROOT, 'test/fixtures', path)).map((name) => [name, readFixture(`${path}/${name}`)]),
  );
}

/** Creates a directory from a map of paths to bytes. Each read is recorded in `reads`. */
export function createMemoryDirectory(files, name = 'folder') {
  const reads = [];
  const directory = listedFolder(name, files.keys(), async (path) => {
    const source = createMemorySource(`${name}/${path}`, files.get(path));
    const read = (offset, length, signal) => {
      reads.push({ path, offset, length });
      return source.read(offset, length, signal);
    };
    return { ...source, read };
  });
  return { ...directory, reads };
}

const temporaryRoot = mkdtempSync(join(tmpdir(), 'farfield-test-'));
process.on('exit', () => rmSync(temporaryRoot, { recursive: true, force: true }));

/** Creates a directory that is removed when the test process ends. */
export function createTemporaryDirectory() {
  return mkdtempSync(join(temporaryRoot, 'x'));
}

/** Writes files, given as bytes, text or JSON values, and returns the directory. */
export function writeFiles(directory, files) {
  for (const [path, data] of files instanceof Map ? files : Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(
      join(directory, path),
      typeof data === 'string' || data instanceof Uint8Array ? data : JSON.stringify(data),
    );
  }
  return directory;
}
