/**
 * Suggests a mask for what is plainly not terrain. The blocks that differ from the fitted render are grouped into
 * segments of one colour, and a segment is masked only on evidence that it is an object. Without such evidence it may
 * be repainted ground, and stays scored. Every threshold is our own choice.
 */
import type { Raster } from '../codecs/raster.ts';
import type { Shot } from '../documents/shot-file.ts';
import { addScaled, normaliseVector } from '../math/vectors.ts';
import { type BlockLayout, forEachPixel, getBlockMeans, getCentrePixel } from './block-image.ts';
import type { LightingScene } from './lighting-model.ts';
import { findSegments, getNeighbours, type Segment } from './segments.ts';

export interface MaskInputs
  extends Pick<LightingScene, 'layout' | 'screenshot' | 'scored' | 'surface' | 'getPosition'> {
  readonly fitted: Raster;
  readonly camera: Shot['camera'];
}

/** For each block. Colours are square roots of linear light, and details are local contrasts of log luminance. */
interface BlockMeasures {
  readonly seen: Float32Array;
  readonly expected: Float32Array;
  readonly seenDetail: Float32Array;
  readonly expectedDetail: Float32Array;
  /** The part of `expectedDetail` that comes from relief, which repainted ground keeps. */
  readonly shadingDetail: Float32Array;
}

/** Distances between colours. A block differs beyond the first, and joins a neighbour's segment within the second. */
const [MIN_DIFFERENCE, MAX_SEGMENT_STEP] = [0.09, 0.1];
/** A segment whose detail correlates with the ground's is ground, whatever its colour. */
const MIN_GROUND_CORRELATION = 0.35;
/** Foliage and text have more detail than this, and more than this multiple of the ground's. */
const [MIN_OBJECT_DETAIL, MIN_DETAIL_RATIO] = [0.1, 2];
/** Text on an overlay is at least this bright in every channel. */
const MIN_TEXT_COLOUR = 0.82;
/** No field is smaller than this, or narrower. */
const [MIN_FIELD_SQUARE_METRES, MIN_FIELD_WIDTH_METRES] = [150, 20];
/** An undecided segment is part of an object that lies along this fraction of its boundary, as a roof is. */
const MIN_SHARED_BOUNDARY_FRACTION = 0.3;
/** The fraction of a segment's rows that end at one column, on both sides, if its sides are upright. */
const MIN_UPRIGHT_FRACTION = 0.7;
/** A segment with fewer interior blocks has no detail to measure. It is an object only if it differs by this much. */
const [MIN_INTERIOR_BLOCKS, MIN_FRAGMENT_DIFFERENCE] = [6, 0.13];

const MAX_PART_BLOCKS = 16;

type SegmentKind = 'ground' | 'object' | 'undecided';

/** Returns 0 for each pixel of an object, and 1 for the others. */
export function suggestMask(inputs: MaskInputs): Uint8Array {
  const { layout, scored } = inputs;
  const measures = measureBlocks(inputs);
  const { seen, expected } = measures;
  const segments = findSegments(
    layout,
    (block) =>
      scored[getCentrePixel(layout, block)] === 1 &&
      getDistance(seen, block, expected, block) > MIN_DIFFERENCE,
    (first, second) => getDistance(seen, first, seen, second) < MAX_SEGMENT_STEP,
  );
  const {
    ground = [],
    object = [],
    undecided = [],
  } = Object.groupBy(segments, (segment) => classifySegment(segment, measures, inputs));
  const markBlocks = (marked: readonly Segment[]): Uint8Array => {
    const flags = new Uint8Array(layout.columns * layout.rows);
    for (const { blocks } of marked) for (const block of blocks) flags[block] = 1;
    return flags;
  };
  const isMeasurable = ({ interior }: Segment): boolean => interior.length >= MIN_INTERIOR_BLOCKS;
  // The blended edge of a bright field also breaks into fragments, so those are no evidence about a large segment.
  const [isCertainObject, isLargeObject] = [object, object.filter(isMeasurable)].map(markBlocks);
  const { attached = [], detached = [] } = Object.groupBy(undecided, (segment) =>
    isPartOfObject(segment, segment.blocks.length < MAX_PART_BLOCKS ? isCertainObject : isLargeObject, inputs)
      ? 'attached'
      : 'detached',
  );
  const isObject = markBlocks([...object, ...attached]);
  const isPossibleField = markBlocks([...ground, ...detached].filter(isMeasurable));
  // Edges are blends of both sides, so an object grows by one block, except into a field.
  const isMasked = isObject.map((value, block) =>
    Number(
      value ||
        (!isPossibleField[block] && getNeighbours(layout, block).some((neighbour) => isObject[neighbour])),
    ),
  );
  const mask = new Uint8Array(scored.length);
  forEachPixel(layout, (pixel, block) => {
    mask[pixel] = 1 - isMasked[block];
  });
  return mask;
}

