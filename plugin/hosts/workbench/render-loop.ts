import type { TerrainSession } from '../../session/terrain-session.ts';

/**
 * While the terrain streams, frames are this many times their duration apart, within the limits below. A slow frame
 * blocks the main thread, and with it the tiles that the workers deliver.
 */
const STREAMING_INTERVAL_FACTOR = 4;
const [MIN_STREAMING_INTERVAL_MILLISECONDS, MAX_STREAMING_INTERVAL_MILLISECONDS] = [200, 3000];
/** Frames rendered after each event, because its effect may not be ready in the first. */
const FRAMES_AFTER_EVENT = 2;

/**
 * Renders on demand, so an idle workbench uses no GPU time. The Inspector can modify the scene without a
 * change event, so every input event requests frames. Returns a function that requests frames.
 */
export function startRenderLoop(
  { host, state, display: look }: TerrainSession,
  beforeFrame: () => void,
  afterFrame: () => void,
): (frameCount?: number) => void {
  const { scene, camera, canvas } = host;
  const engine = scene.getEngine();
  let pendingFrameCount = FRAMES_AFTER_EVENT;
  let lastFrame = { pose: '', isLoading: false, time: 0 };
  /** The longest interval between animation frames since the last render. It estimates that render's duration. */
  let renderMilliseconds = 0;
  let lastCallbackTime = performance.now();
  const requestFrames = (frameCount = FRAMES_AFTER_EVENT): void => {
    pendingFrameCount = Math.max(pendingFrameCount, frameCount);
  };
  const handleChange = (): void => requestFrames();
  // Whatever handles a click on the canvas requests its own frames.
  for (const type of ['click', 'input', 'change', 'keyup', 'focus'])
    addEventListener(type, ({ target }) => (type === 'click' && target === canvas) || requestFrames(), true);
  addEventListener('pointermove', ({ buttons }) => buttons !== 0 && requestFrames(), true);
  state.subscribe(handleChange);
  look.state.subscribe(handleChange);
  engine.onContextRestoredObservable.add(handleChange);

  const handleAnimationFrame = (): void => {
    requestAnimationFrame(handleAnimationFrame);
    const now = performance.now();
    renderMilliseconds = Math.max(renderMilliseconds, now - lastCallbackTime);
    lastCallbackTime = now;
    beforeFrame();
    const pose = [
      camera.position.asArray(),
      camera.rotation.asArray(),
      camera.fov,
      canvas.clientWidth,
      canvas.clientHeight,
    ].join();
    const streamingInterval = Math.min(
      Math.max(STREAMING_INTERVAL_FACTOR * renderMilliseconds, MIN_STREAMING_INTERVAL_MILLISECONDS),
      MAX_STREAMING_INTERVAL_MILLISECONDS,
    );
    const isStreamingFrameDue = lastFrame.isLoading && now - lastFrame.time > streamingInterval;
    if (pendingFrameCount === 0 && pose === lastFrame.pose && !isStreamingFrameDue) return;
    // Skips frames that would lack the ground: shaders are compiling, or the first terrain is loading.
    if (!scene.isReady() || (state.get().loading && !state.get().terrain)) return;

    if (canvas.clientWidth > 0) engine.resize();
    engine.beginFrame();
    scene.render();
    engine.endFrame();
    pendingFrameCount = Math.max(pendingFrameCount - 1, 0);
    lastFrame = { pose, isLoading: state.get().terrain?.isLoading ?? false, time: performance.now() };
    renderMilliseconds = 0;
    afterFrame();
  };
  handleAnimationFrame();
  return requestFrames;
}
