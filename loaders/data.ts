/** `farfield/data`: the readers, with no Babylon. */

export { decodeRaster, type Raster, type TexelFormat } from '../core/codecs/raster.ts';
export { parseShotFile, type Shot } from '../core/documents/shot-file.ts';
export { parseTerrainDocument, type TerrainDocument } from '../core/documents/terrain-document.ts';
export { parseSwatch } from '../core/games/forza/swatch.ts';
export type { Swatch, SwatchRef } from '../core/image/swatch.ts';
export { type ByteSource, createBlobSource, createMemorySource } from '../core/io/byte-source.ts';
export { describeProblem, InputError, type Problem, ProblemLog } from '../core/io/errors.ts';
export { type Folder, type FolderEntry, listedFolder, pickedFolder } from '../core/io/folder.ts';
export type { Geometry } from '../core/math/geometry.ts';
export type { XZ } from '../core/math/vectors.ts';
export { getLegend, type LegendEntry, VIEWS, type View } from '../core/shading/views.ts';
export type { TileAddress, TileLayout, TileSource } from '../core/streaming/clipmap/tiles.ts';
export { decodeTile, getTileLayer } from '../core/vtex/tile.ts';
export { CELL_METRES, type CellId, type CellRange, getCellAt, getCellCorner } from '../core/world/cells.ts';
export { type Probe, type ProbeOptions, probeWorld } from '../core/world/probe.ts';
export type { Surface } from '../core/world/surface.ts';
export {
  type Cell,
  type MapKind,
  SEASONS,
  type Season,
  type World,
  type WorldOptions,
} from '../core/world/world.ts';
export { VtexTileLoader, type VtexTileLoaderOptions } from './vtex/vtex-tile-loader.ts';
export { type BackgroundWorld, openBackgroundWorld } from './world/background-world.ts';
export { openReplacements } from './world/open-replacements.ts';
export { openWorld } from './world/open-world.ts';
