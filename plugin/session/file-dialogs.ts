/** The file dialogs, by purpose. Both hosts build their dialogs from this table. */
import { IMAGE_EXTENSIONS } from '../../services/protocol/requests.ts';

export interface FileDialogSpec {
  readonly title: string;
  /** Selects an existing directory, an existing file, or an output path. */
  readonly kind: 'directory' | 'open' | 'write';
  readonly submitLabel: string;
  /** The first extension is appended to a file name that has none of them. */
  readonly extensions: readonly string[];
}

const createDirectoryDialog = (title: string): FileDialogSpec => ({
  title,
  kind: 'directory',
  submitLabel: 'Choose this directory',
  extensions: [],
});

export const FILE_DIALOGS = {
  world: createDirectoryDialog("Choose the game's directory, or a directory of extracted files"),
  replacements: createDirectoryDialog('Choose a mod, or a directory of swatches'),
  vtex: createDirectoryDialog('Choose the directory that holds static.vtex_idx'),
  terrain: { title: 'Open a terrain', kind: 'open', submitLabel: 'Open', extensions: ['farfield'] },
  image: { title: 'Choose an image', kind: 'open', submitLabel: 'Open', extensions: IMAGE_EXTENSIONS },
  shot: { title: 'Open a shot', kind: 'open', submitLabel: 'Open', extensions: ['json'] },
  saveShot: { title: 'Save the shot', kind: 'write', submitLabel: 'Save', extensions: ['shot.json', 'json'] },
  saveReport: { title: 'Save the report', kind: 'write', submitLabel: 'Save', extensions: ['html'] },
  save: { title: 'Save the terrain', kind: 'write', submitLabel: 'Save', extensions: ['farfield'] },
  glb: { title: 'Export as glTF', kind: 'write', submitLabel: 'Export', extensions: ['glb'] },
  tiles: {
    title: 'Export tiles as PNG or DDS',
    kind: 'write',
    submitLabel: 'Export',
    extensions: ['png', 'dds'],
  },
  mod: { title: 'Name a new directory for the mod', kind: 'write', submitLabel: 'Create', extensions: [] },
  modArchive: { title: 'Open a packed mod', kind: 'open', submitLabel: 'Open', extensions: ['zip'] },
  rule: { title: 'Open a rule file', kind: 'open', submitLabel: 'Open', extensions: ['json'] },
  packMod: { title: 'Pack the mod', kind: 'write', submitLabel: 'Pack', extensions: ['zip'] },
  exportImage: {
    title: 'Export an image to paint on',
    kind: 'write',
    submitLabel: 'Export',
    extensions: ['png'],
  },
  store: { title: 'Name a new directory for the vtex', kind: 'write', submitLabel: 'Create', extensions: [] },
} satisfies Record<string, FileDialogSpec>;

export type DialogPurpose = keyof typeof FILE_DIALOGS;

export function hasExtension(name: string, { extensions }: FileDialogSpec): boolean {
  return extensions.some((extension) => name.toLowerCase().endsWith(`.${extension}`));
}
