import { type ReactNode, useState } from 'react';
import { placementSchema } from '../../../core/documents/store-file.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import { type Job, toCallOptions } from '../../session/jobs.ts';
import { Store } from '../../session/store.ts';
import { createSessionCache } from '../../session/terrain-session.ts';
import { type PanelProps, useStore } from '../../ui/controls.tsx';
import { FieldGroup } from '../../ui/field-group.tsx';
import { JobButton } from '../../ui/job-button.tsx';
import { getSchemaRange, NumberField, PointField } from '../../ui/text-fields.tsx';
import { PickButton } from './pick-button.tsx';
import { getPointInView, goToNearField, roundToCentimetres } from './placement.ts';

const DEFAULT_TEXELS_PER_METRE = 32;
const TEXEL_METRES_RANGE = getSchemaRange(placementSchema.shape.texelMetres);
export const TEXELS_PER_METRE_RANGE = {
  min: 1 / TEXEL_METRES_RANGE.max,
  max: Math.round(1 / TEXEL_METRES_RANGE.min),
};

const getPackSettings = createSessionCache(
  () => new Store<{ origin?: XZ; texelsPerMetre: number }>({ texelsPerMetre: DEFAULT_TEXELS_PER_METRE }),
);

/** Packs the user's image into a vtex store, and calls `onPacked` with the store's directory. */
export function PackForm({
  session,
  terrain,
  onPacked,
}: PanelProps & { onPacked(vtex: string): Promise<boolean> }): ReactNode {
  const { host } = session;
  const settings = getPackSettings(session);
  const [defaultOrigin] = useState(() => getPointInView(session, terrain));
  const { origin = defaultOrigin, texelsPerMetre } = useStore(settings);
  const setOrigin = (point: XZ): void => settings.update({ origin: point });
  const run = async (job: Job): Promise<void> => {
    const image = await host.choosePath('image');
    const out = image && (await host.choosePath('store'));
    if (!image || !out) return;
    const { problems: diagnostics } = await host.operations.packVtex(
      { image, out, origin, texelMetres: 1 / texelsPerMetre },
      toCallOptions(job),
    );
    if (await onPacked(out)) await goToNearField(session);
    if (diagnostics.length > 0)
      session.messages.showNote(diagnostics.map(({ file, reason }) => `${file}: ${reason}.`).join(' '));
  };
  return (
    <FieldGroup>
      <PointField label="Top-left X, Z" value={origin} onChange={setOrigin} />
      <NumberField
        label="Pixels per metre"
        value={texelsPerMetre}
        range={TEXELS_PER_METRE_RANGE}
        onChange={(value) => settings.update({ texelsPerMetre: value })}
      />
      <div className="row">
        <PickButton
          session={session}
          label="Pick the corner"
          hint="set the image's top-left corner"
          onPick={(point) => setOrigin(roundToCentimetres(point))}
        />
        <JobButton session={session} label="Make a near field…" run={run} />
      </div>
    </FieldGroup>
  );
}
