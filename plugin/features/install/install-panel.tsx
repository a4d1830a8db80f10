import { type ReactNode, useEffect, useState } from 'react';
import { listReplacementPaths } from '../../../core/documents/terrain-document.ts';
import {
  describeEntries,
  describeInstall,
  describeMod,
  describeUnjournalled,
  type InstallReport,
  NO_MODS_MESSAGE,
} from '../../../core/install/report.ts';
import { getErrorMessage } from '../../../core/io/errors.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import type { OperationEvent } from '../../../services/protocol/operation.ts';
import type { InstallRequest } from '../../../services/protocol/requests.ts';
import { Store } from '../../session/store.ts';
import { createSessionCache } from '../../session/terrain-session.ts';
import { ActionButton, type PanelProps, Switch, useStore } from '../../ui/controls.tsx';
import { getPainter } from '../paint/painter.ts';

/** With neither field, every mod is uninstalled. */
type Change = Pick<InstallRequest, 'mod' | 'uninstall'>;

/** Outlives the tab, so that no second run can start. It is no job, because Cancel must not interrupt the writes. */
const getInstallActivity = createSessionCache(
  () =>
    new Store<{ isBusy: boolean; progress?: (OperationEvent & { type: 'progress' }) | undefined }>({
      isBusy: false,
    }),
);

export function InstallPanel({ session, terrain }: PanelProps): ReactNode {
  const { host } = session;
  const { world, shipped = false } = terrain.settings;
  const replacements = listReplacementPaths(terrain.settings).at(-1);
  const saveState = useStore(getPainter(session).mod.state);
  /** The installed mods, or the error message if they cannot be read. */
  const [installStatus, setInstallStatus] = useState<InstallReport | string>();
  const [plan, setPlan] = useState<{ change: Change; report: InstallReport }>();
  const activity = getInstallActivity(session);
  const { isBusy, progress } = useStore(activity);
  useEffect(() => {
    let isCurrent = true;
    setPlan(undefined);
    void host.operations
      .installMod({ world: terrain.settings.world, dryRun: true })
      .catch(getErrorMessage)
      .then((report) => isCurrent && setInstallStatus(report));
    return () => {
      isCurrent = false;
    };
  }, [host, terrain]);

  const runOperation = async (action: () => Promise<void>): Promise<void> => {
    activity.update({ isBusy: true });
    setPlan(undefined);
    session.messages.clear();
    await session.runAction(action);
    activity.update({ isBusy: false, progress: undefined });
  };
  const requestChange = (change: Change, dryRun: boolean): Promise<InstallReport> =>
    host.operations.installMod(
      { world, ...change, dryRun },
      { onEvent: (event) => event.type === 'progress' && activity.update({ progress: event }) },
    );
  const createPlanHandler = (change: Change) => () =>
    runOperation(async () => setPlan({ change, report: await requestChange(change, true) }));
  const applyPlan = (change: Change): Promise<void> =>
    runOperation(async () => {
      const report = await requestChange(change, false);
      await session.reopen();
      session.messages.showNote(describeInstall(report, true).join(' '));
    });

  if (typeof installStatus === 'string' && !isBusy) return <p className="hint">{installStatus}</p>;
  if (typeof installStatus !== 'object' || isBusy)
    return (
      <progress
        aria-label={progress?.stage ?? 'Processing the archives'}
        max={progress?.totalCount}
        value={progress?.doneCount}
      />
    );
  const { mods, entries, lapsed, unjournalled, wasUnfinished } = installStatus;
  return (
    <>
      {wasUnfinished && (
        <p className="note error">
          An install or uninstall is unfinished. Run either before you start the game.
        </p>
      )}
      {unjournalled.length > 0 && (
        <p className="note error">Warning: {describeUnjournalled(unjournalled)}.</p>
      )}
      <ul aria-label="Installed mods" className="installed-mods">
        {mods.length + unjournalled.length === 0 && <li>{NO_MODS_MESSAGE}</li>}
        {mods.map((mod, index) => (
          <li key={mod.id}>
            <span title={mod.path}>
              {index + 1}. {describeMod(mod)}
            </span>
            <ActionButton
              label="Uninstall…"
              title={`Uninstall only ${mod.name}`}
              onClick={createPlanHandler({ uninstall: mod.id })}
            />
          </li>
        ))}
        {describeEntries(lapsed).map((line) => (
          <li key={line}>No longer applies, {line}</li>
        ))}
      </ul>
      {mods.length > 1 && <p className="hint">A later mod paints over an earlier one.</p>}
      <Switch
        label="Show as shipped"
        value={shipped}
        onChange={(value) => session.changeSettings({ shipped: value })}
      />
      {plan ? (
        <div className="note" role="alertdialog" aria-label="Change the game's files?">
          <p>
            {plan.change.mod ? 'Install' : 'Uninstall'} {plan.report.mods.map(({ name }) => name).join(', ')}?
          </p>
          <p>{describeInstall(plan.report, false).join(' ')}</p>
          <p>Close the game first. This changes its files in {world}.</p>
          <div className="row">
            <ActionButton label="Cancel" onClick={() => setPlan(undefined)} />
            <ActionButton
              label={plan.change.mod ? 'Install' : 'Uninstall'}
              className="primary"
              onClick={() => applyPlan(plan.change)}
            />
          </div>
        </div>
      ) : (
        <div className="row">
          <ActionButton
            label={replacements ? `Install ${getBaseName(replacements)}…` : 'Install…'}
            className="primary"
            disabled={!replacements || saveState.isBusy || saveState.unsavedCount > 0}
            onClick={createPlanHandler({ mod: replacements })}
          />
          <ActionButton
            label="Uninstall all…"
            disabled={entries.length + lapsed.length === 0 && !wasUnfinished}
            onClick={createPlanHandler({})}
          />
        </div>
      )}
      {!replacements && <p className="hint">To install a mod, first open it on the Paint tab.</p>}
      <p className="hint">
        The shipped bytes are kept in a journal beside the archives. This has not been tried against the real
        game, and the game's terms may forbid changed files. The store's verify or repair always restores it.
      </p>
    </>
  );
}
