/** The request and result types that the operations share with their callers. */
import type { EditEntry } from '../../core/documents/mod-file.ts';
import type { PartialShot } from '../../core/documents/shot-file.ts';
import type { Placement } from '../../core/documents/store-file.ts';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import type { Problem } from '../../core/io/errors.ts';
import type { EditSummary } from '../../core/mod/summary.ts';
import type { RepaintReport } from '../../core/repaint/report.ts';
import type { PresetName } from '../../core/rules/presets.ts';
import type { TileOrder } from '../../core/streaming/clipmap/tiles.ts';
import type { TileChannel } from '../../core/vtex/tile-channels.ts';

export const IMAGE_EXTENSIONS = ['png', 'jpg', 'jpeg', 'tif', 'tiff', 'webp', 'tga', 'psd', 'dds'];

/** An image, its position in the world, and the output directory of its vtex. */
export interface PackRequest extends Pick<Placement, 'origin' | 'texelMetres'> {
  readonly image: string;
  readonly out: string;
}

export interface RepaintRequest {
  readonly world: string;
  /** The mod's directory. */
  readonly out: string;
  /** If set, `out` must already hold the mod with this id. */
  readonly modId?: string | undefined;
  /** One painted export, or several, bottom first. If omitted, the mod is only built. */
  readonly picture?: string | readonly string[] | undefined;
  /** A `.rule.json` file, which is added above the images. */
  readonly rule?: string | undefined;
  /** A built-in rule, in place of `rule`. */
  readonly preset?: PresetName | undefined;
  /** How far to flatten the relief under the edits that are added, from 0 to 1. */
  readonly flatten?: number | undefined;
  /** The path of the sidecar. Default: `picture`, with the extension `.json`. */
  readonly from?: string | undefined;
  /** Default: the season of the export, or of the rule. */
  readonly season?: EditEntry['season'] | undefined;
  /** If set, it must equal the tier of the export. */
  readonly tier?: number | undefined;
  /** Whether swatches are compressed further to fit their archive slots. Default: `true`. */
  readonly fit?: boolean | undefined;
  /** Whether colour edits also change the splat files. Default: as in the mod's last build, or `true`. */
  readonly near?: boolean | undefined;
  /** The most threads that a large build uses. Default: one per core, as far as memory allows. */
  readonly threads?: number | undefined;
}

export interface InstallRequest {
  readonly world: string;
  /** The directory or zip to install. If omitted, the run uninstalls. */
  readonly mod?: string | undefined;
  /** The id or name of the mod to uninstall, and its directory or zip. With neither, every mod is uninstalled. */
  readonly uninstall?: string | undefined;
  readonly uninstallPath?: string | undefined;
  readonly dryRun?: boolean | undefined;
}

export interface RepaintResult extends RepaintReport {
  readonly out: string;
  readonly edits: readonly EditSummary[];
  /** Swatch paths relative to `out`: those that the mod now has, and those that were deleted. */
  readonly files: readonly string[];
  readonly removed: readonly string[];
  readonly problems: readonly Problem[];
}

export interface TileSelection {
  readonly vtex: string;
  readonly level: number;
  readonly layer: number;
  /** If set, the image is this channel alone, as opaque greyscale. */
  readonly channel?: TileChannel | undefined;
  /** Two opposite corners, inclusive. */
  readonly tiles: readonly [readonly [number, number], readonly [number, number]];
  readonly order?: TileOrder | undefined;
  readonly border?: number | undefined;
}

/** A shot with its images, which are in base64. */
export interface ShotFiles {
  readonly shot: Omit<PartialShot, 'terrain' | 'screenshot' | 'mask'>;
  readonly terrain: TerrainDocument;
  /** Set if the shot names a terrain file, and does not hold the settings itself. */
  readonly terrainPath?: string | undefined;
  readonly screenshot?: string | undefined;
  readonly mask?: string | undefined;
}
