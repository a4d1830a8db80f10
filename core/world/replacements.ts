import type { Swatch } from '../image/swatch.ts';

/** A file that replaces one tier of one far-field map, or one splat file. */
export interface ReplacementFile {
  /** Its location, for messages: the name of its directory, a slash, and its path there. */
  readonly path: string;
  /** Each `SwatchRef.path` or `SplatRef.path` that it replaces. */
  readonly targetPaths: readonly string[];
  read(signal?: AbortSignal): Promise<Uint8Array>;
  /** For a swatch only. */
  parse(bytes: Uint8Array): Swatch;
}
