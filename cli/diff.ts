import { drawHeatMap } from '../core/compare/heat-map.ts';
import { getScoredFraction, requireImageSize } from '../core/compare/masks.ts';
import { describeScores, formatPercent } from '../core/compare/report.ts';
import { scoreImages } from '../core/compare/scores.ts';
import { InputError, withFileContext } from '../core/io/errors.ts';
import { encodeOpaqueImage, readImageFile, readMask } from '../loaders/io/node/image-file.ts';
import { requireNotInputPath, writeOutput } from '../loaders/io/node/output-file.ts';
import { type OutputOptions, printResult } from './terminal.ts';

export async function runDiffCommand(
  referencePath: string,
  testPath: string,
  options: OutputOptions & { mask?: string; out?: string },
): Promise<void> {
  const { mask, out } = options;
  if (out && !/\.png$/i.test(out)) throw new InputError('the heat map must be a .png file', out);
  if (out) await requireNotInputPath(out, [referencePath, testPath, mask]);
  const [reference, test] = await Promise.all([readImageFile(referencePath), readImageFile(testPath)]);
  const size = [reference.width, reference.height] as const;
  withFileContext(testPath, () => requireImageSize(test, size, referencePath));
  const scored = mask ? await readMask(mask, size, referencePath) : new Uint8Array(size[0] * size[1]).fill(1);
  const { scores, errors } = scoreImages(reference, test, scored);
  if (out) await writeOutput(out, await encodeOpaqueImage(drawHeatMap(errors, scored, size)));
  const scoredFraction = getScoredFraction(scored);
  printResult(options, { ...scores, scored: scoredFraction }, () =>
    [...describeScores(scores), ['Scored', formatPercent(scoredFraction)]].map(
      ([term, value]) => term.padEnd(11) + value,
    ),
  );
}