function getDistance(a: Float32Array, first: number, b: Float32Array, second: number): number {
  return Math.sqrt(
    (a[3 * first] - b[3 * second]) ** 2 +
      (a[3 * first + 1] - b[3 * second + 1]) ** 2 +
      (a[3 * first + 2] - b[3 * second + 2]) ** 2,
  );
}

function classifySegment(segment: Segment, measures: BlockMeasures, inputs: MaskInputs): SegmentKind {
  const { blocks, interior } = segment;
  const { seenDetail, expectedDetail, shadingDetail } = measures;
  if (interior.length < MIN_INTERIOR_BLOCKS) {
    const difference =
      blocks.reduce((sum, block) => sum + getDistance(measures.seen, block, measures.expected, block), 0) /
      blocks.length;
    return difference > MIN_FRAGMENT_DIFFERENCE && isTooSmallForField(segment, inputs)
      ? 'object'
      : 'undecided';
  }
  const getMeanProduct = (a: Float32Array, b: Float32Array): number =>
    interior.reduce((sum, block) => sum + a[block] * b[block], 0) / interior.length;
  const [seen, expected, shading] = [seenDetail, expectedDetail, shadingDetail].map((detail) =>
    Math.sqrt(getMeanProduct(detail, detail)),
  );
  const correlation = Math.max(
    getMeanProduct(seenDetail, expectedDetail) / (seen * expected || 1),
    getMeanProduct(seenDetail, shadingDetail) / (seen * shading || 1),
  );
  // A few blocks can correlate by chance.
  if (correlation > Math.max(MIN_GROUND_CORRELATION, 3.5 / Math.sqrt(interior.length))) return 'ground';
  const isDarker = getMeanBrightness(measures.seen, segment) < getMeanBrightness(measures.expected, segment);
  const isObject =
    (isDarker && seen > Math.max(MIN_OBJECT_DETAIL, MIN_DETAIL_RATIO * expected)) ||
    (isAtFrameEdge(segment, inputs.layout) && enclosesText(segment, measures.seen, inputs.layout)) ||
    isTooSmallForField(segment, inputs) ||
    hasUprightSides(segment, inputs) ||
    risesIntoSky(segment, measures.seen, inputs);
  return isObject ? 'object' : 'undecided';
}

/** A field among trees also has objects along its boundary, so a part must be small, or lie on top as a roof does. */
function isPartOfObject({ blocks }: Segment, isObject: Uint8Array, { layout }: MaskInputs): boolean {
  const members = new Set(blocks);
  const isSmall = blocks.length < MAX_PART_BLOCKS;
  const boundary = blocks
    .flatMap((block) => (isSmall ? getNeighbours(layout, block) : [block + layout.columns]))
    .filter((block) => !members.has(block));
  const sharedCount = boundary.filter(
    (block) => isObject[block] || (!isSmall && isObject[block + layout.columns]),
  ).length;
  return sharedCount >= (isSmall ? 1 : 2) * MIN_SHARED_BOUNDARY_FRACTION * boundary.length;
}

/** Returns whether white blocks lie between the segment's own, within its rows. */
function enclosesText(segment: Segment, seen: Float32Array, layout: BlockLayout): boolean {
  const members = new Set(segment.blocks);
  let whiteCount = 0;
  for (const row of groupRows(segment, layout))
    for (let block = Math.min(...row), end = Math.max(...row); block < end; block++)
      if (!members.has(block) && Math.min(...seen.subarray(3 * block, 3 * block + 3)) > MIN_TEXT_COLOUR)
        whiteCount++;
  return whiteCount >= 0.02 * members.size;
}

/** Returns the segment's blocks by row, top first. */
function groupRows({ blocks }: Segment, { columns }: BlockLayout): number[][] {
  return [...Map.groupBy(blocks, (block) => Math.floor(block / columns))]
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);
}

function getMeanBrightness(colours: Float32Array, { blocks }: Segment): number {
  return blocks.reduce((sum, block) => sum + colours[3 * block + 1], 0) / blocks.length;
}

