/** The compression method numbers that zip archives and GeoChunks have in common. */

export const STORED = 0;
export const DEFLATE = 8;
/** Observed in the game's zip archives. */
const ENCRYPTED = 22;

/** Neither DEFLATE nor LZ4 can expand by more than this ratio, so a larger size is rejected before allocating. */
export const MAX_EXPANSION = 1040;

/** Returns an error message if `method` is not one of `supported`. */
export function getMethodError(method: number, supported: readonly number[]): string | undefined {
  if (supported.includes(method)) return undefined;
  return method === ENCRYPTED
    ? `entry is encrypted (method ${ENCRYPTED}), and Farfield does not decrypt game files`
    : `compression method ${method} is not supported`;
}
