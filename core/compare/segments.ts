/** Connected components on a grid of blocks. */
import type { BlockLayout } from './block-image.ts';

export interface Segment {
  readonly blocks: readonly number[];
  /** Those whose four neighbours are all in the segment. */
  readonly interior: readonly number[];
}

/** Returns up to four. */
export function getNeighbours({ columns, rows }: BlockLayout, block: number): number[] {
  const neighbours: number[] = [];
  if (block % columns > 0) neighbours.push(block - 1);
  if (block % columns < columns - 1) neighbours.push(block + 1);
  if (block >= columns) neighbours.push(block - columns);
  if (block < columns * (rows - 1)) neighbours.push(block + columns);
  return neighbours;
}

/** Groups the blocks for which `isIncluded` holds. Two neighbours are in one segment if `isJoined` holds for them. */
export function findSegments(
  layout: BlockLayout,
  isIncluded: (block: number) => boolean,
  isJoined: (first: number, second: number) => boolean,
): Segment[] {
  const [UNASSIGNED, EXCLUDED] = [-1, -2];
  const labels = new Int32Array(layout.columns * layout.rows).map((_, block) =>
    isIncluded(block) ? UNASSIGNED : EXCLUDED,
  );
  const segments: Segment[] = [];
  for (let seed = 0; seed < labels.length; seed++) {
    if (labels[seed] !== UNASSIGNED) continue;
    const blocks = [seed];
    labels[seed] = seed;
    for (const block of blocks)
      for (const neighbour of getNeighbours(layout, block)) {
        if (labels[neighbour] !== UNASSIGNED || !isJoined(block, neighbour)) continue;
        labels[neighbour] = seed;
        blocks.push(neighbour);
      }
    const isInterior = (block: number): boolean =>
      getNeighbours(layout, block).filter((neighbour) => labels[neighbour] === seed).length === 4;
    segments.push({ blocks, interior: blocks.filter(isInterior) });
  }
  return segments;
}
