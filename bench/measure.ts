export interface BenchmarkRow {
  readonly job: string;
  readonly ours: string;
  readonly peer?: string;
  readonly ratio?: number;
  readonly target?: string;
}

/**
 * Returns each job's median time in milliseconds. Jobs are interleaved, after one warm-up round, so that
 * noise affects them equally.
 */
export async function measureMedianTimes(roundCount: number, ...jobs: (() => unknown)[]): Promise<number[]> {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round <= roundCount; round++) {
    for (const [jobIndex, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      if (round > 0) times[jobIndex].push(performance.now() - start);
    }
  }
  return times.map(getMedian);
}

export function getMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function formatRate(count: number, milliseconds: number, unit: string): string {
  return `${Math.round((1000 * count) / milliseconds).toLocaleString('en')} ${unit}/s`;
}

export function formatDuration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function formatMegabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6)} MB`;
}
