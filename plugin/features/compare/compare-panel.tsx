import { type ReactNode, useEffect, useRef } from 'react';
import { MIN_POINT_COUNT } from '../../../core/compare/match.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import {
  ActionButton,
  type PanelProps,
  PercentSlider,
  PropertyList,
  Slider,
  Switch,
  ToggleGroup,
  useStore,
} from '../../ui/controls.tsx';
import { FieldGroup } from '../../ui/field-group.tsx';
import { createDialogHandler } from '../../ui/file-bar.tsx';
import { JobButton } from '../../ui/job-button.tsx';
import { NumberField } from '../../ui/text-fields.tsx';
import { useTool } from '../../ui/use-tool.ts';
import { AlignControls } from './align-controls.tsx';
import { Magnifier } from './magnifier.tsx';
import { BRUSH_RADIUS_RANGE, ScreenshotOverlay } from './overlay.tsx';
import { ReportPane } from './report-pane.tsx';
import {
  COMPARE_JOB_NAME,
  getShotEditor,
  type Screenshot,
  SHOT_TOOLS,
  type ShotEditor,
} from './shot-editor.ts';

const FOV_RANGE = { min: 1, max: 179, unit: '°' };

const TOOL_HINTS: Record<(typeof SHOT_TOOLS)[number], string> = {
  points:
    'Click a distinct ground feature in the screenshot, then the same point on the terrain. Add six or more pairs, near and far. Drag a pin to move it.',
  mask: 'Paint over cars, trees, buildings, shadows and the HUD. The sky, water and near ground that is not from the game’s splat files are already excluded.',
  unmask: 'Paint to erase the mask, so that those pixels are scored.',
  terrain: 'The screenshot is hidden, so that you can move the camera.',
};

export function ComparePanel({ session, terrain }: PanelProps): ReactNode {
  const editor = getShotEditor(session);
  const { screenshot, path, isDirty, report, isReportOpen } = useStore(editor.state);
  const fileInput = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const abortController = new AbortController();
    const options = { capture: true, signal: abortController.signal };
    addEventListener(
      'dragover',
      (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(),
      options,
    );
    const handleDrop = (event: DragEvent): void => {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault();
      event.stopPropagation();
      void session.runAction(() => editor.createShot(file));
    };
    addEventListener('drop', handleDrop, options);
    return () => abortController.abort();
  }, [session, editor]);
  return (
    <>
      {screenshot ? (
        <PropertyList
          rows={[
            [
              'Shot',
              `${path ? getBaseName(path) : screenshot.file.name}, ${screenshot.size.join(' x ')}${isDirty ? ', unsaved' : ''}`,
            ],
          ]}
        />
      ) : (
        <p className="hint">
          Drop a PNG or JPEG from the game here. Photo mode, with no blur or vignette, gives the best results.
        </p>
      )}
      <div className="row">
        <ActionButton label="Screenshot…" onClick={() => fileInput.current?.click()} />
        <input
          ref={fileInput}
          type="file"
          accept="image/png,image/jpeg"
          value=""
          hidden
          onChange={({ target: { files } }) => {
            const file = files?.[0];
            if (file) void session.runAction(() => editor.createShot(file));
          }}
        />
        <ActionButton
          label="Open shot…"
          onClick={createDialogHandler(session, 'shot', (shotPath) => editor.open(shotPath))}
        />
        {screenshot && (
          <ActionButton label="Save shot" onClick={() => session.runAction(() => editor.save(false))} />
        )}
      </div>
      {report && isReportOpen ? (
        <ReportPane
          session={session}
          html={report}
          onClose={() => editor.state.update({ isReportOpen: false })}
        />
      ) : (
        screenshot && <MatchControls {...{ session, terrain, editor, screenshot }} />
      )}
    </>
  );
}

