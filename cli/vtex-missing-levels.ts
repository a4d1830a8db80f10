export function formatMissingLevels(levels: readonly number[]): string[] {
  if (levels.length === 0) return [];
  const areFinestLevels = levels.every((level, index) => level === index);
  return [
    `No file for level ${levels.join(', ')}.${areFinestLevels ? ' It is normal for the finest levels to be left out.' : ''}`,
  ];
}
