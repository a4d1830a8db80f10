import type { Season } from '../core/world/world.ts';
import { operations } from '../services/runners/local-runner.ts';
import { getTerrainOverrides, type WorldOptions } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';

interface RenderOptions extends Omit<WorldOptions, 'season'>, OutputOptions {
  readonly out: string;
  readonly season?: Season | 'all';
  readonly beforeAfter?: boolean;
}

export async function runRenderCommand(
  shots: string[],
  { season, ...options }: RenderOptions,
): Promise<void> {
  const { out, beforeAfter } = options;
  const allSeasons = season === 'all';
  const overrides = getTerrainOverrides({ ...options, season: allSeasons ? undefined : season });
  const images = await operations.renderShots(
    { shots, out, overrides, allSeasons, beforeAfter },
    { onEvent: createEventPrinter() },
  );
  printResult(options, { ...(images.length === 1 && images[0]), out, images }, () =>
    images.flatMap((image) => [
      `Wrote ${image.out}: ${image.size.join(' x ')}${beforeAfter ? ', twice' : ''}, ${image.view}`,
      ...image.legend.map(({ colour, label }) => `  ${colour}  ${label}`),
    ]),
  );
}