function MatchControls(props: PanelProps & { editor: ShotEditor; screenshot: Screenshot }): ReactNode {
  const { session, editor, screenshot } = props;
  const { state, camera } = editor;
  const { tool, opacity, brushRadius, pending, shot, report } = useStore(state);
  useTool(
    session,
    pending && {
      name: 'Place the point',
      hints: [['Click', 'the same point on the terrain']],
      onGroundClick: (position) => editor.setPendingPosition(position),
      onCancel: () => state.update({ pending: undefined }),
    },
  );
  if (pending) {
    return (
      <div className="note">
        <Magnifier screenshot={screenshot} pixel={pending.pixel} />
        <p>Now click this point on the terrain. You can move the camera first.</p>
        <ActionButton label="Cancel" onClick={() => state.update({ pending: undefined })} />
      </div>
    );
  }
  const setLockedFov = (degrees: number | undefined): void =>
    editor.updateShot({
      lockedFovDegrees:
        degrees === undefined ? undefined : Math.min(Math.max(degrees, FOV_RANGE.min), FOV_RANGE.max),
    });
  return (
    <FieldGroup>
      <ToggleGroup names={SHOT_TOOLS} value={tool} onChange={(name) => state.update({ tool: name })} />
      <p className="hint">{TOOL_HINTS[tool]}</p>
      <PercentSlider
        label="Screenshot"
        value={opacity}
        onChange={(value) => state.update({ opacity: value })}
      />
      {tool.endsWith('mask') && (
        <Slider
          label="Radius"
          range={BRUSH_RADIUS_RANGE}
          unit=" px"
          value={brushRadius}
          onChange={(value) => state.update({ brushRadius: value })}
        />
      )}
      <Switch
        label="Lock field of view"
        value={shot.lockedFovDegrees !== undefined}
        onChange={(isLocked) =>
          setLockedFov(isLocked ? Math.round(camera?.verticalFovDegrees ?? 50) : undefined)
        }
      />
      {shot.lockedFovDegrees !== undefined && (
        <NumberField
          label="Vertical, degrees"
          range={FOV_RANGE}
          value={shot.lockedFovDegrees}
          onChange={setLockedFov}
        />
      )}
      <AlignControls {...props} />
      {shot.camera && (
        <div className="row">
          <JobButton session={session} label={COMPARE_JOB_NAME} run={(job) => editor.compare(job)} />
          {report && (
            <ActionButton label="Show the report" onClick={() => state.update({ isReportOpen: true })} />
          )}
        </div>
      )}
      <PointList editor={editor} />
      {tool !== 'terrain' && <ScreenshotOverlay {...props} />}
    </FieldGroup>
  );
}

function PointList({ editor }: { editor: ShotEditor }): ReactNode {
  const { points, state } = editor;
  const { match } = useStore(state);
  const solution = typeof match === 'object' ? match : undefined;
  const formatResidual = (index: number): string => {
    const pixels = solution?.residuals[index];
    return `${pixels === null ? 'behind the camera' : pixels === undefined ? '' : `${pixels.toFixed(1)} px`}${solution?.outliers.includes(index) ? ', outlier' : ''}`;
  };
  return (
    <>
      {points.length < MIN_POINT_COUNT && (
        <p className="hint">Add {MIN_POINT_COUNT - points.length} more to solve the camera.</p>
      )}
      {solution && (
        <PropertyList
          rows={[
            [
              'Field of view',
              `${solution.camera.verticalFovDegrees.toFixed(1)}° ± ${solution.fovSpreadDegrees.toFixed(1)}`,
            ],
            ['Roll', `${solution.camera.rollDegrees.toFixed(1)}°`],
          ]}
        />
      )}
      {(solution?.warnings ?? (typeof match === 'string' ? [match] : [])).map((warning) => (
        <p key={warning} className="note warning">
          {warning}.
        </p>
      ))}
      <ul aria-label="Points" className="points">
        {points.map(({ pixel }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a pin is identified by its index
          <li key={index} className={solution?.outliers.includes(index) ? 'outlier' : ''}>
            <b>{index + 1}</b>
            <span>{formatResidual(index)}</span>
            <ActionButton label="Reposition" onClick={() => state.update({ pending: { pixel, index } })} />
            <ActionButton
              label="Remove"
              onClick={() => editor.updateShot({ points: points.toSpliced(index, 1) })}
            />
          </li>
        ))}
      </ul>
    </>
  );
}
