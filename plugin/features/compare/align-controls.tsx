import type { ReactNode } from 'react';
import { getCameraGroundPosition } from '../../../core/documents/shot-file.ts';
import { InputError } from '../../../core/io/errors.ts';
import { type PerspectiveCamera, toDegrees, toRadians } from '../../../core/math/camera.ts';
import { addScaled, normaliseVector } from '../../../core/math/vectors.ts';
import { type Job, toCallOptions } from '../../session/jobs.ts';
import type { PanelProps } from '../../ui/controls.tsx';
import { JobButton } from '../../ui/job-button.tsx';
import { getGroundHeight, getPerspectiveCamera } from '../../viewport/viewport.ts';
import type { Screenshot, ShotEditor } from './shot-editor.ts';

/** They bound the distance to a level camera's target, which sets the search radius. */
const [MIN_TARGET_METRES, MIN_PITCH_SINE] = [200, 0.3];

/** Returns the viewport's camera, with its target near the ground and the field of view of the overlaid screenshot. */
function getRoughCamera({ session: { host }, terrain }: PanelProps, { size }: Screenshot): PerspectiveCamera {
  const camera = getPerspectiveCamera(host, terrain);
  const direction = normaliseVector(addScaled(camera.target, camera.position, -1));
  const clearance = camera.position[1] - getGroundHeight(terrain, getCameraGroundPosition(camera));
  const distance = Math.max(clearance / Math.max(-direction[1], MIN_PITCH_SINE), MIN_TARGET_METRES);
  const heightFraction = Math.min(
    (host.canvas.clientWidth * size[1]) / (host.canvas.clientHeight * size[0]),
    1,
  );
  return {
    ...camera,
    target: addScaled(camera.position, direction, distance),
    verticalFovDegrees: toDegrees(
      2 * Math.atan(heightFraction * Math.tan(toRadians(camera.verticalFovDegrees) / 2)),
    ),
  };
}

/** Solves the camera from the screenshot, and replaces the shot's points with those that were found. */
export function AlignControls({
  session,
  terrain,
  editor,
  screenshot,
}: PanelProps & { editor: ShotEditor; screenshot: Screenshot }): ReactNode {
  const alignShot = async (isSearch: boolean, job: Job): Promise<void> => {
    const { source } = session.state.get();
    if (!source) return;
    const { shot, tool } = editor.state.get();
    // Under the other tools, the viewport shows the shot's camera if it has one.
    const camera = (tool !== 'terrain' && editor.camera) || getRoughCamera({ session, terrain }, screenshot);
    const alignment = await session.host.operations.alignScreenshot(
      {
        terrain: source.settings,
        screenshot: new Uint8Array(await screenshot.file.arrayBuffer()).toBase64(),
        mask: screenshot.mask.toBase64(),
        start: isSearch ? getCameraGroundPosition(camera) : camera,
        lockedFovDegrees: shot.lockedFovDegrees,
      },
      toCallOptions(job),
    );
    if (editor.state.get().screenshot !== screenshot) return;
    if (!alignment.isMatched)
      throw new InputError(
        `no certain match: ${alignment.reason}; move the camera closer to the screenshot's view, or click points`,
      );
    editor.setAlignment(alignment, alignment.points);
    editor.state.update({ tool: 'points' });
  };
  return (
    <div className="row">
      <JobButton
        session={session}
        label="Align"
        isPrimary={!editor.camera}
        run={(job) => alignShot(false, job)}
      />
      <JobButton
        session={session}
        label="Search within 100 m"
        isPrimary={false}
        run={(job) => alignShot(true, job)}
      />
    </div>
  );
}
