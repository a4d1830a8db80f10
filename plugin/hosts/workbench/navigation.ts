/** Blender's viewport navigation. The left button also acts as the middle button, for trackpads. */
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { FAR_PLANE_METRES, getNearPlaneMetres } from '../../pages/served/scene.ts';
import { EYE_HEIGHT_METRES, type GroundCamera } from '../../session/ground-camera.ts';
import { isTextInput } from '../../session/shortcuts.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { getGroundHeight, getOpenCellRange, getRangeExtent, pickGround } from '../../viewport/viewport.ts';

const RADIANS_PER_PIXEL = 0.005;
const MAX_PITCH_RADIANS = Math.PI / 2 - 1e-3;
const MIN_CLEARANCE_METRES = 0.5;
const RIGHT_BUTTON = 2;
const FRAME_KEYS = ['Home', 'KeyF', 'NumpadDecimal'];
const TOP_VIEW_KEYS = ['Numpad7', 'Digit7'];
/** The interval between wheel events that ends a scroll gesture. */
const GESTURE_GAP_MILLISECONDS = 300;

/** Keyed by `KeyboardEvent.code`, which identifies the physical key in any layout. */
const FLY_DIRECTIONS: Record<string, Vector3 | undefined> = {
  KeyW: Vector3.Forward(),
  KeyS: Vector3.Backward(),
  KeyA: Vector3.Left(),
  KeyD: Vector3.Right(),
  KeyE: Vector3.Up(),
  KeyQ: Vector3.Down(),
};

export class Navigation {
  readonly #session: TerrainSession;
  readonly #groundCamera: GroundCamera;
  #isPointerOverViewport = false;
  readonly #pressedKeys = new Set<string>();
  /** The distance to the orbit pivot. Each gesture resets it to the ground at the viewport's centre. */
  #pivotDistance = 100;
  #lastWheelTime = 0;
  #lastUpdateTime = 0;

