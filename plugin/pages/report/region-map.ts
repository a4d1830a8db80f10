/** A north-up map of the ground that a shot sees, with its camera and its regions. */
import { decodeDepth, isWaterPixel } from '../../../core/compare/depth.ts';
import { createUnprojector } from '../../../core/compare/projection.ts';
import type { ReportedShot } from '../../../core/compare/report.ts';
import { getCameraGroundPosition } from '../../../core/documents/shot-file.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import { CELL_METRES } from '../../../core/world/cells.ts';
import { createElement, readImagePixels } from './element.ts';

const MAP_PIXELS = 340;
const MIN_SIZE_METRES = 120;
/** About this many of the render's pixels are projected onto the map. */
const SAMPLE_COUNT = 120_000;
/** The ground around the regions that is shown, as a fraction of their extent. */
const MARGIN_FRACTION = 0.35;

export function createRegionMap(entry: ReportedShot): HTMLCanvasElement {
  const canvas = createElement('canvas', {
    width: MAP_PIXELS,
    height: MAP_PIXELS,
    role: 'img',
    ariaLabel: 'Map of the regions',
  });
  void drawMap(canvas.getContext('2d') as CanvasRenderingContext2D, entry);
  return canvas;
}

async function drawMap(context: CanvasRenderingContext2D, entry: ReportedShot): Promise<void> {
  const { camera, hotSpots } = entry;
  const eye = getCameraGroundPosition(camera);
  const points = [eye, ...hotSpots.flatMap(({ world }): XZ[] => (world ? [[world[0], world[2]]] : []))];
  const ranges = [0, 1].map((axis) =>
    [Math.min, Math.max].map((getEnd) => getEnd(...points.map((point) => point[axis]))),
  );
  const sizeMetres = Math.max(
    MIN_SIZE_METRES,
    ...ranges.map(([low, high]) => (1 + 2 * MARGIN_FRACTION) * (high - low)),
  );
  const [centreX, centreZ] = ranges.map(([low, high]) => (low + high) / 2);
  const scale = MAP_PIXELS / sizeMetres;
  const toMap = (x: number, z: number): [number, number] => [
    MAP_PIXELS / 2 + scale * (x - centreX),
    MAP_PIXELS / 2 - scale * (z - centreZ),
  ];
  context.fillStyle = '#0e1013';
  context.fillRect(0, 0, MAP_PIXELS, MAP_PIXELS);
  await drawVisibleGround(context, entry, toMap);

  context.fillStyle = '#fff5';
  const getFirstEdge = (centre: number): number =>
    Math.ceil((centre - sizeMetres / 2) / CELL_METRES) * CELL_METRES;
  for (let offset = 0; offset < sizeMetres; offset += CELL_METRES) {
    const [x, y] = toMap(getFirstEdge(centreX) + offset, getFirstEdge(centreZ) + offset);
    context.fillRect(x, 0, 1, MAP_PIXELS);
    context.fillRect(0, y, MAP_PIXELS, 1);
  }
  Object.assign(context, {
    font: '600 12px system-ui, sans-serif',
    textAlign: 'center',
    textBaseline: 'middle',
  });
  const drawMarker = (label: string, [x, y]: readonly number[], colour: string): void => {
    const radius = 5 + context.measureText(label).width / 2;
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(x - radius, y - 9, 2 * radius, 18, 9);
    context.fill();
    context.fillStyle = 'white';
    context.fillText(label, x, y + 1);
  };
  if (!('map' in camera)) drawMarker('Camera', toMap(...eye), '#1f6fbd');
  for (const [index, { world }] of [...hotSpots.entries()].reverse())
    if (world) drawMarker(String(index + 1), toMap(world[0], world[2]), '#c2336b');
  drawMarker(`North up, ${sizeMetres.toFixed(0)} m wide`, [MAP_PIXELS / 2, MAP_PIXELS - 13], '#000a');
}

/** Draws each sampled pixel as a rectangle that reaches the next sample, unless a ridge lies between them. */
async function drawVisibleGround(
  context: CanvasRenderingContext2D,
  { images, camera, size }: ReportedShot,
  toMap: (x: number, z: number) => [number, number],
): Promise<void> {
  const [depths, colours] = await Promise.all(
    [images.depth, images.fitted].map((url) => readImagePixels(url, [0, 0], size)),
  );
  const [width, height] = size;
  const unproject = createUnprojector(camera, size);
  const step = Math.ceil(Math.sqrt((width * height) / SAMPLE_COUNT));
  for (let x = 0; x < width; x += step) {
    let previous: { position: number[]; depth: number } | undefined;
    for (let y = 0; y < height; y += step) {
      const pixel = y * width + x;
      const depth = decodeDepth(depths, pixel);
      if (depth === undefined) continue;
      const [east, , north] = unproject(x, y, depth);
      const position = toMap(east, north);
      const [lastX, lastY] = previous && previous.depth < 1.15 * depth ? previous.position : position;
      context.fillStyle = isWaterPixel(depths, pixel)
        ? '#1d3247'
        : `rgb(${colours.subarray(4 * pixel, 4 * pixel + 3)})`;
      const [dx, dy] = [Math.abs(lastX - position[0]), Math.abs(lastY - position[1])];
      context.fillRect(Math.min(lastX, position[0]) - 1, Math.min(lastY, position[1]) - 1, dx + 2, dy + 2);
      previous = { position, depth };
    }
  }
}
