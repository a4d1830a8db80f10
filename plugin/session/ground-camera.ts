import { toRadians } from '../../core/math/camera.ts';
import type { XZ } from '../../core/math/vectors.ts';
import type { Probe } from '../../core/world/probe.ts';
import type { Terrain } from '../../loaders/scene/terrain.ts';
import {
  applyPerspectiveCamera,
  getCameraMapPose,
  getGroundHeight,
  getPerspectiveCamera,
  getPointUnderCamera,
  getPointUnderPointer,
} from '../viewport/viewport.ts';
import type { Host } from './host.ts';
import type { Store } from './store.ts';
import type { Tools } from './tools.ts';

interface GroundCameraSession {
  readonly host: Host;
  readonly tools: Tools;
  readonly state: Pick<
    Store<{ terrain?: Terrain | undefined; probe?: Probe | undefined }>,
    'get' | 'subscribe'
  >;
}

/** Our choice: a standing adult's. */
export const EYE_HEIGHT_METRES = 1.7;

/** A tool that puts the camera at eye height. The workbench's navigation keeps it there while it is active. */
export class GroundCamera {
  readonly #session: GroundCameraSession;
  /** Set while it is active. */
  #deactivateTool: (() => void) | undefined;
  #restoreCamera: (() => void) | undefined;

  constructor(session: GroundCameraSession) {
    this.#session = session;
    session.state.subscribe(() => session.state.get().terrain || this.deactivate());
  }

  get isActive(): boolean {
    return this.#deactivateTool !== undefined;
  }

  /** Moves to the probed point, or else the ground at the viewport's centre, keeping the heading. */
  activate(): void {
    const { host, state, tools } = this.#session;
    const { terrain, probe } = state.get();
    if (!terrain || this.isActive) return;
    const { left, top, width, height } = host.canvas.getBoundingClientRect();
    const centre = { clientX: left + width / 2, clientY: top + height / 2 };
    const [x, z]: XZ = probe
      ? [probe.x, probe.z]
      : (getPointUnderPointer(host, terrain, centre) ?? getPointUnderCamera(host, terrain));
    const y = (probe?.height ?? getGroundHeight(terrain, [x, z])) + EYE_HEIGHT_METRES;
    const heading = toRadians(getCameraMapPose(host, terrain).headingDegrees);
    const previousCamera = getPerspectiveCamera(host, terrain);
    this.#restoreCamera = () => applyPerspectiveCamera(host, state.get().terrain ?? terrain, previousCamera);
    applyPerspectiveCamera(host, terrain, {
      ...previousCamera,
      position: [x, y, z],
      target: [x + Math.sin(heading), y, z + Math.cos(heading)],
      rollDegrees: 0,
    });
    this.#deactivateTool = tools.activate({
      name: 'Ground level',
      hints: [
        ['W A S D', 'walk'],
        ['Shift', 'run'],
        ['Drag', 'look'],
        ['Click', 'probe'],
      ],
      onCancel: () => this.cancel(),
    });
  }

  /** Leaves the camera where it is. */
  deactivate(): void {
    this.#deactivateTool?.();
    this.#deactivateTool = undefined;
  }

  /** Returns the camera to its pose before `activate`. */
  cancel(): void {
    this.deactivate();
    this.#restoreCamera?.();
  }
}
