/** The mod's stack, top layer first. */
import { type DragEvent, type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { EditEntry } from '../../../core/documents/mod-file.ts';
import { useStore } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon-button.tsx';
import type { DraftEditor } from './draft-editor.ts';
import { LayerRow, LayerSettings } from './layer-row.tsx';
import type { ModEditor } from './mod-editor.ts';

const INDEX_STEP_BY_KEY: Readonly<Record<string, number>> = { ArrowUp: 1, ArrowDown: -1 };

interface LayerListProps {
  readonly mod: ModEditor;
  readonly drafts: DraftEditor;
  /** The season of a new layer. */
  readonly season: EditEntry['season'];
  /** Further toolbar buttons. */
  readonly children: ReactNode;
}

export function LayerList({ mod, drafts, season, children }: LayerListProps): ReactNode {
  const { summary, selectedId, thumbnails, access } = useStore(mod.state);
  const [renamedId, setRenamedId] = useState<string>();
  const [drag, setDrag] = useState<{ id: string; fromIndex: number; toIndex: number }>();
  const list = useRef<HTMLUListElement>(null);
  const shouldFocus = useRef(false);
  const edits = summary?.edits ?? [];
  const isReadOnly = access !== 'writable';
  const selectedIndex = isReadOnly ? -1 : edits.findIndex(({ id }) => id === selectedId);
  const selected = edits[selectedIndex];

  // A row loses the focus when it is moved, removed or renamed.
  useLayoutEffect(() => {
    if (shouldFocus.current) list.current?.querySelector<HTMLElement>('[aria-current=true]')?.focus();
    shouldFocus.current = false;
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the selected row is found in the DOM
  useLayoutEffect(() => {
    const { current } = list;
    const row = current?.querySelector<HTMLElement>('.selected');
    // `scrollIntoView` would also scroll the panel, and move the brush controls under the pointer.
    if (current && row)
      current.scrollTop = Math.min(
        Math.max(current.scrollTop, row.offsetTop + row.offsetHeight - current.clientHeight),
        row.offsetTop,
      );
  }, [selectedId, selectedIndex]);

  const moveSelected = (step: number): void => {
    if (!edits[selectedIndex + step]) return;
    mod.select(selected.id);
    mod.change({ type: 'set', id: selected.id, index: selectedIndex + step });
  };
  const removeSelected = (): void => {
    const neighbour = edits[selectedIndex - 1] ?? edits[selectedIndex + 1];
    if (neighbour) mod.select(neighbour.id);
    mod.change({ type: 'remove', id: selected.id });
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (!selected || !(event.target as Element).matches('.layer-name')) return;
    const step = INDEX_STEP_BY_KEY[event.key];
    if (step && event.altKey) moveSelected(step);
    else if (step) mod.select((edits[selectedIndex + step] ?? selected).id);
    else if (event.key === 'Delete') removeSelected();
    else if (event.key === 'F2') setRenamedId(selected.id);
    else return;
    shouldFocus.current = event.key !== 'F2';
    // The hosts use these keys to move the camera and to delete a node.
    event.preventDefault();
    event.stopPropagation();
  };
  const getDropHandlers = (toIndex: number) =>
    drag && {
      onDragOver(event: DragEvent): void {
        event.preventDefault();
        if (drag.toIndex !== toIndex) setDrag({ ...drag, toIndex });
      },
      onDrop(event: DragEvent): void {
        event.preventDefault();
        if (toIndex !== drag.fromIndex) mod.change({ type: 'set', id: drag.id, index: toIndex });
        setDrag(undefined);
      },
      'data-drop':
        drag.toIndex === toIndex && toIndex !== drag.fromIndex
          ? toIndex > drag.fromIndex
            ? 'above'
            : 'below'
          : undefined,
    };

  return (
    <section className="layers">
      <div className="toolbar">
        <h3>Layers</h3>
        {children}
        <IconButton
          icon="add"
          label="New layer"
          disabled={isReadOnly}
          onClick={() => mod.change({ type: 'addLayer', season })}
        />
        <IconButton
          icon="rename"
          label="Rename layer"
          title="Rename layer (F2)"
          disabled={!selected}
          onClick={() => setRenamedId(selected.id)}
        />
        <IconButton
          icon="up"
          label="Move layer up"
          title="Move layer up (Alt+Up)"
          disabled={!selected || selectedIndex === edits.length - 1}
          onClick={() => moveSelected(1)}
        />
        <IconButton
          icon="down"
          label="Move layer down"
          title="Move layer down (Alt+Down)"
          disabled={selectedIndex <= 0}
          onClick={() => moveSelected(-1)}
        />
        <IconButton
          icon="remove"
          label="Delete layer"
          title="Delete layer (Delete)"
          disabled={!selected}
          onClick={removeSelected}
        />
      </div>
      {edits.length === 0 && (
        <p className="hint">No layers yet.{isReadOnly || ' The first stroke adds one.'}</p>
      )}
      <ul aria-label="Layers" ref={list} onKeyDown={handleKeyDown}>
        {edits
          .map((edit, index) => (
            <li
              key={edit.id}
              className={edit === selected ? 'selected' : undefined}
              {...getDropHandlers(index)}
            >
              <LayerRow
                {...{ mod, edit, isReadOnly }}
                thumbnail={thumbnails?.[edit.id]}
                isSelected={edit === selected}
                isRenaming={edit.id === renamedId}
                onRenameStart={() => setRenamedId(edit.id)}
                onRenameEnd={(cause) => {
                  shouldFocus.current ||= cause === 'key';
                  setRenamedId(undefined);
                }}
                onDragStart={() => setDrag({ id: edit.id, fromIndex: index, toIndex: index })}
                onDragEnd={() => setDrag(undefined)}
              />
              {edit === selected && <LayerSettings {...{ drafts, edit }} />}
            </li>
          ))
          .reverse()}
      </ul>
    </section>
  );
}
