import { LISTING_SUFFIX, parseListing } from '../../core/documents/listing-file.ts';
import { createMemorySource } from '../../core/io/byte-source.ts';
import { InputError } from '../../core/io/errors.ts';
import { type Folder, listedFolder } from '../../core/io/folder.ts';
import { isZipPath, openModArchive } from '../../core/mod/open-mod-archive.ts';
import { createHttpFileOpener, fetchDocument } from './http-file.ts';
import type { DirectoryPurpose } from './platform.ts';

export async function openHttpDirectory(location: string, purpose: DirectoryPurpose): Promise<Folder> {
  const url = location.replace(/\/+$/, '');
  if (purpose === 'replacements' && isZipPath(url.replace(/[?#].*/, '')))
    return openModArchive(createMemorySource(url, await fetchDocument(url)));
  const open = createHttpFileOpener(url, url);
  if (purpose === 'vtex') return { name: url, list: async () => [], open };

  const listingUrl = url + LISTING_SUFFIX;
  const bytes = await fetchDocument(listingUrl).catch((error: InputError) => {
    const advice = 'a world on a web server needs this listing, which "farfield info --write-listing" makes';
    throw new InputError(`${error.reason}; ${advice}`, listingUrl);
  });
  return listedFolder(url, parseListing(bytes, listingUrl), open);
}
