/** Lays out a graph for the Node Material Editor: a frame for each group, with data flowing left to right. */
import type { NodeMaterialBlock } from '@babylonjs/core/Materials/Node/nodeMaterialBlock.js';

export interface BlockGroup {
  readonly name: string;
  readonly blocks: NodeMaterialBlock[];
}

interface Size {
  readonly width: number;
  readonly height: number;
}

// In the editor's pixels.
const GAP = 60;
const TITLE_HEIGHT = 40;
const BLOCK_WIDTH = 240;

function getSourceBlocks(block: NodeMaterialBlock): (NodeMaterialBlock | null)[] {
  return block.inputs.map(({ sourceBlock }) => sourceBlock);
}

/** The editor does not expose a block's height, so this overestimates it. */
function estimateBlockSize(block: NodeMaterialBlock): Size {
  const portCount = block.isInput ? 0 : block.inputs.length + block.outputs.length;
  const thumbnailHeight = 'texture' in block ? 140 : 0;
  return { width: BLOCK_WIDTH, height: 80 + 22 * portCount + thumbnailHeight };
}

/** Assigns each item to the column after that of its last source. `items` must be in topological order. */
function arrangeInColumns<T>(
  items: readonly T[],
  isSourceOf: (source: T, target: T) => boolean,
  getSize: (item: T) => Size,
) {
  const columns: T[][] = [];
  for (const item of items) {
    const column = columns.findLastIndex((members) => members.some((member) => isSourceOf(member, item))) + 1;
    columns[column] = [...(columns[column] ?? []), item];
  }
  const boxes: (Size & { item: T; x: number; y: number })[] = [];
  let [width, height] = [GAP, 0];
  for (const members of columns) {
    let y = GAP;
    for (const item of members) {
      const size = getSize(item);
      boxes.push({ item, x: width, y, width: size.width, height: size.height });
      y += size.height + GAP / 2;
    }
    width += Math.max(...members.map((item) => getSize(item).width)) + GAP;
    height = Math.max(height, y + TITLE_HEIGHT);
  }
  return { boxes, width, height };
}

export function layOutGraph(groups: readonly BlockGroup[]): unknown {
  const arrangedGroups = groups.map((group) => ({
    ...group,
    ...arrangeInColumns(
      group.blocks,
      (source, target) => getSourceBlocks(target).includes(source),
      estimateBlockSize,
    ),
  }));
  const { boxes } = arrangeInColumns(
    arrangedGroups,
    (source, target) =>
      target.blocks.flatMap(getSourceBlocks).some((block) => block && source.blocks.includes(block)),
    (group) => group,
  );
  return {
    x: 0,
    y: 0,
    zoom: 0.4,
    frames: boxes.map(({ item: { name, blocks }, ...box }) => ({
      name,
      ...box,
      color: [0.16, 0.27, 0.33],
      isCollapsed: false,
      blocks: blocks.map(({ uniqueId }) => uniqueId),
    })),
    locations: boxes.flatMap((frame) =>
      frame.item.boxes.map(({ item, x, y }) => ({ blockId: item.uniqueId, x: frame.x + x, y: frame.y + y })),
    ),
  };
}
