/** A mod's `farfield-build.json`: which swatches the mod wrote, and from which inputs. It holds no path outside the mod. */
import * as z from 'zod';
import { readAllBytes } from '../io/byte-source.ts';
import type { Folder } from '../io/folder.ts';
import { SEASONS } from '../world/world.ts';
import { parseDocument, version1Schema } from './document.ts';
import { hashSchema, SWATCH_PATH } from './mod-file.ts';

export const BUILD_FILE = 'farfield-build.json';

/** Our limit. Each file takes about 1 KB, and 1,400 cells in four seasons have about 60,000. */
const MAX_BUILD_FILE_BYTES = 256 * 2 ** 20;

const swatchPathSchema = z.string().regex(SWATCH_PATH);
const countSchema = z.int().min(0);

const slotFitSchema = z.object({
  path: z.string(),
  coding: z.enum(['stored', 'deflate', 'zlib', 'lz4']),
  used: countSchema,
  unfitted: countSchema,
  available: countSchema,
  fits: z.boolean(),
});

/** One target's part of the report, as sums that can be merged. */
const targetReportSchema = z.object({
  changedBlocks: countSchema,
  /** Summed over `count` samples. */
  normalError: z.object({ sum: z.number(), count: countSchema }),
  /** Summed over the samples that have the tier's highest `coverage`, from 0 to 255. */
  colourErrors: z.array(
    z.object({ tier: countSchema, coverage: countSchema, sum: z.number(), count: countSchema }),
  ),
  /** The near field's error, summed with each texel's coverage as its weight. */
  nearError: z.object({ sum: z.number(), weight: z.number() }).optional(),
  /** A hash of the blocks along the west, south, east and north edge, or `null` if they are as shipped. */
  edgeHashes: z.array(z.string().nullable()).length(4),
  sharedWith: z.array(z.enum(SEASONS)),
  slots: z.array(slotFitSchema),
  notices: z.array(z.object({ file: z.string(), reason: z.string() })),
});

/** A shipped splat or ground layer that was read. `hash` is `null` if it was unreadable. */
const nearSourceSchema = z.union([
  z.object({
    cell: z.object({ i: z.int(), j: z.int() }),
    season: z.enum(SEASONS),
    hash: hashSchema.nullable(),
  }),
  z.object({ layer: z.object({ name: z.string(), heightName: z.string() }), hash: hashSchema.nullable() }),
]);

const targetRecordSchema = z.object({
  /** The hash of the paint that reaches the target. */
  key: hashSchema,
  fit: z.boolean(),
  /** The key of each target whose maps this one uses, or `null` if no paint reached it. */
  dependencies: z.record(z.string(), hashSchema.nullable()),
  /** The hash of the target's UV transforms, map paths and slots, and of what its rules read. */
  layout: hashSchema,
  /** The hash of each shipped swatch that was read, by game path, or `null` if it was unreadable. */
  sources: z.record(z.string(), hashSchema.nullable()),
  nearSources: z.array(nearSourceSchema).default([]),
  /** While the world has this fingerprint, `layout` and the sources need no verification. */
  worldFingerprint: z.string().optional(),
  /** The hash of each changed swatch and splat file, by its path in the mod. */
  swatches: z.record(swatchPathSchema, hashSchema),
  /** Other cells that use one of `swatches`. Unset until the search has run. */
  sharingCells: z.array(z.tuple([z.int(), z.int()]).readonly()).optional(),
  report: targetReportSchema,
});

const buildFileSchema = z.object({
  version: version1Schema,
  fit: z.boolean().default(true),
  /** Whether the mod's colour edits also change the splat files. */
  near: z.boolean().default(true),
  /** The files that the mod wrote, each with its SHA-256, or with two while it is being replaced. */
  swatches: z.record(swatchPathSchema, z.array(z.string())),
  /** While a file has this fingerprint, it has its one hash in `swatches`. */
  fingerprints: z.record(z.string(), z.string()).default({}),
  targets: z.record(z.string(), targetRecordSchema).default({}),
  /** The seam error between two adjacent targets, by the hashes of their edges. */
  seamErrors: z.record(z.string(), z.number()).default({}),
});

export type NearSource = z.output<typeof nearSourceSchema>;
export type TargetReport = z.output<typeof targetReportSchema>;
export type TargetRecord = z.output<typeof targetRecordSchema>;
export type BuildFile = z.output<typeof buildFileSchema>;

export function parseBuildFile(bytes: Uint8Array, file: string): BuildFile {
  return parseDocument(buildFileSchema, bytes, file, MAX_BUILD_FILE_BYTES);
}

/** Returns the build file of a mod with no target records, which wrote `swatches`. */
export function createBuildFile(swatches: BuildFile['swatches'] = {}): BuildFile {
  return buildFileSchema.parse({ version: 1, swatches });
}

/** @param version1Swatches What a version 1 mod file lists, for a directory that has no build file. */
export async function readBuildFile(
  directory: Folder,
  version1Swatches?: BuildFile['swatches'],
): Promise<BuildFile> {
  const source = await directory.open(BUILD_FILE);
  return source ? parseBuildFile(await readAllBytes(source), source.name) : createBuildFile(version1Swatches);
}

/** Returns the path in a mod of the swatch that replaces the one at `gamePath`. */
export function getModSwatchPath(gamePath: string): string {
  return gamePath.replaceAll('\\', '/');
}
