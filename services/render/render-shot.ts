import type { Browser } from 'playwright-core';
import { type ErrorReply, unwrapReply } from '../../loaders/io/reply.ts';
import { listTerrainPaths } from '../documents/terrain-inputs.ts';
import { OpenedFiles } from '../pages/opened-files.ts';
import { createPageRoutes } from '../pages/page-routes.ts';
import { startServer } from '../pages/server.ts';
import type { LocatedShot, ShotMetadata, ShotPage } from '../protocol/pages.ts';

/** Loads a shot in a new page, with a server of its own. Further shots must be lit if this one is, and unlit if not. */
export async function openShotPage(
  browser: Browser,
  path: string,
  shot: LocatedShot,
): Promise<ShotPage & AsyncDisposable> {
  await using disposables = new AsyncDisposableStack();
  const openedFiles = new OpenedFiles();
  const server = disposables.use(
    await startServer(await createPageRoutes('shot', { ...shot, path }, openedFiles), [0]),
  );
  const page = disposables.use(await browser.newPage());
  await page.goto(server.url);
  // Babylon only logs a shader that fails to compile, and would then wait for it indefinitely.
  const failure = new Promise<never>((_, reject) => {
    page.on('pageerror', reject);
    page.on('console', (message) => {
      if (message.type() === 'error' && message.text().startsWith('BJS')) reject(new Error(message.text()));
    });
  });
  const callPage = async <Value>(name: keyof ShotPage, ...args: unknown[]): Promise<Value> =>
    unwrapReply(
      await Promise.race([
        page.evaluate<{ value: Value } | ErrorReply>(`callShot(...${JSON.stringify([name, args])})`),
        failure,
      ]),
    );
  const show: ShotPage['show'] = (nextPath, nextShot) => {
    for (const terrainPath of listTerrainPaths(nextShot.terrain)) openedFiles.grant(terrainPath);
    return callPage('show', nextPath, nextShot);
  };
  await show(path, shot);
  const resources = disposables.move();
  return {
    show,
    draw: (view, lighting) => callPage('draw', view, lighting),
    drawGround: (view, size) => callPage('drawGround', view, size),
    drawBeforeAfter: () => callPage('drawBeforeAfter'),
    readHeights: () => callPage('readHeights'),
    describe: () => callPage('describe'),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

export async function renderShot(
  browser: Browser,
  path: string,
  shot: LocatedShot,
): Promise<ShotMetadata & { png: Buffer }> {
  await using page = await openShotPage(browser, path, shot);
  const png = Buffer.from(await page.draw(shot.view, shot.lighting), 'base64');
  return { ...(await page.describe()), png };
}

/** Shows shots one after another, in one page for as long as it can be reused. */
export class ShotSequence implements AsyncDisposable {
  readonly #getBrowser: () => Promise<Browser>;
  #current: { readonly page: ShotPage & AsyncDisposable; readonly isLit: boolean } | undefined;

  constructor(getBrowser: () => Promise<Browser>) {
    this.#getBrowser = getBrowser;
  }

  /** After a failure, the next shot gets a new page. */
  async show(path: string, shot: LocatedShot): Promise<ShotPage> {
    const isLit = shot.view === 'lit';
    try {
      if (this.#current?.isLit === isLit) await this.#current.page.show(path, shot);
      else {
        await this[Symbol.asyncDispose]();
        this.#current = { page: await openShotPage(await this.#getBrowser(), path, shot), isLit };
      }
      return this.#current.page;
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.page[Symbol.asyncDispose]();
  }
}
