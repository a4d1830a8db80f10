/** Times the panel's operations in the workbench, from the click until the result is displayed. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { getExampleDirectory } from '../cli/example.ts';
import { readShotArgument } from '../cli/inputs.ts';
import { createWorkbenchRoutes } from '../cli/server/workbench-routes.ts';
import { startServer } from '../services/pages/server.ts';
import { launchBrowser } from '../services/render/browser.ts';
import { type BenchmarkRow, formatDuration } from './measure.ts';

const DAB_COUNT = 7;

/** In milliseconds from the end of the dab. */
interface DabTimes {
  /** The rebuilt swatches have been submitted to the GPU. */
  readonly uploaded: number;
  /** The GPU has finished the first frame that has them. */
  readonly drawn: number;
}

/** Runs in the page. Sets `dabTimes` to a promise of the times from the next `pointerup`. */
function startDabTimer(): void {
  const waitUntilBusy = (isBusy: boolean): Promise<void> =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (Boolean(document.querySelector('[aria-label="Rebuilding swatches"]')) !== isBusy) return;
        observer.disconnect();
        resolve();
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
  const measureDab = async (): Promise<DabTimes> => {
    const { timeStamp } = await new Promise<Event>((resolve) =>
      addEventListener('pointerup', resolve, { capture: true, once: true }),
    );
    await busy;
    await waitUntilBusy(false);
    const uploaded = performance.now() - timeStamp;
    // The render loop's callback precedes this one, and reading a pixel waits for its frame.
    await new Promise(requestAnimationFrame);
    const gl = document.querySelector('canvas')?.getContext('webgl2');
    gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return { uploaded, drawn: performance.now() - timeStamp };
  };
  const busy = waitUntilBusy(true);
  Object.assign(globalThis, { dabTimes: measureDab() });
}

export async function* benchPanels(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  cpSync(await getExampleDirectory(), temporaryDirectory, { recursive: true });
  const path = join(temporaryDirectory, 'synthetic.shot.json');
  await using server = await startServer(
    await createWorkbenchRoutes({ ...(await readShotArgument(path, {})), path }),
    [0],
  );
  await using browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  // Opening a shot asks before it discards the unsaved terrain settings.
  page.on('dialog', (prompt) => prompt.accept());
  page.setDefaultTimeout(120_000);
  await page.goto(server.url);
  const click = (name: string, role: 'button' | 'tab' = 'button'): Promise<void> =>
    page.getByRole(role, { name, exact: true }).click();
  const choosePath = async (button: string, selectedPath: string): Promise<void> => {
    await click(button);
    await page.getByRole('dialog').getByRole('textbox').fill(selectedPath);
    await page.getByRole('dialog').locator('[type=submit]').click();
  };
  const waitForText = (text: RegExp): Promise<void> =>
    page.locator('.farfield').getByText(text).first().waitFor();
  const timeOperation = async (
    job: string,
    start: () => Promise<unknown>,
    waitForResult: () => Promise<unknown>,
  ): Promise<BenchmarkRow> => {
    await page.waitForSelector('canvas[aria-busy=false]');
    // A screenshot waits until the software renderer has finished all pending frames.
    await page.screenshot();
    const startTime = performance.now();
    await start();
    await waitForResult();
    return { job: `Panel: ${job}`, ours: formatDuration(performance.now() - startTime) };
  };

  await click('Probe', 'tab');
  yield await timeOperation(
    'a probe',
    () => page.mouse.click(460, 400),
    () => waitForText(/^Linear albedo$/),
  );
  await click('Repaint', 'tab');
  await choosePath('New mod…', join(temporaryDirectory, 'mod'));
  await waitForText(/^Edits0$/);
  const dabs: DabTimes[] = [];
  for (let dab = 0; dab < DAB_COUNT; dab++) {
    await page.waitForSelector('canvas[aria-busy=false]');
    await page.mouse.move(400 + 20 * dab, 400);
    await page.mouse.down();
    await page.screenshot();
    await page.evaluate(startDabTimer);
    await page.mouse.up();
    dabs.push(await page.evaluate<DabTimes>('dabTimes'));
  }
  for (const stage of ['uploaded', 'drawn'] as const)
    yield {
      job: `Panel: from the end of a dab until its swatches are ${stage}, median of ${DAB_COUNT}`,
      ours: formatDuration(dabs.map((times) => times[stage]).sort((a, b) => a - b)[DAB_COUNT >> 1]),
    };
  await click('Install', 'tab');
  await click('Install mod…');
  await waitForText(/^Would write/);
  yield await timeOperation(
    'installing it, and opening the game again',
    () => click('Install'),
    () => waitForText(/^Wrote/),
  );
  await click('Compare', 'tab');
  await choosePath('Open shot…', path);
  await waitForText(/^Roll$/);
  yield await timeOperation(
    'solving the camera',
    () => page.getByLabel('Lock field of view').click(),
    () => waitForText(/± 0\.0$/),
  );
  yield await timeOperation(
    'saving and comparing',
    () => click('Save and compare'),
    () => page.getByRole('button', { name: 'Close the report' }).waitFor(),
  );
}
