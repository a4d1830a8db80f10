import type { ReactNode } from 'react';
import { MAX_NAME_LENGTH } from '../../../core/documents/rule-file.ts';
import type { EditSummary } from '../../../core/mod/summary.ts';
import { PercentSlider, useStore } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon-button.tsx';
import { TextInput } from '../../ui/text-input.tsx';
import type { DraftEditor } from './draft-editor.ts';
import type { ModEditor } from './mod-editor.ts';

interface LayerRowProps {
  readonly mod: ModEditor;
  readonly edit: EditSummary;
  readonly thumbnail: string | undefined;
  readonly isReadOnly: boolean;
  readonly isSelected: boolean;
  readonly isRenaming: boolean;
  onRenameStart(): void;
  onRenameEnd(cause: 'key' | 'blur'): void;
  onDragStart(): void;
  onDragEnd(): void;
}

function formatLayerDetails({ season, map, opacity, rule }: EditSummary): string {
  return [
    rule && 'rule',
    season === 'all' ? 'every season' : season,
    map !== 'albedo' && map,
    opacity < 1 && `${Math.round(100 * opacity)}%`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function LayerRow({
  mod,
  edit,
  thumbnail,
  isReadOnly,
  isSelected,
  isRenaming,
  ...handlers
}: LayerRowProps): ReactNode {
  const { id, name, visible, rule } = edit;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the name's button and Alt with an arrow key do the same
    <div
      className={visible ? 'layer' : 'layer hidden-layer'}
      draggable={!isReadOnly && !isRenaming}
      onDragStart={({ dataTransfer }) => {
        dataTransfer.setData('application/x-farfield-layer', id);
        dataTransfer.effectAllowed = 'move';
        handlers.onDragStart();
      }}
      onDragEnd={handlers.onDragEnd}
    >
      <IconButton
        icon={visible ? 'visible' : 'hidden'}
        label={`${visible ? 'Hide' : 'Show'} ${name}`}
        disabled={isReadOnly}
        onClick={() => mod.change({ type: 'set', id, visible: !visible })}
      />
      {rule ? (
        <span
          className="thumbnail"
          data-effect={Object.keys(rule.apply)[0]}
          style={{ background: rule.apply.fill }}
        />
      ) : (
        <span className="thumbnail">{thumbnail && <img src={thumbnail} alt="" draggable={false} />}</span>
      )}
      {isRenaming ? (
        <TextInput
          aria-label="Layer name"
          autoFocus
          maxLength={MAX_NAME_LENGTH}
          value={name}
          onFocus={({ target }) => target.select()}
          onCommit={(text) => text && mod.change({ type: 'set', id, name: text })}
          onDone={handlers.onRenameEnd}
        />
      ) : (
        <button
          type="button"
          className="layer-name"
          title={name}
          aria-current={isSelected}
          tabIndex={isSelected ? 0 : -1}
          onClick={() => mod.select(id)}
          onDoubleClick={isReadOnly ? undefined : handlers.onRenameStart}
        >
          {name}
        </button>
      )}
      <small>{formatLayerDetails(edit)}</small>
    </div>
  );
}

/** The controls under the selected row. The viewport follows a drag, which is saved when it ends, as one step. */
export function LayerSettings({ drafts, edit }: { drafts: DraftEditor; edit: EditSummary }): ReactNode {
  useStore(drafts.state);
  const { id, map, opacity, flatten = 0 } = drafts.applyTo(edit);
  const commit = (): void => drafts.commit();
  return (
    <div className="layer-settings">
      <PercentSlider
        label="Layer opacity"
        value={opacity}
        onChange={(value) => drafts.preview(id, { opacity: value })}
        onDone={commit}
      />
      {map === 'albedo' && (
        <PercentSlider
          label="Flatten relief"
          value={flatten}
          onChange={(value) => drafts.preview(id, { flatten: value })}
          onDone={commit}
        />
      )}
    </div>
  );
}
