/** Browses the server's file system, because a browser's own picker does not expose the selected path. */
import {
  type FormEvent,
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useRef,
  useState,
} from 'react';
import { createRoot } from 'react-dom/client';
import { getErrorMessage } from '../../../core/io/errors.ts';
import type { DirectoryListing } from '../../../services/protocol/pages.ts';
import { PanelRoot } from '../../features/terrain-panel.tsx';
import { callServer } from '../../pages/served/server-api.ts';
import {
  type DialogPurpose,
  FILE_DIALOGS,
  type FileDialogSpec,
  hasExtension,
} from '../../session/file-dialogs.ts';
import { ActionButton } from '../../ui/controls.tsx';

/** Matches text that can only mean a directory to list: `~`, `.`, `..`, or a path with a trailing separator. */
const DIRECTORY_SYNTAX = /^~$|(^|[\\/])\.{0,2}$/;

let lastDirectory = '';

export async function showServerFileDialog(choice: DialogPurpose): Promise<string | undefined> {
  const container = document.body.appendChild(document.createElement('div'));
  const root = createRoot(container);
  try {
    return await new Promise((onDone) =>
      root.render(
        <PanelRoot>
          <FileDialog dialog={FILE_DIALOGS[choice]} onDone={onDone} />
        </PanelRoot>,
      ),
    );
  } finally {
    root.unmount();
    container.remove();
  }
}

function FileDialog({
  dialog,
  onDone,
}: {
  dialog: FileDialogSpec;
  onDone(path: string | undefined): void;
}): ReactNode {
  const { title, submitLabel, kind, extensions } = dialog;
  const isFileDialog = kind !== 'directory';
  const [listing, setListing] = useState<DirectoryListing>();
  const [pathText, setPathText] = useState('');
  const [message, setMessage] = useState('');
  const [overwritePath, setOverwritePath] = useState<string>();
  const changePathText = (text: string): void => {
    setPathText(text);
    setOverwritePath(undefined);
    setMessage('');
  };
  const pathInput = useRef<HTMLInputElement>(null);
  const showListing = useCallback(
    (newListing: DirectoryListing): void => {
      lastDirectory = newListing.path;
      setListing(newListing);
      setOverwritePath(undefined);
      setMessage('');
      if (!isFileDialog) setPathText(newListing.path);
    },
    [isFileDialog],
  );
  const showError = useCallback((error: unknown): void => setMessage(getErrorMessage(error)), []);
  const openDirectory = (path: string): Promise<void> =>
    callServer('browse', [path, '']).then(showListing, showError);
  useEffect(() => {
    callServer('browseNearest', [lastDirectory, kind === 'write']).then(showListing, showError);
  }, [kind, showListing, showError]);
  useEffect(() => {
    if (!listing) return;
    pathInput.current?.focus();
    pathInput.current?.select();
  }, [listing]);

  // Explorer's "Copy as path" adds quotes.
  const text = pathText.trim().replace(/^"(.*)"$/, '$1');
  /** Returns whether the text names another directory than the listed one, which is then listed. */
  const browseToText = async (): Promise<boolean> => {
    const typedListing = await callServer('browse', [text, listing?.path ?? '']).catch(() => undefined);
    if (!typedListing || (!isFileDialog && typedListing.path === listing?.path)) return false;
    showListing(typedListing);
    if (isFileDialog) setPathText('');
    return true;
  };
  const submitText = async (): Promise<void> => {
    // A new directory's name may be that of an existing one, such as an interrupted pack's.
    const isNamingDirectory = kind === 'write' && extensions.length === 0 && !DIRECTORY_SYNTAX.test(text);
    if (isFileDialog && !isNamingDirectory && (await browseToText())) return;
    const name =
      kind === 'write' && extensions.length > 0 && !hasExtension(text, dialog)
        ? `${text}.${extensions[0]}`
        : text;
    const { path, exists } = await callServer('choose', [name, listing?.path ?? '']);
    if (kind !== 'write' || extensions.length === 0 || !exists || path === overwritePath) return onDone(path);
    setOverwritePath(path);
    setMessage(`${path} already exists.`);
  };
  const handleSubmit = (event: FormEvent): void => {
    event.preventDefault();
    submitText().catch(showError);
  };
  /** When choosing a directory, Enter lists the typed one, and a second Enter chooses it. */
  const handlePathKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || isFileDialog || text === '') return;
    event.preventDefault();
    browseToText()
      .then((isListed) => (isListed ? undefined : submitText()))
      .catch(showError);
  };
  const handleEntryClick = (
    { name, path, isFolder }: DirectoryListing['entries'][number],
    clickCount: number,
  ): void => {
    // The first click of a double click may have replaced the entries, so the second never opens a directory.
    if (clickCount > 1) {
      if (!isFolder && name === pathText && !overwritePath) submitText().catch(showError);
    } else if (isFolder) void openDirectory(path);
    else changePathText(name);
  };
  const entries =
    listing?.entries.filter(({ name, isFolder }) => isFolder || hasExtension(name, dialog)) ?? [];

  return (
    <dialog
      ref={(element) => void (element?.open === false && element.showModal())}
      aria-label={title}
      onClose={() => onDone(undefined)}
    >
      <form onSubmit={handleSubmit}>
        <h2>{title}</h2>
        <div className="row">
          <ActionButton
            label="↑ Up"
            disabled={listing?.parent === listing?.path}
            onClick={() => openDirectory(listing?.parent ?? '')}
          />
          {listing?.shortcuts.map((shortcutPath) => (
            <ActionButton
              key={shortcutPath}
              label={shortcutPath}
              onClick={() => openDirectory(shortcutPath)}
            />
          ))}
        </div>
        <code>{listing?.path}</code>
        <div className="directory-entries">
          {entries.map((entry) => (
            <button type="button" key={entry.name} onClick={({ detail }) => handleEntryClick(entry, detail)}>
              {entry.isFolder ? `▸ ${entry.name}` : entry.name}
            </button>
          ))}
        </div>
        <label className="field">
          <span>{isFileDialog ? 'File name or path' : 'Directory'}</span>
          <input
            ref={pathInput}
            onKeyDown={handlePathKeyDown}
            spellCheck={false}
            required
            value={pathText}
            disabled={!listing && !message}
            onChange={({ target }) => changePathText(target.value)}
          />
        </label>
        {message && (
          <p role="alert" className="note error">
            {message}
          </p>
        )}
        <div className="row">
          <ActionButton label="Cancel" onClick={() => onDone(undefined)} />
          <button type="submit" className="primary">
            {overwritePath ? 'Overwrite' : submitLabel}
          </button>
        </div>
      </form>
    </dialog>
  );
}
