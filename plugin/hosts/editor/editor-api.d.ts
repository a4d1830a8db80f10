/** The part of the Babylon.js Editor 5's API that the plugin uses, as its source declares it. */
declare module 'babylonjs-editor' {
  import type { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
  import type { Scene } from '@babylonjs/core/scene.js';
  import type { ReactNode } from 'react';

  export interface Editor {
    readonly state: { readonly projectPath: string | null };
    readonly layout: {
      addLayoutTab(
        node: ReactNode,
        options: { id: string; title: string; neighborId?: 'inspector'; enableClose?: boolean },
      ): void;
      removeLayoutTab(id: string): void;
      selectTab(id: string): void;
      readonly console: { warn(message: ReactNode): void; error(message: ReactNode): void };
      readonly graph: { refresh(): Promise<void> };
      readonly assets: { refresh(): void };
      readonly preview: {
        /** Null while another scene is being opened. */
        readonly scene: Scene | null;
        readonly camera: FreeCamera;
        readonly canvas: HTMLCanvasElement | null;
        /** False while a scene loads. */
        readonly renderScene: boolean;
      };
    };
  }

  interface DialogOptions {
    title?: string;
    filters?: { name: string; extensions: string[] }[];
  }

  export function registerUndoRedo(step: { undo(): void; redo(): void; onLost?(): void }): void;
  export function openSingleFileDialog(options?: DialogOptions): string;
  export function saveSingleFileDialog(options?: DialogOptions): string;
  export function openSingleFolderDialog(title?: string): string;
  export const UniqueNumber: { Get(): number };
}
