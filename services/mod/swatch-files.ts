/** The files under a mod's `tracks/`. Only a file whose hash the build file lists is ever replaced or deleted. */
import { statSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../../core/codecs/sha256.ts';
import { BUILD_FILE, type BuildFile, readBuildFile } from '../../core/documents/build-file.ts';
import { SWATCH_PATH } from '../../core/documents/mod-file.ts';
import { InputError, type ProblemLog } from '../../core/io/errors.ts';
import {
  getFileFingerprint,
  openDiskDirectory,
  readFileIfExists,
  toDiskInputError,
} from '../../loaders/io/node/disk-directory.ts';
import { replaceFile } from '../../loaders/io/node/output-file.ts';

/** Our choice. Writes wait until they are this many times the build file's size, so that saving it costs a bounded fraction. */
const MIN_BATCH_RATIO = 2;

/** Our choice: the most work that a kill loses when few or small swatches are written. */
const MAX_UNSAVED_MILLISECONDS = 10_000;

/** The suffix of `replaceFile`'s temporary files. */
const TEMPORARY_SUFFIX = /\.[\da-f-]{36}\.tmp$/;

export const FOREIGN_FILE_REASON =
  'existing file was not written by this mod, or was modified since; move it, or choose another output directory';

/** The build files that this thread last finished. Validating one again would slow each stroke in a large mod. */
const finishedByDirectory = new LRUCache<string, { readonly build: BuildFile; readonly json: string }>({
  max: 4,
  maxSize: 64 * 2 ** 20,
  sizeCalculation: ({ json }) => json.length,
});

/** Every `name` is a path in the mod. */
export class SwatchFiles {
  readonly #directory: string;
  readonly #build: BuildFile;
  #savedJson: string;
  #savedTime = performance.now();
  #pendingWrites: { name: string; bytes: Uint8Array; hash: string }[] = [];

  /** @param version1Swatches What a version 1 mod file lists, for a directory that has no build file. */
  static async open(directory: string, version1Swatches?: BuildFile['swatches']): Promise<SwatchFiles> {
    const last = finishedByDirectory.get(directory);
    finishedByDirectory.delete(directory);
    const bytes = last && (await readFileIfExists(join(directory, BUILD_FILE)));
    if (last && bytes && new TextDecoder().decode(bytes) === last.json)
      return new SwatchFiles(directory, last.build, last.json);
    const build = await readBuildFile(await openDiskDirectory(directory), version1Swatches);
    return new SwatchFiles(directory, build, JSON.stringify(build));
  }

  private constructor(directory: string, build: BuildFile, json: string) {
    this.#directory = directory;
    this.#build = build;
    this.#savedJson = json;
  }

  /** The caller updates it in place, and it is saved with the swatches. */
  get build(): BuildFile {
    return this.#build;
  }

  /** Saves the build file, which must not be changed afterwards. */
  async finish(): Promise<void> {
    await this.#saveBuildFile();
    finishedByDirectory.set(this.#directory, { build: this.#build, json: this.#savedJson });
  }

  /** Returns whether the mod wrote the file, and it still has `hash`. It is read only if its fingerprint has changed. */
  async hasHash(name: string, hash: string): Promise<boolean> {
    if (!this.#isListed(name, hash)) return false;
    const fingerprint = this.#getFingerprint(name);
    const { swatches, fingerprints } = this.#build;
    if (fingerprint !== undefined && fingerprint === fingerprints[name] && swatches[name].length === 1)
      return true;
    if ((await this.#readHash(name)) !== hash) return false;
    this.#setHash(name, hash, fingerprint);
    return true;
  }

  /** Queues a write. Throws if it would replace a file that the mod did not write. */
  async queueWrite(name: string, bytes: Uint8Array, hash: string): Promise<void> {
    if (!SWATCH_PATH.test(name))
      throw new InputError(
        'swatch path is not valid in a mod; expected a .pb, .swatchbin or .mtxmoddxt file under tracks/',
        name,
      );
    const existingHash = await this.#readHash(name);
    if (existingHash && !this.#isListed(name, existingHash))
      throw new InputError(FOREIGN_FILE_REASON, join(this.#directory, name));
    if (existingHash === hash) return this.#setHash(name, hash, this.#getFingerprint(name));
    this.#build.swatches[name] = existingHash ? [existingHash, hash] : [hash];
    delete this.#build.fingerprints[name];
    this.#pendingWrites.push({ name, bytes, hash });
  }

  async flushIfDue(): Promise<void> {
    const pendingBytes = this.#pendingWrites.reduce((sum, { bytes }) => sum + bytes.length, 0);
    const isOverdue = (): boolean => performance.now() - this.#savedTime > MAX_UNSAVED_MILLISECONDS;
    if (pendingBytes >= MIN_BATCH_RATIO * this.#savedJson.length || isOverdue()) await this.flush();
    if (isOverdue()) await this.#saveBuildFile();
  }

  /** Saves the old and new hashes first, so that the next build can recover from a crash at any point. */
  async flush(): Promise<void> {
    const writes = this.#pendingWrites.splice(0);
    if (writes.length === 0) return;
    await this.#saveBuildFile();
    // No write may still be running when an error releases the mod's lock.
    const results = await Promise.allSettled(
      writes.map(async ({ name, bytes, hash }) => {
        await replaceFile(join(this.#directory, name), bytes);
        this.#setHash(name, hash, this.#getFingerprint(name));
      }),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  /** Deletes each file that the mod wrote and that is not in `usedNames`, and returns their names. */
  async removeUnused(usedNames: ReadonlySet<string>, log: ProblemLog): Promise<string[]> {
    const removed: string[] = [];
    for (const name of Object.keys(this.#build.swatches).filter((listed) => !usedNames.has(listed))) {
      const path = join(this.#directory, name);
      const existingHash = await this.#readHash(name);
      if (existingHash && this.#isListed(name, existingHash)) {
        await this.#remove(name);
        removed.push(name);
      } else if (existingHash)
        log.guess(
          path,
          'no edit affects this swatch any more, but the file was modified after the mod wrote it, so it is not deleted',
        );
      delete this.#build.swatches[name];
      delete this.#build.fingerprints[name];
    }
    return removed;
  }

  /** Deletes the temporary files that a killed build left. A swatch has no fingerprint until its write has finished. */
  async removeTemporaryFiles(): Promise<void> {
    const { swatches, fingerprints } = this.#build;
    const unfinishedNames = new Set(Object.keys(swatches).filter((name) => !fingerprints[name]));
    for (const directory of new Set(unfinishedNames.values().map((name) => posix.dirname(name))))
      for (const fileName of await readdir(join(this.#directory, directory)).catch(() => [])) {
        const name = `${directory}/${fileName}`;
        if (TEMPORARY_SUFFIX.test(name) && unfinishedNames.has(name.replace(TEMPORARY_SUFFIX, '')))
          await this.#remove(name);
      }
  }

  /** Does nothing if the build file is unchanged. */
  async #saveBuildFile(): Promise<void> {
    const json = JSON.stringify(this.#build);
    if (json !== this.#savedJson) await replaceFile(join(this.#directory, BUILD_FILE), json);
    this.#savedJson = json;
    this.#savedTime = performance.now();
  }

  async #remove(name: string): Promise<void> {
    const path = join(this.#directory, name);
    await rm(path, { force: true }).catch((error) => Promise.reject(toDiskInputError(error, path)));
  }

  #isListed(name: string, hash: string): boolean {
    return this.#build.swatches[name]?.includes(hash) ?? false;
  }

  #setHash(name: string, hash: string, fingerprint: string | undefined): void {
    this.#build.swatches[name] = [hash];
    if (fingerprint !== undefined) this.#build.fingerprints[name] = fingerprint;
  }

  async #readHash(name: string): Promise<string | undefined> {
    const bytes = await readFileIfExists(join(this.#directory, name));
    return bytes && sha256(bytes);
  }

  /** Synchronous, since a build checks thousands of files and a round trip to the thread pool costs more than the call. */
  #getFingerprint(name: string): string | undefined {
    try {
      return getFileFingerprint(statSync(join(this.#directory, name)));
    } catch {
      return undefined;
    }
  }
}
