import type { Terrain } from '../../../loaders/scene/terrain.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { isUnsaved } from '../../session/terrain-source.ts';
import { getPerspectiveCamera } from '../../viewport/viewport.ts';

/** Saves the camera, view, lighting and terrain settings as a shot, which `farfield render` reproduces. */
export function saveViewAsShot(session: TerrainSession, terrain: Terrain): Promise<boolean> {
  const { host, display, state, messages } = session;
  const { view, lighting } = display.state.get();
  const camera = getPerspectiveCamera(host, terrain);
  const { clientWidth, clientHeight } = host.canvas;
  return session.runWithPath('saveShot', async (path) => {
    const { source } = state.get();
    if (!source) return;
    await host.operations.saveShot({
      path,
      shot: { version: 1, camera, size: [clientWidth, clientHeight], view, lighting },
      terrain: source.settings,
      terrainPath: isUnsaved(source) ? undefined : source.path,
    });
    messages.showNote(`Saved the view to ${path}.`);
  });
}

/** Downloads the next frame as a PNG. */
export function saveViewAsPng({ host, display, messages }: TerrainSession, terrain: Terrain): void {
  const fileName = `farfield-${terrain.settings.season}-${display.state.get().view}.png`;
  // The drawing buffer can be read only in the task that rendered it.
  host.scene.onAfterRenderObservable.addOnce(() =>
    queueMicrotask(() =>
      host.canvas.toBlob((blob) => {
        if (blob) downloadBlob(blob, fileName);
        else messages.showError('The viewport has no pixels to save. Show it, and try again.');
      }),
    ),
  );
  host.requestFrame?.(1);
}

function downloadBlob(blob: Blob, fileName: string): void {
  const url = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href: url, download: fileName }).click();
  URL.revokeObjectURL(url);
}
