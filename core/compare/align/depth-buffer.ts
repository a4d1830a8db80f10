/** Rasterises a scene's meshes in homogeneous coordinates, which needs no clipping. */
import type { PerspectiveCamera } from '../../math/camera.ts';
import type { Box, Geometry } from '../../math/geometry.ts';
import { addScaled, dot, scaleVector, type Vec3 } from '../../math/vectors.ts';
import { getCellCorner } from '../../world/cells.ts';
import { getCameraBasis, type Size } from '../projection.ts';
import { getCellDistance, type Scene } from './scene.ts';

export const WATER_ID = -1;

export interface DepthBuffer {
  readonly width: number;
  readonly height: number;
  /** The reciprocal of the depth along the camera's axis. It is 0 for the sky. */
  readonly inverseDepths: Float32Array;
  /** The index in the scene of each pixel's cell, or `WATER_ID`. */
  readonly ids: Int16Array;
}

/** A cell's coarse mesh is drawn if a pixel covers more than this at the cell's nearest point. */
const COARSE_PIXEL_METRES = 1.5;
const MIN_DEPTH_METRES = 0.01;

/** Maps an offset from the camera to (column * depth, row * depth, depth), with pixel centres at integers. */
type Projection = readonly [Vec3, Vec3, Vec3];

let vertices = new Float64Array(0);
let outcodes = new Uint8Array(0);

export function drawDepthBuffer(scene: Scene, camera: PerspectiveCamera, size: Size): DepthBuffer {
  const [width, height] = size;
  const buffer = {
    width,
    height,
    inverseDepths: new Float32Array(width * height),
    ids: new Int16Array(width * height),
  };
  const { forward, up, right, focalPixels } = getCameraBasis(camera, size);
  const projection: Projection = [
    addScaled(scaleVector(right, focalPixels), forward, (width - 1) / 2),
    addScaled(scaleVector(up, -focalPixels), forward, (height - 1) / 2),
    forward,
  ];
  const [x, y, z] = camera.position;
  for (const [index, { id, bounds, ground, coarseGround, water }] of scene.entries()) {
    const [west, south] = getCellCorner(id);
    const origin: Vec3 = [west - x, -y, south - z];
    const distance = Math.hypot(getCellDistance(id, [x, z]), Math.max(y - bounds.max[1], 0));
    if (water) drawMesh(buffer, water, origin, projection, WATER_ID);
    if (isBoxVisible(buffer, bounds, origin, projection))
      drawMesh(
        buffer,
        distance / focalPixels > COARSE_PIXEL_METRES ? coarseGround : ground,
        origin,
        projection,
        index,
      );
  }
  return buffer;
}

/** Returns one bit for each side of the frustum that the point is outside. */
function getOutcode(x: number, y: number, depth: number, width: number, height: number): number {
  return (
    (x < 0 ? 1 : 0) |
    (x > (width - 1) * depth ? 2 : 0) |
    (y < 0 ? 4 : 0) |
    (y > (height - 1) * depth ? 8 : 0) |
    (depth < MIN_DEPTH_METRES ? 16 : 0)
  );
}

function isBoxVisible(
  { width, height }: DepthBuffer,
  { min, max }: Box,
  origin: Vec3,
  projection: Projection,
): boolean {
  let sharedOutcode = 31;
  for (let corner = 0; corner < 8; corner++) {
    const offset = addScaled(origin, [
      (corner & 1 ? max : min)[0],
      (corner & 2 ? max : min)[1],
      (corner & 4 ? max : min)[2],
    ]);
    const [x, y, depth] = projection.map((row) => dot(row, offset));
    sharedOutcode &= getOutcode(x, y, depth, width, height);
  }
  return sharedOutcode === 0;
}

function drawMesh(
  buffer: DepthBuffer,
  { positions, indices }: Geometry,
  origin: Vec3,
  projection: Projection,
  id: number,
): void {
  if (vertices.length < positions.length) {
    vertices = new Float64Array(positions.length);
    outcodes = new Uint8Array(positions.length / 3);
  }
  const [projected, codes] = [vertices, outcodes];
  for (const [axis, row] of projection.entries()) {
    const [scaleX, scaleY, scaleZ] = row;
    const constant = dot(row, origin);
    for (let offset = 0; offset < positions.length; offset += 3)
      projected[offset + axis] =
        constant +
        scaleX * positions[offset] +
        scaleY * positions[offset + 1] +
        scaleZ * positions[offset + 2];
  }
  for (let offset = 0, vertex = 0; offset < positions.length; offset += 3, vertex++)
    codes[vertex] = getOutcode(
      projected[offset],
      projected[offset + 1],
      projected[offset + 2],
      buffer.width,
      buffer.height,
    );
  for (let offset = 0; offset < indices.length; offset += 3) {
    const a = indices[offset];
    const b = indices[offset + 1];
    const c = indices[offset + 2];
    if ((codes[a] & codes[b] & codes[c]) === 0) drawTriangle(buffer, projected, 3 * a, 3 * b, 3 * c, id);
  }
}

function drawTriangle(
  { width, height, inverseDepths, ids }: DepthBuffer,
  projected: Float64Array,
  a: number,
  b: number,
  c: number,
  id: number,
): void {
  const ax = projected[a],
    ay = projected[a + 1],
    aw = projected[a + 2];
  const bx = projected[b],
    by = projected[b + 1],
    bw = projected[b + 2];
  const cx = projected[c],
    cy = projected[c + 1],
    cw = projected[c + 2];
  let left = 0,
    right = width - 1,
    top = 0,
    bottom = height - 1;
  if (aw > 0 && bw > 0 && cw > 0) {
    top = Math.max(Math.ceil(Math.min(ay / aw, by / bw, cy / cw)), 0);
    bottom = Math.min(Math.floor(Math.max(ay / aw, by / bw, cy / cw)), bottom);
    if (top > bottom) return;
    left = Math.max(Math.ceil(Math.min(ax / aw, bx / bw, cx / cw)), 0);
    right = Math.min(Math.floor(Math.max(ax / aw, bx / bw, cx / cw)), right);
    if (left > right) return;
  }
  // The rows of the inverse of the vertex matrix give each barycentric weight divided by the depth.
  const scale = 1 / (ax * (by * cw - bw * cy) + ay * (bw * cx - bx * cw) + aw * (bx * cy - by * cx));
  if (!Number.isFinite(scale)) return;
  const ux = scale * (by * cw - bw * cy),
    uy = scale * (bw * cx - bx * cw),
    u0 = scale * (bx * cy - by * cx);
  const vx = scale * (cy * aw - cw * ay),
    vy = scale * (cw * ax - cx * aw),
    v0 = scale * (cx * ay - cy * ax);
  const wx = scale * (ay * bw - aw * by),
    wy = scale * (aw * bx - ax * bw),
    w0 = scale * (ax * by - ay * bx);
  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const u = ux * column + uy * row + u0;
      const v = vx * column + vy * row + v0;
      const w = wx * column + wy * row + w0;
      const index = row * width + column;
      if (u < 0 || v < 0 || w < 0 || u + v + w <= inverseDepths[index]) continue;
      inverseDepths[index] = u + v + w;
      ids[index] = id;
    }
  }
}
