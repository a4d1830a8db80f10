import type { Season } from '../../../core/world/world.ts';
import type { BackgroundWorld } from '../../../loaders/world/background-world.ts';

const imageUrlCache = new WeakMap<BackgroundWorld, Map<Season, Promise<string>>>();

/** Returns the whole world's albedo, north up, as a data URL. Cached per world and season. */
export function getMapImageUrl(world: BackgroundWorld, season: Season): Promise<string> {
  const bySeason = imageUrlCache.get(world) ?? new Map<Season, Promise<string>>();
  const imageUrl = bySeason.get(season) ?? renderOverview(world, season);
  imageUrlCache.set(world, bySeason.set(season, imageUrl));
  return imageUrl;
}

async function renderOverview(world: BackgroundWorld, season: Season): Promise<string> {
  const { width, height, data } = await world.call('overview', season);
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas
    .getContext('2d', { willReadFrequently: true })
    ?.putImageData(new ImageData(new Uint8ClampedArray(data), width), 0, 0);
  return canvas.toDataURL();
}
