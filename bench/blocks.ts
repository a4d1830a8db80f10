import { decodeBc7 } from '@arkntools/unity-js-tools-wasm';
import { decodeRaster, encodeRaster } from '../core/codecs/raster.ts';
import { convertWithBasis } from '../loaders/vtex/node/basis.ts';
import { createNoiseImage } from './corpus.ts';
import { type BenchmarkRow, formatRate, measureMedianTimes } from './measure.ts';

export async function* benchBlocks(): AsyncGenerator<BenchmarkRow> {
  const image = createNoiseImage(1024, 0);
  const { width, height } = image;
  const [bc7, bc3] = (['bc7', 'bc3'] as const).map((format) => convertWithBasis(image, format));
  const comparisons: [string, () => unknown, string, () => unknown, string?][] = [
    [
      'BC7 decode',
      () => decodeRaster(bc7),
      'unity-js-tools-wasm',
      () => decodeBc7(bc7.data, width, height),
      '2x',
    ],
    ['BC7 decode', () => decodeRaster(bc7), 'Basis wasm', () => convertWithBasis(bc7, 'rgba8')],
    ['BC3 decode', () => decodeRaster(bc3), 'Basis wasm', () => convertWithBasis(bc3, 'rgba8')],
    [
      'BC7 encode',
      () => encodeRaster(image, 'bc7'),
      'Basis wasm, no weights',
      () => convertWithBasis(image, 'bc7'),
    ],
  ];
  const formatThroughput = (milliseconds: number): string =>
    formatRate((width * height) / 1e6, milliseconds, 'Mpixel');
  for (const [job, ourJob, name, peerJob, target] of comparisons) {
    const [ours, peer] = await measureMedianTimes(7, ourJob, peerJob);
    yield {
      job: `${job}, 1024 x 1024`,
      ours: formatThroughput(ours),
      peer: `${name}: ${formatThroughput(peer)}`,
      ratio: peer / ours,
      target,
    };
  }
}
