/** The protocol between the loopback server and the pages that it serves, apart from the operations. */
import type { HeightGrid } from '../../core/compare/horizons.ts';
import type { ScoredNearField } from '../../core/compare/masks.ts';
import type { Size } from '../../core/compare/projection.ts';
import type { ReportedPatch } from '../../core/compare/report.ts';
import type { Lighting, Shot } from '../../core/documents/shot-file.ts';
import type { TerrainDocument } from '../../core/documents/terrain-document.ts';
import type { Problem } from '../../core/io/errors.ts';
import type { FolderEntry } from '../../core/io/folder.ts';
import type { LegendEntry, View } from '../../core/shading/views.ts';
import type { DirectoryPurpose } from '../../loaders/io/platform.ts';
import type { OperationEvent } from './operation.ts';
import type { Outcome } from './outcome.ts';

/** A shot whose terrain has been read, and whose paths are absolute. */
export type LocatedShot = Omit<Shot, 'terrain'> & { readonly terrain: TerrainDocument };

/** A page's initial state: a shot, whose camera is optional in the workbench. */
export interface PageStartState extends Pick<Shot, 'size' | 'view' | 'lighting'> {
  /** The directory or file that the user named. */
  readonly path: string;
  readonly terrain: TerrainDocument;
  readonly camera?: Shot['camera'];
}

export interface DirectoryListing {
  readonly path: string;
  readonly parent: string;
  /** Only directories, terrains, shots and images, each with its absolute path. */
  readonly entries: readonly (FolderEntry & { readonly path: string })[];
  /** The home and working directories, and the file system's roots. */
  readonly shortcuts: readonly string[];
}

/**
 * A call, or an operation, is a POST of JSON to `api/<name>`. The response has one of these on each line: any
 * number of events, then the outcome.
 */
export type ResponseLine = { event: OperationEvent } | Outcome;

/** The request body of each call is its array of arguments. */
export interface PageApi {
  start(): Promise<PageStartState>;
  /** Serves a directory's terrain files under `route`. The user must have opened or chosen `path`. */
  mount(path: string, purpose: DirectoryPurpose): Promise<{ route: string; files: string[] }>;
}

export interface WorkbenchApi extends PageApi {
  /** Lists `path`, resolved against `baseDirectory`. In any call, `''` is the working directory and `~` the home. */
  browse(path: string, baseDirectory: string): Promise<DirectoryListing>;
  /** Lists `path` or its nearest ancestor that exists, and that is outside every game if `isOutput` is set. */
  browseNearest(path: string, isOutput: boolean): Promise<DirectoryListing>;
  /** Records that the user chose `path` in the file dialog, and resolves it against `baseDirectory`. */
  choose(path: string, baseDirectory: string): Promise<{ path: string; exists: boolean }>;
}

export interface ShotMetadata {
  readonly problems: readonly Problem[];
  /** The number of near-field tiles that were loaded, by level. */
  readonly residentTiles: readonly number[];
  readonly patches: readonly ReportedPatch[];
  readonly legend: readonly LegendEntry[];
  readonly nearField: ScoredNearField;
}

/** The page that renders shots. Each image is a PNG in base64. */
export interface ShotPage {
  /** Resolves when all that the shot's image needs has loaded. */
  show(path: string, shot: LocatedShot): Promise<void>;
  draw(view: View | 'depth', lighting: Lighting): Promise<string>;
  /** Draws the ground alone, at another size. */
  drawGround(view: View, size: Size): Promise<string>;
  /** Draws the shot without its mods and with them, side by side. */
  drawBeforeAfter(): Promise<string>;
  readHeights(): Promise<HeightGrid>;
  describe(): Promise<ShotMetadata>;
}
