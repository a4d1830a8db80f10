import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DEFAULT_BUDGET } from '../core/documents/terrain-document.ts';
import type { Vec3 } from '../core/math/vectors.ts';
import { DEFAULT_RINGS } from '../core/shading/rings.ts';
import { getTileWindow, planClipmap } from '../core/streaming/clipmap/clipmap.ts';
import { LEVEL_COUNT, listWindowTiles } from '../core/streaming/clipmap/tiles.ts';
import { createCellFiles } from '../examples/writers/cell.ts';
import { writeInstall } from '../examples/writers/install.ts';
import { writeVtex } from '../examples/writers/vtex.ts';
import { GAME_REUSE_PROBABILITY, generateTiles } from './corpus.ts';
import { type BenchmarkRow, formatDuration, formatMegabytes, getMedian } from './measure.ts';
import { LAYERS_PER_TILE, writeLayerFiles, writeSplatFiles } from './near-field-world.ts';
import { type BenchScene, measureLongestTask, openBenchScene } from './scene.ts';
import { createSyntheticCells } from './synthetic-cells.ts';

const CELLS = [0, 1, 2].map((i) => ({ i, j: 0 }));
/** 2 m above the ground, at the middle of the first cell. */
const START: Vec3 = [256, 142, 256];
const VTEX = { vtex: 'vt', origin: [0, 512], order: 'row', border: 0 } as const;
const DRIVE = { metresPerSecond: 80, seconds: 12 };
const WORLDS = [
  { name: 'patchy', coverage: 1 / 3, description: 'a third of them at each texel' },
  { name: 'dense', coverage: 1, description: 'all of them at each texel' },
];

function writeTree(directory: string, files: Iterable<[string, Uint8Array]>): void {
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
}

/** The tiles of all seven rings about the start. Each is stored separately, so none is decoded for another. */
async function writeRingVtex(): Promise<Map<string, Uint8Array>> {
  const placement = { origin: VTEX.origin, texelMetres: 1 / 256, tileTexels: 128, tileCount: 1024 };
  const clipmap = planClipmap(placement, DEFAULT_RINGS);
  const tiles = await generateTiles(32, 16, GAME_REUSE_PROBABILITY);
  const addresses = Array.from({ length: LEVEL_COUNT }, (_, level) =>
    listWindowTiles(level, getTileWindow(clipmap, level, [START[0], START[2]])),
  ).flat();
  return writeVtex(addresses.map((address, index) => [address, { ...tiles[index % tiles.length] }]));
}

export async function* benchNearField(scratch: string): AsyncGenerator<BenchmarkRow> {
  const source = createSyntheticCells();
  const sharedFiles = [...CELLS.flatMap((id) => createCellFiles(source.cell(id))), ...writeLayerFiles()];
  for (const { name, coverage } of WORLDS)
    writeTree(join(scratch, name), writeInstall([...sharedFiles, ...writeSplatFiles(CELLS, coverage)]));
  writeTree(join(scratch, VTEX.vtex), await writeRingVtex());
  await using scene = await openBenchScene(
    scratch,
    WORLDS.map(({ name }) => name),
  );
  for (const world of WORLDS) yield await benchFill(scene, world);
  yield* benchDrive(scene, 'dense');
}

async function benchFill(
  scene: BenchScene,
  { name, description }: (typeof WORLDS)[number],
): Promise<BenchmarkRow> {
  const fillRings = async (nearField?: object): Promise<number> => {
    const settings = {
      world: name,
      cells: [
        [0, 0],
        [0, 0],
      ],
      tier: 2,
      nearField,
    };
    const { milliseconds, resident } = await scene.call('fillRings', { settings, position: START });
    if (resident.some((count) => count < 256))
      throw new Error(`a ring is not full; tiles by level: ${resident}`);
    return milliseconds;
  };
  const rounds = await Array.fromAsync({ length: 3 }, async () => [await fillRings(), await fillRings(VTEX)]);
  const [composed, decoded] = [0, 1].map((index) => getMedian(rounds.map((round) => round[index])));
  return {
    job: `Filling seven rings: ${LAYERS_PER_TILE} layers to a tile, ${description}`,
    ours: formatDuration(composed),
    peer: `from a vtex: ${formatDuration(decoded)}`,
    ratio: decoded / composed,
    target: '0.50x',
  };
}

async function* benchDrive(scene: BenchScene, world: string): AsyncGenerator<BenchmarkRow> {
  await scene.call('open', { settings: { world }, from: START, to: [START[0] + 50, START[1], START[2]] });
  const { result, wall, cpu } = await measureLongestTask(scene, () => scene.call('drive', DRIVE));
  const { gpuMegabytes, cpuMegabytes } = DEFAULT_BUDGET;
  yield {
    job: `A drive at ${DRIVE.metresPerSecond} m/s: longest main-thread task`,
    ours: `${formatDuration(wall)} (${formatDuration(cpu)} of CPU time)`,
    target: '50 ms',
  };
  yield {
    job: 'Its peak memory',
    ours: `GPU ${formatMegabytes(result.gpu)}, CPU ${formatMegabytes(result.cpu)}`,
    target: `${gpuMegabytes} MB; ${cpuMegabytes} MB`,
  };
  yield {
    job: 'Its mean count of tiles in rings 0 to 6',
    ours: result.meanResident.map(Math.round).join(', '),
  };
}
