import { type ReactNode, useEffect } from 'react';
import { listReplacementPaths } from '../../../core/documents/terrain-document.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { formatRepaintReport } from '../../../core/repaint/describe.ts';
import { ActionButton, type PanelProps, PropertyList, Switch, useStore } from '../../ui/controls.tsx';
import { JobButton } from '../../ui/job-button.tsx';
import { AddRuleMenu } from './add-rule-menu.tsx';
import { BrushControls } from './brush-controls.tsx';
import { ExternalEditor } from './external-editor.tsx';
import { HistoryControls } from './history-controls.tsx';
import { LayerList } from './layer-list.tsx';
import { ModDetails, ModFileButtons } from './mod-details.tsx';
import { findSelectedEdit, hasRule } from './mod-state.ts';
import { getPainter } from './painter.ts';
import { RuleControls } from './rule-controls.tsx';

export function PaintPanel({ session, terrain }: PanelProps): ReactNode {
  const painter = getPainter(session);
  const { mod } = painter;
  const { access, summary, selectedId, unsavedCount, isBusy, isModHidden, result } = useStore(mod.state);
  const { inEverySeason } = useStore(painter.state);
  const path = listReplacementPaths(terrain.settings).at(-1);
  const isWritable = access === 'writable';
  const selected = findSelectedEdit(summary, selectedId);
  const { season } = terrain.settings;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new terrain needs its `painting` set again
  useEffect(() => {
    const activation = new AbortController();
    if (isWritable) painter.activate(activation.signal);
    return () => activation.abort();
  }, [painter, terrain, isWritable]);
  return (
    <>
      {unsavedCount > 0 && !isBusy && (
        <div className="note error">
          <p>Changes that could not be saved: {unsavedCount}.</p>
          <div className="row">
            <ActionButton label="Retry" onClick={() => mod.retry()} />
            <ActionButton label="Discard changes" onClick={() => mod.discard()} />
          </div>
        </div>
      )}
      {access === 'readOnly' && (
        <p className="note">
          {summary
            ? 'A packed or remote mod can be viewed but not painted. "farfield mod merge" copies it to a directory.'
            : 'A plain directory of swatches can be viewed but not painted, because it has no layers.'}
        </p>
      )}
      {summary && (
        <LayerList mod={mod} drafts={painter.drafts} season={inEverySeason ? 'all' : season}>
          {isWritable && <AddRuleMenu {...{ session, mod, season }} />}
        </LayerList>
      )}
      {path && (
        <div className="before-switch">
          <Switch
            label="Show without mod"
            value={isModHidden}
            onChange={(value) => session.runAction(() => mod.setModHidden(value))}
          />
          {isBusy && <progress aria-label="Rebuilding swatches" />}
          {isWritable && hasRule(summary) && (
            <JobButton session={session} label="Build swatches" run={(job) => mod.buildSwatches(job)} />
          )}
        </div>
      )}
      {isWritable &&
        (selected?.rule ? (
          <RuleControls
            key={selected.id}
            {...{ session, terrain, painter }}
            edit={{ ...selected, rule: selected.rule }}
          />
        ) : (
          <BrushControls {...{ session, painter }} />
        ))}
      {isWritable && <HistoryControls mod={mod} />}
      {path ? (
        <>
          {isWritable && hasRule(summary) && !result && (
            <p className="hint">
              The viewport previews rules. Their swatches are built on request, or when the mod is installed.
            </p>
          )}
          <h3>Details</h3>
          <PropertyList rows={[['Mod', getBaseName(path)]]} />
          <ModDetails {...{ session, mod, path }} />
        </>
      ) : (
        <p className="hint">
          Paint is saved to a mod: a directory of your layers, and the replacement swatches built from them.
        </p>
      )}
      <ModFileButtons {...{ session, mod, path }} />
      {isWritable && <ExternalEditor {...{ session, terrain, painter }} />}
      {result && (
        <>
          <h3>Last build</h3>
          <PropertyList
            rows={[
              ['Edits', result.edits.length],
              ['Swatches', result.files.length],
              ...formatRepaintReport(result),
            ]}
          />
        </>
      )}
    </>
  );
}
