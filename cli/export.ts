import type { Exportable } from '../core/documents/paintable-maps.ts';
import { InputError } from '../core/io/errors.ts';
import { operations } from '../services/runners/local-runner.ts';
import { readWorldArgument, type WorldOptions } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';

interface ExportOptions extends WorldOptions, OutputOptions {
  readonly out: string;
  readonly map: Exportable;
}

export async function runExportCommand(path: string, options: ExportOptions): Promise<void> {
  const { out, map } = options;
  if (!/\.(png|psd|dds|glb)$/i.test(out))
    throw new InputError('an export must be a .png, .psd, .dds or .glb file', out);
  const terrain = await readWorldArgument(path, options);
  const onEvent = createEventPrinter();
  if (/\.glb$/i.test(out)) {
    const result = await operations.exportGlb({ terrain, out }, { onEvent });
    printResult(options, { out, ...result }, () => [
      `Wrote ${out}: ${result.cells} ${result.cells === 1 ? 'cell' : 'cells'}`,
    ]);
  } else {
    const result = await operations.exportImage({ terrain, out, map }, { onEvent });
    printResult(options, { out, ...result }, () => [
      `Wrote ${out}: ${map} in ${terrain.season}, ${result.size.join(' x ')}. Keep ${[result.sidecar, result.baseline ?? []].flat().join(' and ')} beside it.`,
    ]);
  }
}
