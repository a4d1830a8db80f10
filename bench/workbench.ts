import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { getExampleDirectory } from '../cli/example.ts';
import { readShotArgument } from '../cli/inputs.ts';
import { createWorkbenchRoutes } from '../cli/server/workbench-routes.ts';
import { openDiskDirectory } from '../loaders/io/node/disk-directory.ts';
import { PAGE_BUNDLE } from '../scripts/browser-bundle.ts';
import { startServer } from '../services/pages/server.ts';
import { launchBrowser } from '../services/render/browser.ts';
import { type BenchmarkRow, formatDuration, getMedian } from './measure.ts';

const ROUND_COUNT = 3;

/** Both pages set a mark once their first frame is issued. Reading a pixel back waits until it is drawn. */
const FIRST_FRAME_TIMER_SCRIPT = `performance.mark = (name) => {
  if (!name.startsWith('first')) return;
  const gl = document.querySelector('canvas').getContext('webgl2');
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  globalThis.firstFrame = performance.now();
}`;

/**
 * Measures milliseconds from navigation to the first frame and to the panels, in a new browser with an empty
 * cache.
 */
export async function measurePageLoad(url: string): Promise<{ frame: number; panels: number }> {
  await using browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(FIRST_FRAME_TIMER_SCRIPT);
  await page.goto(url);
  const readyExpression =
    'globalThis.firstFrame && document.querySelector("#babylon-inspector-container canvas") && performance.now()';
  const panels = (await (
    await page.waitForFunction(readyExpression, null, { polling: 50, timeout: 120_000 })
  ).jsonValue()) as number;
  return { frame: await page.evaluate<number>('firstFrame'), panels };
}

export async function* benchWorkbench(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  await build({
    ...PAGE_BUNDLE,
    entryPoints: [join(import.meta.dirname, 'bare-inspector.ts')],
    outdir: temporaryDirectory,
  });
  const html =
    '<main style="position: fixed; inset: 0"><canvas style="width: 100%; height: 100%"></canvas></main>';
  writeFileSync(
    join(temporaryDirectory, 'index.html'),
    `${html}<script type="module" src="bare-inspector.js"></script>`,
  );
  const bareFiles = await openDiskDirectory(temporaryDirectory);
  await using bare = await startServer({ openFile: (path) => bareFiles.open(path || 'index.html') }, [0]);
  const shot = await readShotArgument(join(await getExampleDirectory(), 'summer.shot.json'), {});
  await using island = await startServer(await createWorkbenchRoutes({ ...shot, path: 'island' }), [0]);

  const rounds = await Array.fromAsync({ length: ROUND_COUNT }, async () => ({
    ours: await measurePageLoad(island.url),
    peer: await measurePageLoad(bare.url),
  }));
  const peer = getMedian(rounds.map((round) => round.peer.frame));
  for (const [milestone, job, target] of [
    ['frame', 'first terrain frame', '0.67x'],
    ['panels', 'panels up too', undefined],
  ] as const) {
    const ours = getMedian(rounds.map((round) => round.ours[milestone]));
    yield {
      job: `Workbench, ${job}`,
      ours: formatDuration(ours),
      peer: `bare Inspector: ${formatDuration(peer)}`,
      ratio: peer / ours,
      target,
    };
  }
}
