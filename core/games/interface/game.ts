/** What a game implements, beside `World`, to be listed in `registry.ts`. */
import type { Track } from '../../install/track.ts';
import type { ProblemLog } from '../../io/errors.ts';
import type { Folder } from '../../io/folder.ts';
import type { Geometry } from '../../math/geometry.ts';
import type { CellId } from '../../world/cells.ts';
import type { Diagnosis, DiagnosisOptions } from '../../world/diagnosis.ts';
import type { ReplacementFile } from '../../world/replacements.ts';
import type { World, WorldOptions } from '../../world/world.ts';

/** A directory, with the paths that `Game.listWorldFiles` returned for it. */
export interface WorldFiles {
  readonly directory: Folder;
  readonly paths: readonly string[];
}

export interface Game {
  /** Equals `gameId` of its worlds. */
  readonly id: string;
  /** Completes "no terrain here: expected ...". */
  readonly expectedFiles: string;
  /** Returns the path of every file that the world may open, or `undefined` if `directory` is not this game's. */
  listWorldFiles(directory: Folder): Promise<string[] | undefined>;
  /** Whatever is skipped or guessed goes to `log`, now and as cells are read. */
  openWorld(files: WorldFiles, log: ProblemLog, options?: WorldOptions): Promise<World>;
  /** Returns the `fingerprint` that the shipped world would have, without opening it. */
  readFingerprint?(files: WorldFiles): Promise<string | undefined>;
  /** Returns the cell's name as it appears in the game's file names. */
  getCellLabel(id: CellId): string;
  /** Returns the path of every file in `directory` that `findReplacements` may open. */
  listReplacementFiles(directory: Folder): Promise<string[]>;
  findReplacements(directory: Folder, log: ProblemLog): Promise<ReplacementFile[]>;
  /** Decodes a loose model's finest LOD in world metres. Returns `undefined` if the file is not this game's. */
  decodeModel?(fileName: string, bytes: Uint8Array): Geometry[] | undefined;
  /** Opens the archives that `install` writes a mod into. */
  openTrack?(files: WorldFiles): Promise<Track>;
}

/** Tests a game's readers against its files. See `doctor-registry.ts`. */
export type DiagnoseWorld = (files: WorldFiles, options: DiagnosisOptions) => Promise<Diagnosis>;