  constructor(session: TerrainSession) {
    this.#session = session;
    this.#groundCamera = session.groundCamera;
    const { canvas, camera } = session.host;
    camera.maxZ = FAR_PLANE_METRES;
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    canvas.addEventListener('pointerdown', ({ pointerId }) => {
      canvas.setPointerCapture(pointerId);
      canvas.focus();
      this.#updatePivot();
    });
    canvas.addEventListener(
      'pointermove',
      (event) => canvas.hasPointerCapture(event.pointerId) && this.#handleDrag(event),
    );
    canvas.addEventListener('wheel', (event) => this.#handleWheel(event), { passive: false });
    addEventListener(
      'pointerover',
      ({ target }) => {
        this.#isPointerOverViewport =
          target === canvas || (target as Element).closest('#viewport-controls') !== null;
      },
      true,
    );
    // The capture phase runs before a focused control, which would act on the key or stop it.
    addEventListener('keydown', (event) => this.#handleKeyDown(event), true);
    addEventListener('keyup', ({ code }) => this.#pressedKeys.delete(code), true);
    addEventListener('blur', () => this.#pressedKeys.clear());
  }

  /** Call on each animation frame, whether or not it is rendered. */
  update(): void {
    const { camera } = this.#session.host;
    const seconds = Math.min((performance.now() - this.#lastUpdateTime) / 1000, 0.25);
    this.#lastUpdateTime = performance.now();
    const clearance = camera.position.y - this.#getGroundHeight();
    const speedFactor = this.#pressedKeys.has('ShiftLeft') || this.#pressedKeys.has('ShiftRight') ? 4 : 1;
    if (this.#isLocked) this.#pressedKeys.clear();
    for (const code of this.#pressedKeys) {
      const direction = FLY_DIRECTIONS[code];
      if (direction)
        this.#moveCamera(
          direction.y === 0 ? camera.getDirection(direction) : direction,
          speedFactor * seconds * (8 + 0.8 * Math.abs(clearance)),
        );
    }
    if (this.#groundCamera.isActive && !this.#isLocked)
      camera.position.y = this.#getGroundHeight() + EYE_HEIGHT_METRES;
    camera.minZ = getNearPlaneMetres(camera.position.y - this.#getGroundHeight());
  }

  get #isLocked(): boolean {
    return this.#session.tools.isCameraLocked;
  }

  #getGroundHeight(): number {
    const { x, z } = this.#session.host.camera.position;
    return getGroundHeight(this.#session.state.get().terrain, [x, z]);
  }

  #getWorldDirection(localDirection: Vector3): Vector3 {
    const { camera } = this.#session.host;
    camera.getViewMatrix(true);
    return camera.getDirection(localDirection);
  }

  #moveCamera(direction: Vector3, metres: number): void {
    const { position } = this.#session.host.camera;
    position.addInPlace(direction.scale(metres));
    position.y = Math.max(position.y, this.#getGroundHeight() + MIN_CLEARANCE_METRES);
  }

  #updatePivot(): void {
    const { host, state } = this.#session;
    const { terrain } = state.get();
    const pivot = terrain && pickGround(host, terrain, 0.5, 0.5);
    if (pivot) this.#pivotDistance = Vector3.Distance(pivot, host.camera.position);
  }

  /** Rotates the camera to `heading` and `pitch`, about the point `distance` ahead of it. */
  #orbitTo(heading: number, pitch: number, distance: number): void {
    const { position, rotation } = this.#session.host.camera;
    position.addInPlace(this.#getWorldDirection(Vector3.Forward()).scale(distance));
    rotation.set(Math.min(Math.max(pitch, -MAX_PITCH_RADIANS), MAX_PITCH_RADIANS), heading, 0);
    this.#moveCamera(this.#getWorldDirection(Vector3.Backward()), distance);
  }

  #pan(dx: number, dy: number): void {
    const { camera, canvas } = this.#session.host;
    this.#moveCamera(
      this.#getWorldDirection(new Vector3(dx, -dy, 0)),
      (2 * this.#pivotDistance * Math.tan(camera.fov / 2)) / canvas.clientHeight,
    );
  }

  #zoom(deltaPixels: number): void {
    const distance = Math.min(
      Math.max(this.#pivotDistance * Math.exp(0.002 * deltaPixels), MIN_CLEARANCE_METRES),
      FAR_PLANE_METRES / 4,
    );
    this.#moveCamera(this.#getWorldDirection(Vector3.Backward()), distance - this.#pivotDistance);
    this.#pivotDistance = distance;
  }

  #handleDrag({ movementX, movementY, buttons, shiftKey, ctrlKey }: PointerEvent): void {
    if (this.#isLocked) return;
    const { x: pitch, y: heading } = this.#session.host.camera.rotation;
    const isFreeLook = (buttons & RIGHT_BUTTON) !== 0 || this.#groundCamera.isActive;
    if (shiftKey && !isFreeLook) this.#pan(-movementX, -movementY);
    else if (ctrlKey && !isFreeLook) this.#zoom(3 * movementY);
    else
      this.#orbitTo(
        heading + RADIANS_PER_PIXEL * movementX,
        pitch + RADIANS_PER_PIXEL * movementY,
        isFreeLook ? 0 : this.#pivotDistance,
      );
  }

  #handleWheel(event: WheelEvent): void {
    event.preventDefault();
    if (this.#isLocked) return;
    this.#groundCamera.deactivate();
    if (event.timeStamp - this.#lastWheelTime > GESTURE_GAP_MILLISECONDS) this.#updatePivot();
    this.#lastWheelTime = event.timeStamp;
    if (event.shiftKey) this.#pan(event.deltaX, event.deltaY);
    // Browsers report a pinch as Ctrl and a small scroll.
    else this.#zoom(event.ctrlKey ? Math.min(Math.max(5 * event.deltaY, -150), 150) : event.deltaY);
  }

  /** Keys go to the viewport while the pointer is over it, or while no control has the focus. */
  #handleKeyDown(event: KeyboardEvent): void {
    const { code, target, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey || isTextInput(event)) return;
    const { canvas } = this.#session.host;
    const isForViewport = this.#isPointerOverViewport || target === canvas || target === document.body;
    const isCameraKey = code in FLY_DIRECTIONS || FRAME_KEYS.includes(code) || TOP_VIEW_KEYS.includes(code);
    // A focused list would jump to the option that starts with the key's letter.
    if ((isForViewport && isCameraKey) || code in FLY_DIRECTIONS) event.preventDefault();
    if (!isForViewport || this.#isLocked) return;
    this.#pressedKeys.add(code);
    const { terrain } = this.#session.state.get();
    if (FRAME_KEYS.includes(code)) this.#session.frameTerrain();
    if (terrain && TOP_VIEW_KEYS.includes(code)) {
      this.#groundCamera.deactivate();
      this.#pivotDistance = getRangeExtent(getOpenCellRange(terrain)).spanMetres;
      this.#updatePivot();
      this.#orbitTo(0, MAX_PITCH_RADIANS, this.#pivotDistance);
    }
  }
}
