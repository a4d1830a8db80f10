/** Finds and starts the headless browser that renders shots. */
import { addAbortListener } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { getErrorMessage, InputError } from '../../core/io/errors.ts';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const WINDOWS_PROGRAMS = [
  'Google/Chrome/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
  'Chromium/Application/chrome.exe',
];
const MAC_APPLICATIONS = ['Google Chrome', 'Microsoft Edge', 'Chromium'];

export function findBrowser(env = process.env): string | undefined {
  if (env.FARFIELD_BROWSER) return env.FARFIELD_BROWSER;
  const joinAll = (directories: (string | undefined)[], names: string[]): string[] =>
    names.flatMap((name) => directories.flatMap((directory) => (directory ? [join(directory, name)] : [])));
  return [
    ...joinAll(env.PATH?.split(delimiter) ?? [], COMMANDS),
    ...joinAll([env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA], WINDOWS_PROGRAMS),
    ...MAC_APPLICATIONS.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
    chromium.executablePath(),
  ].find((path) => existsSync(path));
}

/** The browser always renders in software, so a shot does not depend on the machine's GPU or its driver. */
export async function launchBrowser(): Promise<Browser> {
  const executablePath = findBrowser();
  if (!executablePath) {
    throw new InputError(
      'rendering needs Chrome, Edge or Chromium, and none was found. Install one, or run "npx playwright-core install chromium", or set FARFIELD_BROWSER to its path',
    );
  }
  return chromium
    .launch({ executablePath, args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'] })
    .catch((error) => {
      throw new InputError(
        `the browser did not start (${getErrorMessage(error).split('\n')[0]})`,
        executablePath,
      );
    });
}

/** Runs `work` with a browser that starts on first use. Cancellation closes it, which interrupts any rendering. */
export async function withBrowser<Result>(
  signal: AbortSignal,
  work: (getBrowser: () => Promise<Browser>) => Promise<Result>,
): Promise<Result> {
  let launched: Promise<Browser> | undefined;
  const closeBrowser = async (): Promise<void> => (await launched?.catch(() => undefined))?.close();
  using _listener = addAbortListener(signal, closeBrowser);
  try {
    return await work(() => {
      signal.throwIfAborted();
      launched ??= launchBrowser();
      return launched;
    });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    await closeBrowser();
  }
}
