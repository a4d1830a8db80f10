import type { History, HistoryDirection } from './history.ts';
import type { Host } from './host.ts';
import type { Store } from './store.ts';
import type { Tools } from './tools.ts';

interface ShortcutTarget {
  readonly host: Host;
  readonly history: History;
  readonly tools: Tools;
  readonly state: Pick<Store<{ readonly isPanelHidden?: boolean }>, 'get'>;
  readonly signal: AbortSignal;
}

const TEXT_FIELD_SELECTOR =
  'textarea, [contenteditable], input:not([type=range], [type=checkbox], [type=radio], [type=color], [type=file])';

/** Returns whether a text field or a modal dialog has the focus, and so takes every key. */
export function isTextInput({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.closest(`${TEXT_FIELD_SELECTOR}, dialog`) !== null;
}

function getHistoryDirection(event: KeyboardEvent): HistoryDirection | undefined {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return undefined;
  if (event.key.toLowerCase() === 'z') return event.shiftKey ? 'redo' : 'undo';
  return event.key.toLowerCase() === 'y' ? 'redo' : undefined;
}

/** Handles Esc and, unless the host has its own undo stack, the undo and redo keys. */
export function watchShortcuts({ host, history, tools, state, signal }: ShortcutTarget): void {
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (isTextInput(event) || state.get().isPanelHidden) return;
    // An open menu closes itself on Esc.
    if (event.key === 'Escape' && !document.querySelector('[popover=auto]:popover-open'))
      tools.active?.onCancel();
    const direction = host.recordUndo ? undefined : getHistoryDirection(event);
    if (!direction) return;
    event.preventDefault();
    history.traverse(direction);
  };
  addEventListener('keydown', handleKeyDown, { capture: true, signal });
}
