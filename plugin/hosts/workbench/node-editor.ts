import type { NodeMaterial } from '@babylonjs/core/Materials/Node/nodeMaterial.js';
import { DataStorage } from '@babylonjs/core/Misc/dataStorage.js';

/**
 * An invalid preview mesh and environment type, which leaves the preview empty. Valid ones are downloaded,
 * and lack the terrain's maps.
 */
const NO_PREVIEW = -1;

const STYLE =
  '* { font-family: system-ui, sans-serif !important } #preview, #preview-mesh-bar, #preview-config-bar { display: none !important }';

/**
 * Opens the live material in a separate window. `onInput` is called for each input event that may have
 * changed it.
 */
export async function openNodeEditor(
  nodeMaterial: NodeMaterial,
  onInput: () => void,
): Promise<string | undefined> {
  // Opens the window before importing the editor, while the click's user activation is still valid.
  const popup = open('', 'farfield-node-editor', 'width=1400,height=900');
  if (!popup) return "The browser blocked the editor's window. Allow pop-ups for this page, and try again.";
  // The package is a UMD bundle, so its exports are on the default export.
  const { NodeEditor } = (
    (await import('@babylonjs/node-editor')) as unknown as {
      default: typeof import('@babylonjs/node-editor');
    }
  ).default;
  for (const setting of ['PreviewType', 'EnvType']) DataStorage.WriteNumber(setting, NO_PREVIEW);

  const { document: popupDocument } = popup;
  popupDocument.title = 'Terrain material - Farfield';
  popupDocument.head.append(
    ...[...document.querySelectorAll('head style')].map((style) => popupDocument.importNode(style, true)),
  );
  popupDocument.head.appendChild(popupDocument.createElement('style')).textContent = STYLE;
  const hostElement = popupDocument.createElement('div');
  hostElement.style.cssText = 'position: fixed; inset: 0';
  popupDocument.body.replaceChildren(hostElement);
  NodeEditor.Show({ nodeMaterial, hostElement });

  for (const type of ['pointerup', 'input', 'keyup']) popup.addEventListener(type, onInput, true);
  nodeMaterial.onDisposeObservable.addOnce(() => popup.close());
  addEventListener('pagehide', () => popup.close());
  return undefined;
}
