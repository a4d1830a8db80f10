import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getExampleDirectory } from '../cli/example.ts';
import { encodePng } from '../core/codecs/png.ts';
import { cropRaster } from '../core/codecs/raster.ts';
import { computeFlipErrors } from '../core/compare/flip.ts';
import { matchCamera } from '../core/compare/match.ts';
import { readLocatedShot } from '../services/documents/shot-inputs.ts';
import { createCliRunner } from './cli.ts';
import { createNoiseImage } from './corpus.ts';
import { type BenchmarkRow, formatDuration, measureMedianTimes } from './measure.ts';

export async function* benchCompare(temporaryDirectory: string): AsyncGenerator<BenchmarkRow> {
  const farfield = createCliRunner(temporaryDirectory);
  const ground = createNoiseImage(3844, 4);
  for (const [width, height, target] of [
    [1920, 1080, 'under 800 ms'],
    [3840, 2160, undefined],
  ] as const) {
    const [reference, shifted] = [0, 1].map((shift) => cropRaster(ground, shift, shift, width, height));
    yield {
      job: `FLIP, ${width} x ${height}, one thread`,
      ours: formatDuration((await measureMedianTimes(3, () => computeFlipErrors(reference, shifted)))[0]),
      target,
    };
    for (const [index, image] of [reference, shifted].entries())
      writeFileSync(join(temporaryDirectory, `${index}.png`), encodePng(image));
    yield {
      job: `\`diff\`, ${width} x ${height}, all three scores`,
      ours: formatDuration((await measureMedianTimes(3, () => farfield('diff', '0.png', '1.png')))[0]),
    };
  }

  const shot = join(await getExampleDirectory(), 'synthetic.shot.json');
  const { points = [], size, camera, terrain } = await readLocatedShot(shot, {});
  const pointsWithOutlier = [...points, { pixel: points[0].pixel, world: points[5].world }];
  const [solveTime, matchTime] = await measureMedianTimes(
    5,
    () => matchCamera(pointsWithOutlier, size),
    () => farfield('match', shot),
  );
  yield { job: 'Solving a camera from 9 points, 1 wrong', ours: formatDuration(solveTime) };
  yield { job: '`match`, 8 points', ours: formatDuration(matchTime) };
  const [compareTime, renderTime] = await measureMedianTimes(
    1,
    () => farfield('compare', shot, '--out', 'report'),
    () => farfield('render', shot, '--out', 'shot.png'),
  );
  yield {
    job: '`compare`, 1280 x 720',
    ours: formatDuration(compareTime),
    peer: `\`render\` of the same: ${formatDuration(renderTime)}`,
    ratio: renderTime / compareTime,
    target: '0.77x',
  };

  if ('map' in camera) throw new Error(`${shot} must have a perspective camera`);
  const batchPaths = [0, 1, 2, 3].map((index) => {
    const [x, y, z] = camera.position;
    const path = join(temporaryDirectory, `${index}.shot.json`);
    const movedCamera = { ...camera, position: [x + 150 * index, y, z] };
    writeFileSync(path, JSON.stringify({ version: 1, terrain, size, camera: movedCamera }));
    return path;
  });
  const [firstTime, batchTime] = await measureMedianTimes(
    1,
    () => farfield('render', batchPaths[0], '--out', 'first.png'),
    () => farfield('render', ...batchPaths, '--out', 'batch'),
  );
  const furtherTime = (batchTime - firstTime) / (batchPaths.length - 1);
  yield {
    job: 'Each further shot of a `render` batch, 150 m apart',
    ours: formatDuration(furtherTime),
    peer: `the first: ${formatDuration(firstTime)}`,
    ratio: firstTime / furtherTime,
    target: '3x',
  };
}
