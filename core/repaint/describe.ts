import type { RepaintReport } from './report.ts';

/** Returns the report as label and value rows, for both the command line and the panel. */
export function formatRepaintReport({
  changedBlocks,
  colourError,
  nearError,
  normalError,
  seamError,
  sharedWith,
  sharedWithCells,
  slots,
}: RepaintReport): [string, string][] {
  const formatTotal = (field: 'used' | 'available'): string =>
    slots.reduce((sum, slot) => sum + slot[field], 0).toLocaleString('en');
  const degradedCount = slots.filter(({ used, unfitted }) => used !== unfitted).length;
  const oversizedCount = slots.filter(({ fits }) => !fits).length;
  const slotRows: [string, string][] = [
    ['Bytes', `${formatTotal('used')} of ${formatTotal('available')}`],
    [
      'Fit',
      oversizedCount > 0
        ? `${oversizedCount} too long to install`
        : degradedCount > 0
          ? `all, ${degradedCount} at lower quality`
          : 'all, at full quality',
    ],
  ];
  const otherCellsRow: [string, string] = [
    'Other cells',
    `${sharedWithCells.join('; ')}: changed through shared maps`,
  ];
  return [
    ['Blocks', changedBlocks.toLocaleString('en')],
    ['Colour error', `${colourError.toFixed(2)}/255`],
    ...(nearError === null ? [] : [['Near error', `${nearError.toFixed(2)}/255`] satisfies [string, string]]),
    ['Normal error', `${normalError.toFixed(2)}°`],
    ['Seam error', `${seamError.toFixed(2)}/255`],
    ...(slots.length > 0 ? slotRows : []),
    [
      'Also changes',
      sharedWith.length > 0 ? `${sharedWith.join(', ')}: the maps are shared` : 'no other season',
    ],
    ...(sharedWithCells.length > 0 ? [otherCellsRow] : []),
  ];
}
