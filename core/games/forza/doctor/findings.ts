/** Accumulates the results of the checks and the histograms. Its size does not depend on the number of files. */

import { getErrorMessage, InputError } from '../../../io/errors.ts';
import type { CheckResult, Histogram } from '../../../world/diagnosis.ts';

/** In report order, each with the unit that its counts are in. */
const CHECK_UNITS = {
  archives: 'archives and their name lists',
  'archive-entries': 'directory records',
  'chunk-maps': 'files',
  'instance-table': 'files',
  'material-library': 'bin.zip and its entries',
  models: 'files',
  'material-instances': 'instances',
  swatches: 'files',
  'splat-files': 'files',
  'ground-layers': 'files',
  'layer-references': 'layer files that splat files name',
  'weight-edges': 'splat files',
  'weight-decoding': 'block kinds and alternative decodings',
  'far-field-match': 'cells',
} as const;
export type CheckName = keyof typeof CHECK_UNITS;

const MAX_EXAMPLE_COUNT = 10;
/** Reasons that differ only in their numbers share this limit, so that one cause cannot hide the others. */
const MAX_EXAMPLES_PER_CAUSE = 3;
const MAX_HISTOGRAM_KEYS = 500;
const OVERFLOW_KEY = '(other)';
/** Names come from files, and a damaged one can have any length. */
const MAX_TEXT_LENGTH = 400;

function getCause(reason: string): string {
  return reason.replace(/0x[\dA-F]+|[\d.]+/g, '');
}

function sortByKey<T>(entries: Iterable<[string, T]>): Record<string, T> {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return Object.fromEntries([...entries].sort(([a], [b]) => compare(a, b)));
}

/** Rounds to the four decimal places that the report shows. */
export function roundMetric(value: number): number {
  return Number(value.toFixed(4));
}

export class Findings {
  readonly #checks = Object.fromEntries(
    Object.entries(CHECK_UNITS).map(([name, unit]) => [
      name,
      { name, unit, checked: 0, failed: 0, examples: [] } as CheckResult,
    ]),
  ) as Record<CheckName, CheckResult>;
  readonly #histograms = new Map<string, Map<string, number>>();

  get checks(): CheckResult[] {
    return Object.values(this.#checks);
  }

  get histograms(): Record<string, Histogram> {
    return sortByKey(this.#histograms.entries().map(([name, counts]) => [name, sortByKey(counts)]));
  }

  /** @param reason Why `subject` failed, or `undefined` if it passed. */
  recordResult(name: CheckName, subject: string, reason?: string): void {
    const check = this.#checks[name];
    check.checked++;
    if (reason === undefined) return;
    check.failed++;
    if (check.examples.length === MAX_EXAMPLE_COUNT) return;
    const example = { subject: subject.slice(0, MAX_TEXT_LENGTH), reason: reason.slice(0, MAX_TEXT_LENGTH) };
    const similar = check.examples.filter((other) => getCause(other.reason) === getCause(example.reason));
    if (similar.length < MAX_EXAMPLES_PER_CAUSE) check.examples.push(example);
  }

  /** An exception other than `InputError` is recorded too: a file that crashes a parser is what the report is for. */
  recordError(name: CheckName, subject: string, error: unknown): void {
    this.recordResult(
      name,
      subject,
      error instanceof InputError ? error.reason : `internal error: ${getErrorMessage(error)}`,
    );
  }

  /** Records whether `inspect` throws, and returns its result if it does not. */
  async runCheck<T>(name: CheckName, subject: string, inspect: () => T | Promise<T>): Promise<T | undefined> {
    try {
      const result = await inspect();
      this.recordResult(name, subject);
      return result;
    } catch (error) {
      this.recordError(name, subject, error);
      return undefined;
    }
  }

  addCount(histogramName: string, value: string | number, increment = 1): void {
    const counts = this.#histograms.getOrInsertComputed(histogramName, () => new Map());
    const text = String(value).slice(0, MAX_TEXT_LENGTH);
    const key = counts.has(text) || counts.size < MAX_HISTOGRAM_KEYS ? text : OVERFLOW_KEY;
    counts.set(key, (counts.get(key) ?? 0) + increment);
  }
}
