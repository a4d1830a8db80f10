/** The plugin that the Babylon.js Editor requires. Babylon and React come from the Editor. */
import type { Editor } from 'babylonjs-editor';
import { getErrorMessage } from '../../../core/io/errors.ts';
import { PanelRoot } from '../../features/terrain-panel.tsx';
import { EditorScene } from './editor-scene.ts';
import { EditorTab } from './editor-tab.tsx';

export const title: string = 'Farfield';
export const description: string = "Preview Forza Horizon 6's terrain, coloured as the game colours it.";

const TAB_ID = 'farfield';
/** The Editor has no event for a scene being loaded or replaced, or a node being deleted. */
const POLL_MILLISECONDS = 200;

let disposePlugin: (() => void) | undefined;

/** The Editor may call this before, during or after the scene loads, and again with no `close` between. */
export function main(editor: Editor): void {
  close();
  const { layout } = editor;
  let currentHost: EditorScene | undefined;
  let lastErrorMessage: string | undefined;
  let hasTab = false;

  const attachHost = (nextHost: EditorScene | undefined): void => {
    currentHost?.[Symbol.dispose]();
    currentHost = nextHost;
    const panel = nextHost ? (
      <EditorTab key={nextHost.scene.uid} session={nextHost.session} />
    ) : (
      <PanelRoot>Waiting for the scene…</PanelRoot>
    );
    layout.addLayoutTab(panel, { id: TAB_ID, title: 'Terrain', neighborId: 'inspector', enableClose: false });
    hasTab = true;
  };
  const pollScene = (): void => {
    try {
      const { scene, canvas, renderScene } = layout.preview;
      const liveScene = scene && !scene.isDisposed ? scene : undefined;
      if (!hasTab || (currentHost && currentHost.scene !== liveScene)) attachHost(undefined);
      if (!currentHost && liveScene && canvas && renderScene)
        attachHost(new EditorScene(editor, liveScene, canvas, () => layout.selectTab(TAB_ID)));
      currentHost?.sync();
    } catch (error) {
      // The Editor would show only that some plugin had failed.
      if (getErrorMessage(error) !== lastErrorMessage)
        layout.console.error(`Farfield: ${getErrorMessage(error)}`);
      lastErrorMessage = getErrorMessage(error);
    }
  };
  const timer = setInterval(pollScene, POLL_MILLISECONDS);
  disposePlugin = () => {
    clearInterval(timer);
    currentHost?.[Symbol.dispose]();
    layout.removeLayoutTab(TAB_ID);
  };
  pollScene();
}

/** Leaves the settings node in the scene, and disposes all that was built from it. */
export function close(): void {
  disposePlugin?.();
  disposePlugin = undefined;
}
