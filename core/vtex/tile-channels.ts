import type { Raster } from '../codecs/raster.ts';

export const TILE_CHANNELS = ['r', 'g', 'b', 'a'] as const;
export type TileChannel = (typeof TILE_CHANNELS)[number];

/** Returns an opaque copy of an RGBA8 raster: `channel` as greyscale, or else its RGB. */
export function isolateChannel(raster: Raster, channel: TileChannel | undefined): Raster {
  const channelIndex = channel && TILE_CHANNELS.indexOf(channel);
  const data = raster.data.map((value, offset, source) =>
    (offset & 3) === 3 ? 255 : channelIndex === undefined ? value : source[(offset & ~3) + channelIndex],
  );
  return { ...raster, data };
}
