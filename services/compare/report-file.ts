/** The report: one self-contained HTML file. Every name in it is data, which its script shows as text. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReportEntry } from '../../core/compare/report.ts';
import { InputError } from '../../core/io/errors.ts';
import { readFileIfExists } from '../../loaders/io/node/disk-directory.ts';
import { writeOutput } from '../../loaders/io/node/output-file.ts';
import { PAGES_DIRECTORY } from '../pages/page-routes.ts';

const REPORT_HEADER = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="Farfield">
`;

export async function requireReplaceableReport(path: string): Promise<void> {
  const existing = await readFileIfExists(path);
  if (existing && new TextDecoder().decode(existing.subarray(0, REPORT_HEADER.length)) !== REPORT_HEADER)
    throw new InputError(
      'the existing file is not a Farfield report, and would be overwritten; name another directory',
      path,
    );
}

export async function writeReport(path: string, entries: readonly ReportEntry[]): Promise<void> {
  const [styles, script] = await Promise.all(
    ['report.css', 'report-page.js'].map((name) => readFile(join(PAGES_DIRECTORY, name), 'utf8')),
  );
  const parts = [
    `${REPORT_HEADER}<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Farfield comparison</title>
<style>${styles}</style>
<body>
`,
    ...entries.map(
      (entry) =>
        `<script type="application/json">${JSON.stringify(entry).replaceAll('<', '\\u003c')}</script>\n`,
    ),
    `<script type="module">${script}</script>\n`,
  ];
  await writeOutput(path, Buffer.concat(parts.map((part) => Buffer.from(part))));
}
