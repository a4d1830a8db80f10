/** The client of the loopback server that served this page. */
import { InputError } from '../../../core/io/errors.ts';
import { type Folder, listedFolder } from '../../../core/io/folder.ts';
import { createHttpFileOpener } from '../../../loaders/io/http-file.ts';
import type { DirectoryPurpose } from '../../../loaders/io/platform.ts';
import { stringifyInput } from '../../../services/protocol/json.ts';
import type { CallOptions } from '../../../services/protocol/operation.ts';
import { unwrapOutcome } from '../../../services/protocol/outcome.ts';
import type { ResponseLine, WorkbenchApi } from '../../../services/protocol/pages.ts';

async function* readLines(body: NonNullable<Response['body']>): AsyncGenerator<ResponseLine> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Runs an operation, or a call of `WorkbenchApi`, on the server. */
export async function postToServer(
  name: string,
  input: unknown,
  { signal, onEvent }: CallOptions = {},
): Promise<unknown> {
  let lastLine: ResponseLine | undefined;
  try {
    const response = await fetch(`api/${name}`, {
      method: 'POST',
      body: stringifyInput(input),
      signal,
    });
    if (!response.ok || !response.body)
      throw new Error(`the server responded with status ${response.status}: ${await response.text()}`);
    for await (lastLine of readLines(response.body)) if ('event' in lastLine) onEvent?.(lastLine.event);
  } catch (error) {
    // A network failure is a `TypeError`.
    if (signal?.aborted || !(error instanceof TypeError)) throw error;
  }
  if (!lastLine || 'event' in lastLine) throw new InputError('"farfield view" has stopped; start it again');
  return unwrapOutcome(lastLine);
}

export function callServer<Name extends keyof WorkbenchApi>(
  name: Name,
  args: Parameters<WorkbenchApi[Name]>,
): ReturnType<WorkbenchApi[Name]> {
  return postToServer(name, args) as ReturnType<WorkbenchApi[Name]>;
}

/** Opens a directory on the server's disk. Error messages name its files by their paths on that disk. */
export async function openServedDirectory(path: string, purpose: DirectoryPurpose): Promise<Folder> {
  const { route, files } = await callServer('mount', [path, purpose]);
  return listedFolder(path, files, createHttpFileOpener(new URL(route, location.href).href, path));
}
