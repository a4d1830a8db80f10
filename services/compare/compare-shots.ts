import { resolve } from 'node:path';
import type { Comparison } from '../../core/compare/compare-shot.ts';
import { findSwatchTexels, type ReportEntry, type ReportedShot } from '../../core/compare/report.ts';
import type { Shot } from '../../core/documents/shot-file.ts';
import type { TerrainOverrides } from '../../core/documents/terrain-document.ts';
import { describeProblem, InputError } from '../../core/io/errors.ts';
import { encodeOpaqueImage } from '../../loaders/io/node/image-file.ts';
import { requireNotInputPath, requireOutsideGames, writeOutput } from '../../loaders/io/node/output-file.ts';
import { readPartialShot } from '../documents/shot-files.ts';
import { readLocatedShot } from '../documents/shot-inputs.ts';
import { listShots } from '../documents/shot-paths.ts';
import type { OperationContext } from '../protocol/operation.ts';
import { withBrowser } from '../render/browser.ts';
import { ShotSequence } from '../render/render-shot.ts';
import { requireReplaceableReport, writeReport } from './report-file.ts';
import { scoreShot } from './score-shot.ts';

export interface CompareRequest extends Pick<Shot, 'include'> {
  /** Shot files, or directories of them. */
  readonly shots: readonly string[];
  /** The output directory. */
  readonly out: string;
  readonly overrides: TerrainOverrides;
  /** Whether a shot with no mask gets a suggested one. Default: `true`. */
  readonly suggestedMask?: boolean | undefined;
  readonly maxFlip?: number | undefined;
  readonly maxRawFlip?: number | undefined;
}

/** `name` is unique within the report, and `shot` is the shot's path. */
export type ShotResult = { readonly name: string; readonly shot: string } & (
  | { readonly error: string }
  | Awaited<ReturnType<typeof compareAndSaveShot>>['result']
);

/** The images that are also written as files, each with its file name's suffix. */
const SAVED_IMAGES = [
  ['raw', 'render'],
  ['fitted', 'fitted'],
  ['fittedHeat', 'heat'],
  ['suggestedMask', 'suggested-mask'],
] as const;

/** A shot with bad input gets an `error`, and the others are still compared. */
export async function compareShots(
  request: CompareRequest,
  { signal, log, trackProgress }: OperationContext,
): Promise<{ report: string; shots: ShotResult[] }> {
  const reportPath = resolve(request.out, 'report.html');
  await requireOutsideGames(reportPath);
  await requireReplaceableReport(reportPath);
  const shots = await listShots(request.shots);
  const partialShots = await Promise.all(
    shots.map(({ path }) => readPartialShot(path).catch(() => undefined)),
  );
  const inputImages = partialShots.flatMap((partialShot) => [partialShot?.screenshot, partialShot?.mask]);

  const onProgress = trackProgress('Comparing shots');
  const entries: ReportEntry[] = [];
  const results: ShotResult[] = [];
  await withBrowser(signal, async (getBrowser) => {
    await using sequence = new ShotSequence(getBrowser);
    for (const [index, { name, path: shot }] of shots.entries()) {
      signal.throwIfAborted();
      onProgress(index, shots.length);
      try {
        const { entry, result } = await compareAndSaveShot(sequence, shot, name, inputImages, request);
        for (const problem of result.problems) log.add(problem);
        entries.push({ name, ...entry });
        results.push({ name, shot, ...result });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const { message } = new InputError(error.reason, error.file ?? shot);
        entries.push({ name, error: message });
        results.push({ name, shot, error: message });
      }
    }
  });
  onProgress(shots.length, shots.length);
  await writeReport(reportPath, entries);
  return { report: reportPath, shots: results };
}

async function compareAndSaveShot(
  sequence: ShotSequence,
  path: string,
  name: string,
  inputImages: readonly (string | undefined)[],
  request: CompareRequest,
) {
  const storedShot = await readLocatedShot(path, request.overrides);
  const shot = { ...storedShot, include: request.include ?? storedShot.include };
  const { camera, size } = shot;
  const suggestsMask = !shot.mask && request.suggestedMask !== false;
  const savedImages = SAVED_IMAGES.filter(([kind]) => suggestsMask || kind !== 'suggestedMask');
  const files = savedImages.map(([, suffix]) => resolve(request.out, `${name}.${suffix}.png`));
  for (const file of files) await requireNotInputPath(file, inputImages);
  const { comparison, images, patches, problems } = await scoreShot(sequence, path, shot, suggestsMask);
  const dataUrls = Object.entries(images).map(async ([kind, image]) => {
    const format = kind === 'depth' || kind === 'suggestedMask' ? 'png' : 'webp';
    return [kind, `data:image/${format};base64,${(await encodeOpaqueImage(image, format)).toBase64()}`];
  });
  for (const [index, [kind]] of savedImages.entries())
    await writeOutput(files[index], await encodeOpaqueImage(images[kind]));
  const hotSpots = comparison.hotSpots.map((spot) => ({
    ...spot,
    texels: spot.world && findSwatchTexels(patches, spot.world),
  }));
  const failure = describeExceededLimit(comparison, request);
  const entry: Omit<ReportedShot, 'name'> = {
    ...comparison,
    camera,
    size,
    patches,
    failure,
    problems: problems.map(describeProblem),
    images: Object.fromEntries(await Promise.all(dataUrls)),
  };
  return { entry, result: { files, ...comparison, hotSpots, failure, problems } };
}

function describeExceededLimit(
  { raw, fitted }: Comparison,
  { maxFlip = 1, maxRawFlip = 1 }: CompareRequest,
): string | undefined {
  if (fitted.flip > maxFlip) return `fitted FLIP ${fitted.flip.toFixed(4)} exceeds --max-flip ${maxFlip}`;
  return raw.flip > maxRawFlip
    ? `raw FLIP ${raw.flip.toFixed(4)} exceeds --max-raw-flip ${maxRawFlip}`
    : undefined;
}
