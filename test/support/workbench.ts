import { startView } from './command.ts';
import { decodeScreenshot } from './images.ts';
import { openPage } from './library-page.ts';
import { createPanelDriver } from './panel.ts';

/** The viewport is the 400 x 700 pixels left of the panel. */
export async function openWorkbench(t, world, cwd) {
  const page = await openPage(t, await startView(t, [world, '--port', '0'], { cwd }), {
    viewport: { width: 750, height: 700 },
  });
  const panel = createPanelDriver(page);
  await panel.root.getByRole('tab', { name: 'Map' }).waitFor();
  await page.waitForSelector('canvas[aria-busy=false]');
  await panel.idle();
  const dialog = page.getByRole('dialog');
  return {
    page,
    panel,
    dialog,
    /** @param button A locator, or the name of a button in the panel. */
    async choose(button, path) {
      await (typeof button === 'string' ? panel.click(button) : button.click());
      await dialog.getByRole('textbox').fill(path);
      await dialog.locator('[type=submit]').click();
    },
    /** Returns the first viewport screenshot that satisfies `predicate`. */
    async sees(predicate) {
      for (;;) {
        const image = decodeScreenshot(
          await page.screenshot({ clip: { x: 0, y: 0, width: 400, height: 620 } }),
        );
        if (predicate(image)) return image;
        t.signal.throwIfAborted();
      }
    },
    camera: async () => (await panel.fact('Camera').textContent()).match(/-?\d+/g).map(Number),
  };
}

export const createColourMatcher = (colour) => (pixel) =>
  pixel.every((value, channel) => Math.abs(value - colour[channel]) <= 2);
export const timeout = 400_000;
