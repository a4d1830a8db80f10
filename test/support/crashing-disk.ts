/** An in-memory track directory that records what has been flushed, and can crash at any step. */
import { posix } from 'node:path';
import { createMemorySource } from '../../core/io/byte-source.ts';
import { InputError } from '../../core/io/errors.ts';

const isJournalPath = (path) => path.startsWith('farfield-');
const getPath = (name) => posix.join('farfield-journal', name);

export class Crash extends Error {}

/** Which unflushed data survives a crash: the journal's directory entries, its files' bytes, and the archives' bytes. */
export const CRASH_OUTCOMES = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => ({
  names: bits & 1,
  bytes: bits & 2,
  archives: bits & 4,
}));

export class CrashingDisk {
  stepCount = 0;
  /** At 0, no file can be created. */
  freeBytes = Number.POSITIVE_INFINITY;
  /** Called before each step. If it throws, a write is left torn. */
  onStep = () => {};

  constructor(files) {
    const createFile = (bytes) => ({ bytes, flushed: bytes });
    const entries = [...files].map(([path, bytes]) => [path, createFile(bytes)]);
    this.gameFiles = new Map(entries.filter(([path]) => !isJournalPath(path)));
    this.journalFiles = new Map(entries.filter(([path]) => isJournalPath(path)));
    this.flushedJournalFiles = new Map(this.journalFiles);
    const getAllFiles = () => new Map([...this.gameFiles, ...this.journalFiles]);
    this.directory = {
      name: 'track',
      list: async (path) => {
        const descendants = [...getAllFiles().keys()].filter(
          (name) => path === '' || name.startsWith(`${path}/`),
        );
        const parts = descendants.map((name) => name.slice(path === '' ? 0 : path.length + 1).split('/'));
        return [
          ...new Map(
            parts.map(([name, childName]) => [name, { name, isFolder: Boolean(childName) }]),
          ).values(),
        ];
      },
      open: async (path) => {
        const file = getAllFiles().get(path);
        const createSource = () => createMemorySource(`track/${path}`, file.bytes);
        return file && { ...createSource(), read: (offset, length) => createSource().read(offset, length) };
      },
    };
  }

  /** Returns the files as they would be found after a crash. */
  getFilesAfterCrash({ names, bytes, archives } = CRASH_OUTCOMES.at(-1)) {
    const getSurvivingFiles = (files, keepsUnflushed) =>
      [...files].map(([path, file]) => [path, keepsUnflushed ? file.bytes : file.flushed]);
    return new Map([
      ...getSurvivingFiles(this.gameFiles, archives),
      ...getSurvivingFiles(names ? this.journalFiles : this.flushedJournalFiles, bytes),
    ]);
  }

  #runStep(applyWrite, applyTornWrite) {
    try {
      this.onStep(this.stepCount++);
    } catch (error) {
      applyTornWrite?.();
      throw error;
    }
    applyWrite();
  }

  async getFreeBytes() {
    return this.freeBytes;
  }

  async create(name, bytes) {
    if (this.freeBytes === 0) throw new InputError('the disk is full', name);
    const createWrite = (length) => () =>
      this.journalFiles.set(getPath(name), {
        bytes: bytes.slice(0, length),
        flushed: new Uint8Array(),
      });
    this.#runStep(createWrite(bytes.length), createWrite(bytes.length >> 1));
  }

  async rename(from, to) {
    this.#runStep(() =>
      this.journalFiles.set(getPath(to), this.journalFiles.get(getPath(from))).delete(getPath(from)),
    );
  }

  async remove(name) {
    this.#runStep(() => this.journalFiles.delete(getPath(name)));
  }

  async flush(name) {
    const file = this.journalFiles.get(getPath(name));
    this.#runStep(() =>
      name === ''
        ? Object.assign(this, { flushedJournalFiles: new Map(this.journalFiles) })
        : Object.assign(file, { flushed: file.bytes }),
    );
  }

  async openArchive(name) {
    const file = this.gameFiles.get(name);
    const createWrite = (offset, bytes, isWritten) => () => {
      file.bytes = file.bytes.slice();
      for (let position = 0; position < bytes.length; position += 512)
        if (isWritten(position / 512))
          file.bytes.set(bytes.subarray(position, position + 512), offset + position);
    };
    return {
      write: async (offset, bytes) =>
        this.#runStep(
          createWrite(offset, bytes, () => true),
          createWrite(offset, bytes, (sector) => sector % 2 === 0),
        ),
      flush: async () => this.#runStep(() => Object.assign(file, { flushed: file.bytes })),
    };
  }
}
