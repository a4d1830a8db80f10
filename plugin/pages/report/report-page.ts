/** The script of the report that `compare` writes. */
import {
  describeLighting,
  describeScores,
  formatPercent,
  type ReportEntry,
} from '../../../core/compare/report.ts';
import { createElement, createTable } from './element.ts';
import { createHostButton } from './host-messages.ts';
import { createRegionMap } from './region-map.ts';
import { createViewer } from './viewer.ts';

function createSection(entry: ReportEntry): HTMLElement {
  const title = createElement('h2', {}, entry.name);
  if ('error' in entry)
    return createElement('section', {}, title, createElement('p', { className: 'error' }, entry.error));
  const fitted = describeScores(entry.fitted);
  const sidebar = createElement(
    'aside',
    {},
    ...(entry.failure ? [createElement('p', { className: 'error' }, `Failed: ${entry.failure}.`)] : []),
    createTable(
      ['', 'Raw', 'Fitted'],
      describeScores(entry.raw).map(([label, raw], index) => [label, raw, fitted[index][1]]),
    ),
    createElement(
      'p',
      {},
      `${formatPercent(entry.scored)} of the pixels are scored. Excluded pixels are hatched in the heat map.`,
    ),
    ...(entry.suggested > 0
      ? [
          createElement(
            'p',
            {},
            `The suggested mask excludes ${formatPercent(entry.suggested)}, as objects or overlays.`,
          ),
          createHostButton('Edit the suggested mask', {
            type: 'editMask',
            base64: entry.images.suggestedMask.split(',')[1],
          }),
        ]
      : []),
    createElement('h3', {}, 'Where the regions lie'),
    createRegionMap(entry),
    createElement('h3', {}, 'Fitted lighting'),
    createTable([], describeLighting(entry.lighting)),
    createElement(
      'p',
      {},
      'The fit limits colour to daylight, but takes darker or brighter ground everywhere for exposure.',
    ),
    ...entry.problems.map((diagnostic) => createElement('p', {}, diagnostic)),
  );
  return createElement('section', {}, title, createViewer(entry), sidebar);
}

const entries = Array.from(
  document.querySelectorAll('script[type="application/json"]'),
  ({ textContent }): ReportEntry => JSON.parse(textContent),
);
const sections = entries.map(createSection);
const summaryRows = entries.map((entry, index) => [
  createElement('button', { onclick: () => sections[index].scrollIntoView() }, entry.name),
  ...('error' in entry
    ? ['', '', '', 'not compared']
    : [
        entry.raw.flip.toFixed(4),
        entry.fitted.flip.toFixed(4),
        formatPercent(entry.scored),
        entry.failure ?? '',
      ]),
]);
if (entries.length > 1)
  document.body.append(
    createElement('h1', {}, 'Farfield comparison'),
    createTable(['Shot', 'Raw FLIP', 'Fitted FLIP', 'Scored', ''], summaryRows),
  );
document.body.append(...sections);
