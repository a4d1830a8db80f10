/** Installs of any size for the build benchmarks. To keep them small, they have one season and coarse meshes. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CellId, REGION_CELLS } from '../core/world/cells.ts';
import { createMapKindRecord } from '../core/world/world.ts';
import { type CellSpec, createCellFiles } from '../examples/writers/cell.ts';
import { writeInstall } from '../examples/writers/install.ts';
import { createSyntheticCells } from './synthetic-cells.ts';

let source: ReturnType<typeof createSyntheticCells> | undefined;

export function listSquareCells(width: number): CellId[] {
  return Array.from({ length: width ** 2 }, (_, index) => ({
    i: index % width,
    j: Math.floor(index / width),
  }));
}

/** Returns `directory`. */
export function writeSummerWorld(
  directory: string,
  cells: readonly CellId[],
  getFinestTier: (id: CellId) => number,
): string {
  source ??= createSyntheticCells();
  const { cell, region } = source;
  const keepSummer = (spec: CellSpec, tierCount: number): CellSpec => ({
    ...spec,
    clusters: spec.proxyClusters ?? spec.clusters,
    maps: { summer: createMapKindRecord((kind) => spec.maps.summer?.[kind]?.slice(0, tierCount) ?? []) },
  });
  const specs = [
    ...cells.map((id) => keepSummer(cell(id), getFinestTier(id))),
    ...cells
      .filter(({ i, j }) => i % REGION_CELLS === 0 && j % REGION_CELLS === 0)
      .map((id) => keepSummer(region(id), 3)),
  ];
  for (const [path, bytes] of writeInstall(specs.flatMap((spec) => createCellFiles(spec)))) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  return directory;
}
