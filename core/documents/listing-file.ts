/** The list of a world's files, needed because HTTP cannot list a directory. */
import * as z from 'zod';
import { parseDocument, version1Schema } from './document.ts';

/** The listing of `…/game` is `…/game.listing.json`: beside the directory, so nothing is written in a game. */
export const LISTING_SUFFIX = '.listing.json';

const listingSchema = z.strictObject({
  version: version1Schema,
  files: z.array(z.string().refine((file) => !file.split('/').includes('..'), 'leads out of the directory')),
});

export function parseListing(bytes: Uint8Array, file: string): string[] {
  return parseDocument(listingSchema, bytes, file).files;
}

export function formatListing(files: readonly string[]): string {
  return `${JSON.stringify({ version: 1, files }, undefined, 1)}\n`;
}
