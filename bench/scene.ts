/** Drives `scene-page.ts`. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import type { Browser, Page } from 'playwright-core';
import { formatListing, LISTING_SUFFIX } from '../core/documents/listing-file.ts';
import { listWorldFiles } from '../core/games/find-game.ts';
import { openDiskDirectory } from '../loaders/io/node/disk-directory.ts';
import { PAGE_BUNDLE } from '../scripts/browser-bundle.ts';
import { startServer } from '../services/pages/server.ts';
import { launchBrowser } from '../services/render/browser.ts';
import type { ScenePage } from './scene-page.ts';

export interface BenchScene extends AsyncDisposable {
  readonly browser: Browser;
  readonly page: Page;
  call<Name extends keyof ScenePage>(
    name: Name,
    ...args: Parameters<ScenePage[Name]>
  ): Promise<Awaited<ReturnType<ScenePage[Name]>>>;
}

/** @param worlds Directories in `scratch` that the page may open. */
export async function openBenchScene(scratch: string, worlds: readonly string[]): Promise<BenchScene> {
  await build({
    ...PAGE_BUNDLE,
    splitting: false,
    entryPoints: [join(import.meta.dirname, 'scene-page.ts')],
    outdir: scratch,
  });
  writeFileSync(join(scratch, 'index.html'), '<script type="module" src="scene-page.js"></script>');
  for (const world of worlds.map((name) => join(scratch, name)))
    writeFileSync(
      world + LISTING_SUFFIX,
      formatListing(await listWorldFiles(await openDiskDirectory(world))),
    );

  const files = await openDiskDirectory(scratch);
  await using pending = new AsyncDisposableStack();
  const server = pending.use(
    await startServer({ openFile: (path) => files.open(path || 'index.html') }, [0]),
  );
  const browser = pending.use(await launchBrowser());
  const page = await browser.newPage();
  await page.goto(server.url);
  const disposables = pending.move();
  return {
    browser,
    page,
    call: (name, ...args) => page.evaluate(`bench.${name}(...${JSON.stringify(args)})`),
    [Symbol.asyncDispose]: () => disposables.disposeAsync(),
  };
}

interface TraceEvent {
  readonly name: string;
  readonly pid: number;
  readonly tid: number;
  /** All in microseconds. */
  readonly ts: number;
  readonly dur?: number;
  readonly tdur?: number;
}

/** The longest main-thread task while `work` runs, in milliseconds, leaving out those in which Babylon draws. */
export async function measureLongestTask<T>(
  { browser, page }: BenchScene,
  work: () => Promise<T>,
): Promise<{ result: T; wall: number; cpu: number }> {
  await browser.startTracing(page, {
    categories: ['disabled-by-default-devtools.timeline', 'blink.user_timing'],
  });
  const result = await work();
  const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  const draws = events.filter(({ name }) => name === 'draw');
  const tasks = events.filter(
    ({ name, pid, tid, ts, dur = 0 }) =>
      name === 'RunTask' &&
      pid === draws[0].pid &&
      tid === draws[0].tid &&
      !draws.some((draw) => ts <= draw.ts && draw.ts <= ts + dur),
  );
  if (tasks.length === 0) throw new Error('the trace has no main-thread task');
  const longest = (field: 'dur' | 'tdur'): number =>
    tasks.reduce((max, task) => Math.max(max, task[field] ?? 0), 0) / 1000;
  return { result, wall: longest('dur'), cpu: longest('tdur') };
}
