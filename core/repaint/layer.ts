import type { EditEntry, ImageEntry, TileEntry } from '../documents/mod-file.ts';
import type { Grid } from './edit.ts';
import type { TileTexels } from './stored-edit.ts';

/** An edit of a mod, with access to its texels. Tiles are named by their contents, so the entry determines the paint. */
export type Layer = EditEntry & {
  /** Set if the edit is left out of the near field. */
  readonly isFarOnly?: boolean | undefined;
  readTile(tile: TileEntry): Promise<TileTexels>;
  /** Returns a file that `rule` names. */
  readFile(name: string): Promise<Uint8Array>;
};

export function getTileGrid({ origin, texelMetres }: ImageEntry, { x, y, width, height }: TileEntry): Grid {
  return {
    origin: [origin[0] + x * texelMetres[0], origin[1] - y * texelMetres[1]],
    texelMetres,
    width,
    height,
  };
}
