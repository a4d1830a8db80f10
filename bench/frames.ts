import { cpSync } from 'node:fs';
import { getExampleDirectory } from '../cli/example.ts';
import { NEAR_FIELD_ORIGIN } from '../examples/island/near-field.ts';
import { type BenchmarkRow, formatDuration } from './measure.ts';
import { openBenchScene } from './scene.ts';

/** A frame of the island, from low enough that ground fills it and most rings are in use. */
export async function* benchFrames(scratch: string): AsyncGenerator<BenchmarkRow> {
  cpSync(await getExampleDirectory(), scratch, { recursive: true });
  await using scene = await openBenchScene(scratch, ['game']);
  const far = {
    world: 'game',
    cells: [
      [-1, -1],
      [1, 1],
    ],
  };
  for (const [job, settings, target] of [
    ['A frame, far field only', { ...far, nearField: { enabled: false } }, '0.80x'],
    [
      'A frame, with rings',
      { ...far, nearField: { vtex: 'vt-summer', origin: NEAR_FIELD_ORIGIN } },
      undefined,
    ],
  ] as const) {
    await scene.call('open', { settings, from: [256, 175, 200], to: [250, 150, 240] });
    const [ours, stock] = await scene.call('frames');
    yield {
      job,
      ours: formatDuration(ours),
      peer: `stock PBR, 3 textures: ${formatDuration(stock)}`,
      ratio: stock / ours,
      target,
    };
  }
}
