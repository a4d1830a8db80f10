import { writeDds } from '../../core/codecs/dds.ts';
import { encodePng } from '../../core/codecs/png.ts';
import { decodeRaster } from '../../core/codecs/raster.ts';
import { InputError, type Problem, ProblemLog } from '../../core/io/errors.ts';
import { getTilesPerAxis, isOnTexture } from '../../core/streaming/clipmap/tiles.ts';
import { getTileLayer } from '../../core/vtex/tile.ts';
import { isolateChannel } from '../../core/vtex/tile-channels.ts';
import { joinTiles } from '../../core/vtex/tile-image.ts';
import { getLevelFileName } from '../../core/vtex/tile-index.ts';
import { requireOutsideGames, writeOutput } from '../../loaders/io/node/output-file.ts';
import type { ProgressOptions } from '../../loaders/vtex/node/tile-worker-pool.ts';
import { VtexTileLoader } from '../../loaders/vtex/vtex-tile-loader.ts';
import { yieldToCancellation } from '../protocol/cancellation.ts';
import type { TileSelection } from '../protocol/requests.ts';

/** Our limit on each axis: 16,384 texels. */
const MAX_TILES_PER_AXIS = 128;

/** Writes one layer of some tiles as RGBA, without their borders. A tile that is absent or broken is transparent. */
export async function writeTileFile(
  path: string,
  selection: TileSelection,
  { signal, onProgress }: ProgressOptions = {},
): Promise<{ width: number; height: number; tiles: number; problems: Problem[] }> {
  const {
    vtex,
    level,
    layer,
    channel,
    tiles: [[xa, ya], [xb, yb]],
  } = selection;
  const window = { x0: Math.min(xa, xb), y0: Math.min(ya, yb), x1: Math.max(xa, xb), y1: Math.max(ya, yb) };
  const corners = `${xa},${ya} to ${xb},${yb}`;
  if (!/\.(png|dds)$/i.test(path))
    throw new InputError('tiles must be exported as a .png or .dds file', path);
  if (!isOnTexture({ level, x: xa, y: ya }) || !isOnTexture({ level, x: xb, y: yb }))
    throw new InputError(
      `tiles ${corners} are not all in level ${level}, which runs from 0 to ${getTilesPerAxis(level) - 1}`,
      vtex,
    );
  if (Math.max(window.x1 - window.x0, window.y1 - window.y0) >= MAX_TILES_PER_AXIS)
    throw new InputError(
      `an export takes at most ${MAX_TILES_PER_AXIS} tiles on each axis; a coarser level covers more`,
      vtex,
    );
  await requireOutsideGames(path);

  using loader = await VtexTileLoader.open(vtex, { ...selection, budgetBytes: 0, signal });
  if (!loader.store.levels[level])
    throw new InputError(
      `the store has no ${getLevelFileName(level)}, so level ${level} cannot be read`,
      vtex,
    );
  const log = new ProblemLog();
  loader.reportDoubts(log);
  let [tileCount, doneCount] = [0, 0];
  const totalCount = (window.x1 - window.x0 + 1) * (window.y1 - window.y0 + 1);
  const image = await joinTiles(level, window, loader.layout.border, async (address) => {
    const tile = await log.attempt(vtex, () => loader.readTile(address, signal));
    if (tile) tileCount++;
    onProgress?.(++doneCount, totalCount);
    return tile && getTileLayer(tile, layer);
  });
  if (tileCount === 0) {
    const cause = log.all.find(({ kind }) => kind === 'unreadable');
    throw new InputError(
      cause?.reason ?? `level ${level} has no tile from ${corners}; "farfield vtex info" says where they are`,
      cause?.file ?? vtex,
    );
  }
  const output = channel ? isolateChannel(decodeRaster(image), channel) : image;
  const bytes = /\.dds$/i.test(path) ? writeDds(output) : encodePng(decodeRaster(output), 'rgba');
  await yieldToCancellation(signal);
  await writeOutput(path, bytes);
  return { width: image.width, height: image.height, tiles: tileCount, problems: log.all };
}
