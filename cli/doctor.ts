import type { CheckResult } from '../core/world/diagnosis.ts';
import manifest from '../package.json' with { type: 'json' };
import type { DoctorReport } from '../services/doctor.ts';
import { operations } from '../services/runners/local-runner.ts';
import { readWorldArgument, type WorldOptions } from './inputs.ts';
import { createEventPrinter, type OutputOptions, printResult } from './terminal.ts';

interface DoctorOptions extends WorldOptions, OutputOptions {
  readonly all?: boolean;
  readonly out?: string;
}

export async function runDoctorCommand(path: string, options: DoctorOptions): Promise<void> {
  const { world, season, shipped } = await readWorldArgument(path, options);
  const report = await operations.runDoctor(
    { world, season, shipped, all: options.all, outputPath: options.out, farfieldVersion: manifest.version },
    { onEvent: createEventPrinter() },
  );
  printResult(options, report, () => formatReport(report, options));
  if (!report.passed) process.exitCode = 1;
}

function formatReport(
  { checks, coverage, weightEdges, farFieldMatch }: DoctorReport,
  { out }: DoctorOptions,
): string[] {
  const lines = checks.flatMap(formatCheck);
  if (weightEdges.sampleCount > 0) {
    lines.push('', `Mean weight difference across tile edges: ${weightEdges.meanDifference}`);
    for (const [kind, { meanDifference }] of Object.entries(weightEdges.byBlockKind))
      lines.push(`  ${kind.padEnd(16)}${meanDifference}`);
  }
  if (farFieldMatch.length > 0) {
    const formatMean = (metric: 'deltaE' | 'correlation'): string =>
      (farFieldMatch.reduce((sum, match) => sum + match[metric], 0) / farFieldMatch.length).toFixed(2);
    lines.push(
      '',
      `Ring 6 against the far field: mean CIEDE2000 ${formatMean('deltaE')}, correlation ${formatMean('correlation')}`,
    );
  }
  const failedCount = checks.filter(({ failed }) => failed > 0).length;
  const runCount = checks.filter(({ checked }) => checked > 0).length;
  return [
    ...lines,
    '',
    `${failedCount} of ${runCount} checks failed${coverage === 'sample' ? ', on a sample of each kind of file; --all reads them all' : ''}.`,
    `${out === undefined ? '--out FILE.json writes the full report' : 'Please attach the report file to a bug report'}. It holds no game art and no personal path.`,
  ];
}

function formatCheck({ name, unit, checked, failed, examples }: CheckResult): string[] {
  const [status, detail] =
    checked === 0
      ? ['skipped', 'nothing to check']
      : failed === 0
        ? ['ok', `${unit}: ${checked}`]
        : ['FAILED', `${unit}: ${failed} of ${checked}`];
  return [
    `${status.padEnd(9)}${name.padEnd(20)}${detail}`,
    ...examples.map(({ subject, reason }) => `  ${subject}: ${reason}`),
    ...(failed > examples.length ? [`  and ${failed - examples.length} more`] : []),
  ];
}
