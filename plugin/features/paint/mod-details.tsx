import type { ReactNode } from 'react';
import { MAX_NAME_LENGTH } from '../../../core/documents/rule-file.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import type { TerrainSession } from '../../session/terrain-session.ts';
import { ActionButton, useStore } from '../../ui/controls.tsx';
import { createDialogHandler } from '../../ui/file-bar.tsx';
import { TextInput } from '../../ui/text-input.tsx';
import type { ModEditor } from './mod-editor.ts';

const INFO_LABELS = [
  ['name', 'Name'],
  ['author', 'Author'],
  ['version', 'Version'],
] as const;

interface ModProps {
  readonly session: TerrainSession;
  readonly mod: ModEditor;
}

/** @param path The open mod, if there is one. */
export function ModFileButtons({ session, mod, path }: ModProps & { path: string | undefined }): ReactNode {
  return (
    <div className="row">
      <ActionButton
        label="New mod…"
        className={path ? '' : 'primary'}
        onClick={createDialogHandler(session, 'mod', (out) => mod.create(out))}
      />
      <ActionButton
        label="Open mod…"
        onClick={createDialogHandler(session, 'replacements', (directory) => mod.open(directory))}
      />
      <ActionButton
        label="Open zip…"
        onClick={createDialogHandler(session, 'modArchive', (zip) => mod.open(zip))}
      />
      {path && <ActionButton label="Close mod" onClick={() => mod.close()} />}
    </div>
  );
}

export function ModDetails({ session, mod, path }: ModProps & { path: string }): ReactNode {
  const { summary, access, unsavedCount } = useStore(mod.state);
  if (!summary) return null;
  const packMod = async (out: string): Promise<void> => {
    const { bytes, problems } = await session.host.operations.packMod({ mod: path, out });
    const sentences = [
      `Packed ${getBaseName(out)}: ${bytes.toLocaleString('en')} bytes`,
      ...problems.map(({ reason }) => reason),
    ];
    session.messages.showNote(`${sentences.join('; ')}.`);
  };
  return (
    <>
      {INFO_LABELS.map(([key, label]) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: TextInput renders an input
        <label className="field" key={key}>
          <span>{label}</span>
          <TextInput
            aria-label={label}
            value={summary.info[key]}
            maxLength={MAX_NAME_LENGTH}
            readOnly={access !== 'writable'}
            onCommit={(text) => mod.change({ type: 'info', [key]: text })}
          />
        </label>
      ))}
      {access === 'writable' && (
        <ActionButton
          label="Pack to zip…"
          disabled={unsavedCount > 0}
          onClick={createDialogHandler(session, 'packMod', packMod)}
        />
      )}
    </>
  );
}