function isAtFrameEdge({ blocks }: Segment, { columns, rows }: BlockLayout): boolean {
  return blocks.some(
    (block) =>
      Math.max(Math.abs((block % columns) / columns - 0.5), Math.abs(block / columns / rows - 0.5)) > 0.42,
  );
}

/** Measures the area and the width of the ground behind the segment. */
function isTooSmallForField(segment: Segment, { layout, getPosition }: MaskInputs): boolean {
  const { blockSize, width } = layout;
  const getSpan = (block: number, pixelStep: number): number => {
    const pixel = getCentrePixel(layout, block);
    const [first, second] = [getPosition(pixel), getPosition(pixel - pixelStep)];
    return first && second ? blockSize * Math.hypot(first[0] - second[0], first[2] - second[2]) : 0;
  };
  const area = segment.blocks.reduce((sum, block) => sum + getSpan(block, 1) * getSpan(block, width), 0);
  if (area < MIN_FIELD_SQUARE_METRES) return true;
  // The median ignores the leap from a ridge to the ground behind it.
  const spans = segment.blocks.map((block) => getSpan(block, 1)).sort((a, b) => a - b);
  const columnCount = new Set(segment.blocks.map((block) => block % layout.columns)).size;
  return columnCount * spans[spans.length >> 1] < MIN_FIELD_WIDTH_METRES;
}

/** In perspective, a field's sides converge. A wall's and an overlay's do not. From overhead, nothing can be told. */
function hasUprightSides(segment: Segment, { layout, camera }: MaskInputs): boolean {
  const { columns } = layout;
  if ('map' in camera || normaliseVector(addScaled(camera.target, camera.position, -1))[1] < -0.8)
    return false;
  const rows = groupRows(segment, layout);
  return [Math.min, Math.max].every((getEnd) => {
    const ends = rows.map((row) => getEnd(...row) % columns).sort((a, b) => a - b);
    const median = ends[ends.length >> 1];
    const isInsideFrame = median > 0 && median < columns - 1;
    return (
      isInsideFrame &&
      ends.filter((end) => Math.abs(end - median) <= rows.length / 25).length >=
        MIN_UPRIGHT_FRACTION * rows.length
    );
  });
}

/** Returns whether the segment's colour continues above the terrain's skyline, where the sky has another. Paint cannot do that. */
function risesIntoSky({ blocks }: Segment, seen: Float32Array, { layout, getPosition }: MaskInputs): boolean {
  const { columns } = layout;
  const isSky = (block: number): boolean => !getPosition(getCentrePixel(layout, block));
  const risingBlocks = blocks.filter((block) => {
    const above = block - 3 * columns;
    if (above < 0 || !isSky(above + columns) || getDistance(seen, block, seen, above) > MAX_SEGMENT_STEP / 2)
      return false;
    const rowStart = above - (above % columns);
    const skyBlocks = Array.from({ length: columns }, (_, column) => rowStart + column).filter(isSky);
    return (
      skyBlocks.filter((other) => getDistance(seen, above, seen, other) > 2 * MAX_SEGMENT_STEP).length >
      skyBlocks.length / 2
    );
  });
  return risingBlocks.length >= 3;
}

function measureBlocks({ layout, screenshot, fitted, surface }: MaskInputs): BlockMeasures {
  const [seen, expected] = [screenshot, fitted].map((image) => getBlockMeans(image, layout));
  const [seenDetail, expectedDetail] = [seen, expected].map((colours) => getDetail(colours, layout));
  const albedoDetail = surface ? getDetail(getBlockMeans(surface.albedo, layout), layout) : expectedDetail;
  return {
    seen: seen.map(Math.sqrt),
    expected: expected.map(Math.sqrt),
    seenDetail,
    expectedDetail,
    shadingDetail: expectedDetail.map((value, block) => value - albedoDetail[block]),
  };
}

/** Returns each block's log luminance, less the mean of its neighbours'. */
function getDetail(colours: Float32Array, layout: BlockLayout): Float32Array {
  const logarithms = new Float32Array(colours.length / 3).map((_, block) =>
    Math.log(0.25 * colours[3 * block] + 0.65 * colours[3 * block + 1] + 0.1 * colours[3 * block + 2] + 0.01),
  );
  return logarithms.map((value, block) => {
    const neighbours = getNeighbours(layout, block);
    return (
      value - neighbours.reduce((sum, neighbour) => sum + logarithms[neighbour], 0) / (neighbours.length || 1)
    );
  });
}
