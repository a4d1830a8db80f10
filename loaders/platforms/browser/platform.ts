import { InputError } from '../../../core/io/errors.ts';
import { openHttpDirectory } from '../../io/http-directory.ts';
import { fetchDocument } from '../../io/http-file.ts';
import type { Platform } from '../../workers/thread.ts';
import { startWebWorker } from './web-worker.ts';

export const platform: Platform = {
  resolveLocation(path, baseFile) {
    // A blob or data URL has no directory, so paths in such a file are resolved against the page.
    const pageUrl = globalThis.document?.baseURI ?? location.href;
    const url = URL.parse(path, baseFile) ?? URL.parse(path, pageUrl);
    if (!url || !/^(https?|blob|data):$/.test(url.protocol)) {
      throw new InputError(
        'a page cannot read this location; use a URL, or give the loader a "resolver"',
        path,
      );
    }
    return url.href;
  },

  readDocument: fetchDocument,
  openDirectory: openHttpDirectory,

  startThread: startWebWorker,
};
