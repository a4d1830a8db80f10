import { platform } from '#platform';
import { formatListing } from '../core/documents/listing-file.ts';
import type { TerrainDocument, TerrainOverrides } from '../core/documents/terrain-document.ts';
import { listWorldFiles } from '../core/games/find-game.ts';
import { describeProblem, InputError, ProblemLog } from '../core/io/errors.ts';
import { describeRange, filterCellsInRange, formatCellKey, getBoundingRange } from '../core/world/cells.ts';
import { readTiers } from '../core/world/mip-chain.ts';
import {
  type Cell,
  type CellListing,
  createMapKindRecordAsync,
  getCellWorldBounds,
  MAP_KINDS,
  PROXY_LOD,
  REGION_LOD,
  SEASONS,
  type World,
} from '../core/world/world.ts';
import { writeOutput } from '../loaders/io/node/output-file.ts';
import { applyReplacements } from '../loaders/world/open-replacements.ts';
import { openWorld } from '../loaders/world/open-world.ts';
import { readWorldArgument } from './inputs.ts';
import { createProgressPrinter, type OutputOptions, printResult } from './terminal.ts';

interface InfoOptions extends TerrainOverrides, OutputOptions {
  readonly cell?: readonly [number, number];
  readonly verify?: boolean;
  readonly writeListing?: string;
}

export async function runInfoCommand(path: string, options: InfoOptions): Promise<void> {
  const terrain = await readWorldArgument(path, options);
  const log = new ProblemLog();
  const directory = await platform.openDirectory(terrain.world, 'world');
  const world = await applyReplacements(await openWorld(directory, log, terrain), terrain, log);
  if (options.writeListing !== undefined) {
    if (!/\.json$/i.test(options.writeListing))
      throw new InputError('a listing must be a .json file', options.writeListing);
    await writeOutput(options.writeListing, formatListing(await listWorldFiles(directory)));
  }

  const cells = terrain.cells ? filterCellsInRange(world.cells, terrain.cells) : world.cells;
  if (options.verify) await verifyCells(world, cells, log);
  const { value, lines } = options.cell
    ? await describeCell(
        await world.readCell({ i: options.cell[0], j: options.cell[1] }, terrain.season),
        terrain,
        log,
      )
    : describeWorld(world, cells);
  printResult(options, { ...value, problems: log.all }, () => [...lines, ...log.all.map(describeProblem)]);
  if (options.verify && log.all.some(({ kind }) => kind === 'unreadable')) process.exitCode = 1;
}

/** Reads every LOD of every cell and region in every season, and each texture that they reference. */
async function verifyCells(world: World, cells: readonly CellListing[], log: ProblemLog): Promise<void> {
  const regions = cells === world.cells ? world.regions : [];
  const lodRanges = [
    ...cells.map((id) => [id, 0, PROXY_LOD] as const),
    ...regions.map((id) => [id, REGION_LOD, REGION_LOD] as const),
  ];
  const verifiedPaths = new Set<string>();
  const reportProgress = createProgressPrinter('Reading cells');
  for (const [index, [id, finestLod, coarsestLod]] of lodRanges.entries()) {
    for (const season of SEASONS) {
      for (let lod: number = finestLod; lod <= coarsestLod; ) {
        const { maps, surfaces, details } = await world.readCell(id, season, { detail: lod });
        const surfaceTextures = surfaces.flatMap(({ findTextures }) =>
          Object.values(findTextures?.() ?? {}).flatMap(({ tiers }) => tiers),
        );
        for (const { path, read } of [...Object.values(maps).flat(), ...surfaceTextures]) {
          if (!verifiedPaths.has(path)) await log.attempt(path, () => read());
          verifiedPaths.add(path);
        }
        lod = details[1] + 1;
      }
    }
    reportProgress(index + 1, lodRanges.length);
  }
}

function describeWorld({ name }: World, cells: readonly CellListing[]) {
  const seasons = SEASONS.filter((season) => cells.some((cell) => cell.seasons.includes(season)));
  const tiers = [...new Set(cells.flatMap((cell) => cell.tiers))].sort();
  const lines = [
    name,
    `${cells.length} cells${cells.length > 0 ? `, from ${describeRange(getBoundingRange(cells))}` : ''}`,
    '',
    `${'Cell'.padEnd(9)}${'Tiers'.padEnd(12)}Seasons with maps of their own`,
    ...cells.map(
      (cell) =>
        `${formatCellKey(cell).padEnd(9)}${cell.tiers.join(' ').padEnd(12)}${cell.seasons.join(', ')}`,
    ),
  ];
  return { value: { world: name, seasons, tiers, cells }, lines };
}

async function describeCell(cell: Cell, { season, tier: maxTier }: TerrainDocument, log: ProblemLog) {
  const maps = await createMapKindRecordAsync(async (kind) => {
    const swatches = (await Array.fromAsync(readTiers(cell.maps[kind], maxTier, log))).reverse();
    const files = swatches.map(({ tier, path, swatch: { format, width, height } }) => ({
      tier,
      path,
      format,
      width,
      height,
    }));
    return { tiers: files.map(({ tier }) => tier), files };
  });
  const families: Record<string, number> = Object.create(null);
  for (const { family, geometry } of cell.surfaces)
    families[family] = (families[family] ?? 0) + geometry.indices.length / 3;
  const triangles = Object.values(families).reduce((sum, count) => sum + count, 0);
  const bounds = getCellWorldBounds(cell);
  const lines = [
    `Cell ${formatCellKey(cell.id)} in ${season}: ${triangles} triangles from ${cell.models.length} models`,
    ...Object.entries(families).map(([family, count]) => `  ${family}: ${count}`),
    ...(bounds
      ? [
          `Bounds: ${[bounds.min, bounds.max].map((corner) => corner.map((value) => value.toFixed(1)).join(', ')).join(' to ')}`,
        ]
      : []),
    ...MAP_KINDS.flatMap((kind) => [
      `${kind}:`,
      ...maps[kind].files.map(
        ({ tier, width, height, format, path }) =>
          `  q${tier}  ${`${width} x ${height}`.padEnd(11)}  ${format}  ${path}`,
      ),
    ]),
  ];
  const { id, models, uv } = cell;
  return {
    value: {
      ...id,
      season,
      triangles,
      families,
      bounds,
      models,
      maps,
      blendMapScale: uv.scale,
      blendMapOffset: uv.offset,
    },
    lines,
  };
}
