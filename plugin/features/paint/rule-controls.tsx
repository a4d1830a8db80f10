import { type ReactNode, useEffect, useState } from 'react';
import { EDIT_SEASONS, type Rule, type RuleConditions } from '../../../core/documents/rule-file.ts';
import { formatSrgbHex } from '../../../core/image/srgb.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import type { EditSummary } from '../../../core/mod/summary.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { type PanelProps, Select, Switch, usePeriodicRender, useStore } from '../../ui/controls.tsx';
import { useTool } from '../../ui/use-tool.ts';
import type { Painter } from './painter.ts';
import { RuleConditionFields } from './rule-conditions.tsx';
import { RuleEffect } from './rule-effect.tsx';

interface RuleControlsProps extends PanelProps {
  readonly painter: Painter;
  /** As saved. Key the component by its id. */
  readonly edit: EditSummary & { readonly rule: Rule };
}

const DEFAULT_DELTA_E = 15;
/** The search waits until the rule and the view have been unchanged for this long. */
const SEARCH_DELAY_MILLISECONDS = 400;

export function RuleControls({ session, terrain, painter, edit }: RuleControlsProps): ReactNode {
  const { drafts, mod } = painter;
  const { overlayEditId } = useStore(drafts.state);
  const [isPicking, setIsPicking] = useState(false);
  const { id: editId, season } = edit;
  const { rule = edit.rule } = drafts.applyTo(edit);
  const commit = (): void => drafts.commit();
  const previewConditions = (changes: RuleConditions, base = rule): void => {
    const entries = Object.entries({ ...base.where, ...changes }).filter(([, value]) => value !== undefined);
    drafts.preview(editId, { rule: { ...base, where: Object.fromEntries(entries) } });
  };
  const pickColour = async (point: XZ): Promise<void> => {
    setIsPicking(false);
    const albedo = await terrain.world.call('pickColourBelow', {
      point,
      editId,
      season: terrain.settings.season,
    });
    const current = mod.state.get().summary?.edits.find(({ id }) => id === editId)?.rule;
    if (!albedo || !current) return;
    const deltaE = current.where?.colour?.deltaE ?? DEFAULT_DELTA_E;
    previewConditions({ colour: { near: formatSrgbHex(albedo), deltaE } }, current);
    commit();
  };
  useTool(
    session,
    isPicking
      ? {
          name: 'pick',
          hints: [['Click', "select by the ground's colour"]],
          onGroundClick: pickColour,
          onCancel: () => setIsPicking(false),
        }
      : undefined,
  );
  useEffect(
    () => () => {
      drafts.commit();
      drafts.state.update({ overlayEditId: undefined });
    },
    [drafts],
  );
  return (
    <section className="rule" aria-label="Rule">
      <RuleEffect
        apply={rule.apply}
        onChange={(apply) => drafts.preview(editId, { rule: { ...rule, apply } })}
        onDone={commit}
      />
      <Select
        label="Rule season"
        options={EDIT_SEASONS}
        formatOption={(name) => (name === 'all' ? 'every season' : name)}
        value={season}
        onChange={(value) => mod.change({ type: 'set', id: editId, season: value })}
      />
      <div className="rule-heading">
        <h3>Where</h3>
        <Switch
          label="Show selection"
          value={overlayEditId === editId}
          onChange={(isOn) => drafts.state.update({ overlayEditId: isOn ? editId : undefined })}
        />
      </div>
      <RuleConditionFields
        {...{ terrain, isPicking }}
        where={rule.where ?? {}}
        onTogglePicking={() => setIsPicking(!isPicking)}
        onChange={previewConditions}
        onDone={commit}
      />
      <EmptySelectionNote {...{ terrain, painter, edit }} />
    </section>
  );
}

/** Says why a rule changes nothing on screen, if that is so. */
function EmptySelectionNote({ terrain, painter, edit }: Omit<RuleControlsProps, 'session'>): ReactNode {
  usePeriodicRender();
  const { isBusy, isModHidden } = useStore(painter.mod.state);
  const { season } = terrain.settings;
  const isInSeason = edit.season === 'all' || edit.season === season;
  const isEmpty = useIsSelectionEmpty(terrain, edit, isInSeason && !isBusy && !isModHidden);
  const emptyText = edit.rule.apply.deband ? 'finds no bands' : 'selects nothing';
  if (isInSeason && !isEmpty) return null;
  return (
    <p className="note" role="status">
      {isInSeason
        ? `This rule ${emptyText} on screen.`
        : `This rule is for ${edit.season}, and the viewport shows ${season}.`}
    </p>
  );
}

/** Keeps its last answer while a search is pending or `isEnabled` is false, so that the note does not flicker. */
function useIsSelectionEmpty(
  terrain: Terrain,
  { id: editId, rule }: EditSummary,
  isEnabled: boolean,
): boolean {
  const [isEmpty, setIsEmpty] = useState(false);
  const { onScreen: patches, settings } = terrain;
  const queryKey = JSON.stringify([rule, patches.map((patch) => JSON.stringify(patch)).sort()]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `queryKey` stands for `rule` and `patches`
  useEffect(() => {
    if (!isEnabled) return;
    const controller = new AbortController();
    const timer = setTimeout(() => {
      terrain.world
        .call('hasSelection', { editId, rule, season: settings.season, patches }, controller.signal)
        .then(
          (hasSelection) => setIsEmpty(!hasSelection),
          // The preview reads the same files, and reports their errors.
          () => {},
        );
    }, SEARCH_DELAY_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [terrain, queryKey, isEnabled]);
  return isEmpty;
}
