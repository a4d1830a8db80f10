/** The page that `farfield view` serves. */
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { getCameraGroundPosition } from '../../../core/documents/shot-file.ts';
import { isTerrainPath } from '../../../core/documents/terrain-document.ts';
import { getErrorMessage } from '../../../core/io/errors.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { toRadians } from '../../../core/math/camera.ts';
import type { PageStartState } from '../../../services/protocol/pages.ts';
import { createOperationClient } from '../../../services/runners/client.ts';
import { createScene } from '../../pages/served/scene.ts';
import { callServer, openServedDirectory, postToServer } from '../../pages/served/server-api.ts';
import type { Host } from '../../session/host.ts';
import { TerrainSession } from '../../session/terrain-session.ts';
import type { TerrainSource } from '../../session/terrain-source.ts';
import { applyLighting } from '../../viewport/sky.ts';
import { addSunShadows } from '../../viewport/sun-shadows.ts';
import { aimCameraAtPoint, applyPerspectiveCamera } from '../../viewport/viewport.ts';
import { Navigation } from './navigation.ts';
import { openNodeEditor } from './node-editor.ts';
import { type PageState, readPageState, watchPageState } from './page-state.ts';
import { startRenderLoop } from './render-loop.ts';

/** If the terrain takes longer than this to load, the panels open anyway, to show progress and allow cancelling. */
const PANELS_TIMEOUT_MILLISECONDS = 3000;

const FIRST_FRAME_SCALING_LEVEL = 3;

const operations = createOperationClient(postToServer);

const message = document.querySelector('#message') as HTMLElement;

function applyStartCamera(session: TerrainSession, camera: PageStartState['camera']): void {
  const { terrain } = session.state.get();
  if (!terrain || !camera) session.frameTerrain();
  else if ('map' in camera)
    aimCameraAtPoint(
      session.host,
      terrain,
      getCameraGroundPosition(camera),
      Math.abs(camera.map[2] - camera.map[0]),
    );
  else applyPerspectiveCamera(session.host, terrain, camera);
}

async function readStartSource({ path, terrain: settings }: PageStartState): Promise<TerrainSource> {
  return { path, settings, saved: isTerrainPath(path) ? await operations.readTerrain({ path }) : undefined };
}

/** The first frame is rendered at a reduced resolution, so that it appears sooner. */
async function showStartTerrain(
  session: TerrainSession,
  start: PageStartState,
  pageState: PageState | undefined,
  firstFrame: Promise<void>,
): Promise<void> {
  const engine = session.host.scene.getEngine();
  engine.setHardwareScalingLevel(FIRST_FRAME_SCALING_LEVEL);
  await session.runAction(async () => {
    const { camera } = pageState ?? start;
    const source = pageState ? pageState.source : await readStartSource(start);
    const around = camera && getCameraGroundPosition(camera);
    const options = {
      isUndoable: false,
      retryLoad: (corrected: TerrainSource) => session.openSource(corrected),
    };
    if (!source || !(await session.loadSource({ ...source, around }, options))) return;
    applyStartCamera(session, camera);
    await firstFrame;
  });
  engine.setHardwareScalingLevel(1 / devicePixelRatio);
}

async function startWorkbench(): Promise<void> {
  const start = await callServer('start', []);
  const canvas = document.querySelector('canvas') as HTMLCanvasElement;
  const scene = createScene(canvas, true);
  scene.preventDefaultOnPointerDown = false;
  const pageState = readPageState(start);
  const { lighting, ...display } = pageState?.display ?? {
    lighting: start.lighting,
    view: start.view,
    hasSky: true,
  };
  applyLighting(scene, lighting);
  const host: Host = {
    scene,
    canvas,
    camera: Object.assign(new TargetCamera('camera', new Vector3(0, 300, 0), scene), { fov: toRadians(50) }),
    operations,
    openDirectory: openServedDirectory,
    choosePath: async (choice) => (await import('./file-dialog.tsx')).showServerFileDialog(choice),
    requestFrame: (frameCount) => requestFrame(frameCount),
    editMaterial: (material) => openNodeEditor(material, () => requestFrame()),
  };
  const session = new TerrainSession(host, display);
  addSunShadows(scene, () => session.state.get().terrain);
  if (pageState) session.tabs.selectTab(pageState.tab);
  session.state.subscribe(() => {
    const { source } = session.state.get();
    document.title = source ? `${getBaseName(source.path)} - Farfield` : 'Farfield';
  });

  const firstFrame = Promise.withResolvers<void>();
  const navigation = new Navigation(session);
  const afterFrame = (): void => {
    const { terrain, loading } = session.state.get();
    // An empty frame can be drawn before the first terrain starts to load.
    canvas.ariaBusy = String(Boolean(loading) || (terrain?.isLoading ?? !message.hidden));
    if (!terrain || message.hidden) return;
    message.hidden = true;
    performance.mark('first terrain frame');
    firstFrame.resolve();
  };
  const terrainShown = showStartTerrain(session, start, pageState, firstFrame.promise);
  const requestFrame = startRenderLoop(session, () => navigation.update(), afterFrame);

  await Promise.race([
    firstFrame.promise,
    terrainShown,
    new Promise((resolve) => setTimeout(resolve, PANELS_TIMEOUT_MILLISECONDS)),
  ]);
  (await import('./inspector.tsx')).showInspector(session);
  await terrainShown;
  message.hidden = true;
  requestFrame();
  watchPageState(session, start);
}

startWorkbench().catch((error) =>
  Object.assign(message, { hidden: false, textContent: getErrorMessage(error) }),
);
