/** Keeps the open shot across a reload. It uses IndexedDB, because a screenshot exceeds the quota of `sessionStorage`. */
import type { ShotFiles } from '../../../services/protocol/requests.ts';
import type { MaskStroke } from './painted-mask.ts';

export interface ShotDraft {
  /** The world that the points were placed in. */
  readonly world: string;
  readonly file: File;
  readonly maskBase64: string | undefined;
  readonly maskStrokes: readonly MaskStroke[];
  readonly shot: Partial<ShotFiles['shot']>;
  readonly path: string | undefined;
  readonly isDirty: boolean;
}

const NAME = 'farfield-shot-drafts';
/** Our choice. A closed browser tab cannot delete its draft, so a later one does. */
const MAX_AGE_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

let database: Promise<IDBDatabase> | undefined;

function waitForRequest<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Returns the key of this browser tab's draft, which is the time of its first use. */
function getDraftKey(): number {
  if (sessionStorage.getItem(NAME) === null) sessionStorage.setItem(NAME, String(Date.now()));
  return Number(sessionStorage.getItem(NAME));
}

async function openDraftStore(): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open(NAME);
    request.onupgradeneeded = () => request.result.createObjectStore(NAME);
    database = waitForRequest(request);
  }
  return (await database).transaction(NAME, 'readwrite').objectStore(NAME);
}

export async function readShotDraft(): Promise<ShotDraft | undefined> {
  const store = await openDraftStore();
  store.delete(IDBKeyRange.upperBound(getDraftKey() - MAX_AGE_MILLISECONDS));
  return waitForRequest(store.get(getDraftKey()));
}

/** Deletes the draft if `draft` is undefined. */
export async function writeShotDraft(draft: ShotDraft | undefined): Promise<void> {
  const store = await openDraftStore();
  if (draft) await waitForRequest(store.put(draft, getDraftKey()));
  else await waitForRequest(store.delete(getDraftKey()));
}
