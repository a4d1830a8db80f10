import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { ROOT, readFixture } from './files.ts';

/** Returns the files under a fixture directory by relative path. `NAME.gz` is decompressed and listed as `NAME`. */
export function readFixtureTree(directory) {
  const root = join(ROOT, 'test/fixtures', directory);
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return new Map(
    entries.map(({ parentPath, name }) => {
      const path = relative(root, join(parentPath, name)).replaceAll('\\', '/');
      const bytes = readFixture(`${directory}/${path}`);
      return path.endsWith('.gz') ? [path.slice(0, -3), new Uint8Array(gunzipSync(bytes))] : [path, bytes];
    }),
  );
}

export function parseJson(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}
