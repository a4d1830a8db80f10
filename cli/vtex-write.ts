/** `vtex bake` and `vtex pack`, which differ only in the source of the tiles. */
import { resolve } from 'node:path';
import type { Problem } from '../core/io/errors.ts';
import type { PackRequest } from '../services/protocol/requests.ts';
import { operations } from '../services/runners/local-runner.ts';
import type { WrittenStore } from '../services/vtex/store-writer.ts';
import { readWorldArgument, type WorldOptions } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';

export async function runVtexBakeCommand(
  world: string,
  options: WorldOptions & OutputOptions & { readonly out: string },
): Promise<void> {
  const request = { terrain: await readWorldArgument(world, options), out: resolve(options.out) };
  printStore(options, request.out, await operations.bakeVtex(request, { onEvent: createEventPrinter() }));
}

export async function runVtexPackCommand(
  image: string,
  { json, out, ...placement }: Omit<PackRequest, 'image'> & OutputOptions,
): Promise<void> {
  const request = { ...placement, image, out: resolve(out) };
  printStore({ json }, request.out, await operations.packVtex(request, { onEvent: createEventPrinter() }));
}

function printStore(
  options: OutputOptions,
  out: string,
  { tiles, bytes, resumed, problems }: WrittenStore & { problems: Problem[] },
): void {
  printResult(options, { out, tiles, bytes, resumed, problems }, () => [
    `Wrote ${out}: ${tiles} tiles, ${(bytes / 1e6).toFixed(1)} MB${resumed > 0 ? `; ${resumed} were kept from an earlier run` : ''}`,
  ]);
}
