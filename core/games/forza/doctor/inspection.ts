/** The state that the checks share, and the choice of which files they read. */

import type { ByteSource } from '../../../io/byte-source.ts';
import { InputError } from '../../../io/errors.ts';
import type { InspectionOptions } from '../../../world/diagnosis.ts';
import type { Catalogue, GameFile } from '../catalogue.ts';
import { getReportPath } from './anonymise.ts';
import { type CheckName, Findings } from './findings.ts';

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * Returns one item from each of `count` equal intervals. The offset within the interval varies, because a
 * constant stride could select the same season or level of detail every time.
 */
export function sampleEvenly<T>(items: readonly T[], count: number): T[] {
  if (items.length <= count) return [...items];
  return Array.from({ length: count }, (_, index) => {
    const [start, end] = [index, index + 1].map((bound) => Math.floor((bound * items.length) / count));
    return items[start + Math.floor(((index * GOLDEN_RATIO) % 1) * (end - start))];
  });
}

export class Inspection {
  readonly findings = new Findings();
  readonly catalogue: Catalogue;
  readonly #options: InspectionOptions;

  constructor(catalogue: Catalogue, options: InspectionOptions) {
    this.catalogue = catalogue;
    this.#options = options;
  }

  selectSample<T>(items: readonly T[], sampleSize: number): T[] {
    return sampleEvenly(items, this.#options.all ? items.length : sampleSize);
  }

  /** Samples each kind of file separately, so that a rare kind is not missed. */
  selectFiles<File extends Pick<GameFile, 'path'>>(
    files: readonly File[],
    getKind: (file: File) => string,
    filesPerKind: number,
  ): File[] {
    const sorted = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
    return [...Map.groupBy(sorted, getKind).values()].flatMap((kind) =>
      this.selectSample(kind, filesPerKind),
    );
  }

  /** Visits one item at a time, which keeps memory flat and the report deterministic. */
  async runStage<T>(
    stage: CheckName,
    items: readonly T[],
    visit: (item: T) => Promise<unknown>,
  ): Promise<void> {
    const { signal, onProgress } = this.#options;
    for (const [index, item] of items.entries()) {
      signal?.throwIfAborted();
      await visit(item);
      onProgress?.(stage, index + 1, items.length);
    }
    signal?.throwIfAborted();
  }

  /** Checks a file that lies beside the archives. An install must have it, and an extracted world may lack it. */
  async checkSupportFile<T>(
    name: CheckName,
    subject: string,
    pattern: RegExp,
    inspect: (source: ByteSource) => Promise<T>,
  ): Promise<T | undefined> {
    const pendingSource = this.catalogue.openFile(pattern);
    if (this.catalogue.isExtracted && !(await pendingSource.catch(() => true))) return undefined;
    return this.findings.runCheck(name, subject, async () => {
      const source = await pendingSource;
      if (!source) throw new InputError('file is missing');
      return inspect(source);
    });
  }

  /** Reads each file, and records whether `inspect` accepts it. `path` is safe to put in the report. */
  checkFiles<File extends GameFile>(
    name: CheckName,
    files: readonly File[],
    inspect: (bytes: Uint8Array, file: File, path: string) => unknown,
  ): Promise<void> {
    return this.runStage(name, files, (file) => {
      const path = getReportPath(file);
      return this.findings.runCheck(name, path, async () => inspect(await file.read(), file, path));
    });
  }
}
