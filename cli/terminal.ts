import { describeProblem, type Problem } from '../core/io/errors.ts';
import type { OperationEvent } from '../services/protocol/operation.ts';

export interface OutputOptions {
  readonly json?: boolean | undefined;
}

type ProgressPrinter = (doneCount: number, totalCount: number) => void;

/** The minimum intervals between progress lines. A log cannot rewrite a line, so it gets fewer. */
const LOG_INTERVAL_MILLISECONDS = 5000;
const TERMINAL_INTERVAL_MILLISECONDS = 100;

export function printResult({ json }: OutputOptions, value: unknown, formatLines: () => string[]): void {
  console.log(
    json ? JSON.stringify(value, undefined, 2) : formatLines().map(replaceControlCharacters).join('\n'),
  );
}

export function printProblem(problem: Problem): void {
  console.error(replaceControlCharacters(describeProblem(problem)));
}

export function printError(message: string): void {
  console.error(`farfield: ${replaceControlCharacters(message)}`);
}

/** Names come from files, and must not inject escape sequences. */
function replaceControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, '?');
}

/** Prints an operation's progress and problems to standard error. */
export function createEventPrinter(): (event: OperationEvent) => void {
  const printersByStage = new Map<string, ProgressPrinter>();
  return (event) => {
    if (event.type === 'problem') printProblem(event.problem);
    if (event.type === 'progress')
      printersByStage.getOrInsertComputed(event.stage, createProgressPrinter)(
        event.doneCount,
        event.totalCount,
      );
  };
}

/** Prints a counter and the remaining time to standard error. It is silent until its first call. */
export function createProgressPrinter(label: string): ProgressPrinter {
  const { stderr } = process;
  const interval = stderr.isTTY ? TERMINAL_INTERVAL_MILLISECONDS : LOG_INTERVAL_MILLISECONDS;
  let start: { doneCount: number; time: number } | undefined;
  let lastPrintTime = Number.NEGATIVE_INFINITY;
  return (doneCount, totalCount) => {
    const now = performance.now();
    start ??= { doneCount, time: now };
    if (doneCount < totalCount && now - lastPrintTime < interval) return;
    lastPrintTime = now;
    const seconds = (((now - start.time) / 1000) * (totalCount - doneCount)) / (doneCount - start.doneCount);
    const remaining = seconds > 0 && Number.isFinite(seconds) ? `, ${formatDuration(seconds)} left` : '';
    const line = `${label}: ${doneCount} of ${totalCount}${remaining}`;
    stderr.write(stderr.isTTY ? `\r${line}\x1b[K${doneCount === totalCount ? '\n' : ''}` : `${line}\n`);
  };
}

function formatDuration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
