import type { ReactNode } from 'react';
import { CHANNEL_LAYOUTS, type Placement, placementSchema } from '../../../core/documents/store-file.ts';
import {
  getNearFieldSource,
  getSeasonVtex,
  NEAR_FIELD_SOURCES,
  type NearFieldSettings,
  ringsSchema,
} from '../../../core/documents/terrain-document.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import {
  DEFAULT_RINGS,
  getRingHalfWidthMetres,
  LAST_RING,
  type RingSettings,
} from '../../../core/shading/rings.ts';
import { TILE_ORDERS } from '../../../core/streaming/clipmap/tiles.ts';
import {
  ActionButton,
  type PanelProps,
  PropertyList,
  Select,
  Switch,
  ToggleGroup,
  useStore,
} from '../../ui/controls.tsx';
import { createDialogHandler } from '../../ui/file-bar.tsx';
import { getSchemaRange, NumberField, PointField } from '../../ui/text-fields.tsx';
import { getPointUnderCamera } from '../../viewport/viewport.ts';
import { PackForm, TEXELS_PER_METRE_RANGE } from './pack-form.tsx';
import { PickButton } from './pick-button.tsx';
import { getCentringOrigin, goToNearField } from './placement.ts';

const MODES = [...NEAR_FIELD_SOURCES, 'off'] as const;
type NearFieldMode = (typeof MODES)[number];

const HINTS: Record<NearFieldMode, string> = {
  game: "Ground near the camera is composed from the game's splat files and ground layers, as the game composes it.",
  vtex: "Ground near the camera is streamed from a vtex tile store, instead of the game's near field.",
  off: 'The far field shows everywhere. The other near-field settings are kept.',
};
const NO_SPLATS_HINT = 'This world has no splat files (.mtxmoddxt), so the far field shows everywhere.';

export function NearFieldPanel({ session, terrain }: PanelProps): ReactNode {
  const { loading } = useStore(session.state);
  const settings = loading?.source.settings ?? terrain.settings;
  const mode = getNearFieldSource(settings);
  const changeNearField = (nearField: Partial<NearFieldSettings>): Promise<boolean> =>
    session.changeSettings({ nearField });
  // Resets the placement overrides, which apply only to the previous store.
  const openVtex = (vtex: string): Promise<boolean> =>
    changeNearField({
      vtex,
      seasons: undefined,
      origin: undefined,
      texelMetres: undefined,
      layout: undefined,
      order: undefined,
      border: undefined,
    });
  const getCameraPoint = (): XZ => {
    const [x, z] = getPointUnderCamera(session.host, terrain);
    return [Math.round(x), Math.round(z)];
  };
  const chooseVtex = createDialogHandler(session, 'vtex', openVtex);
  const selectMode = (source: NearFieldMode): unknown => {
    if (source === 'off') return session.changeSettings({ nearField: false });
    return source === 'vtex' && !settings.nearField?.vtex
      ? chooseVtex()
      : changeNearField({ enabled: undefined, source });
  };
  const vtexPath = getSeasonVtex(settings);
  const lacksSplats = mode === 'game' && !loading && !terrain.composedCells;
  return (
    <>
      <ToggleGroup names={MODES} value={mode} onChange={selectMode} />
      <p className="hint">{lacksSplats ? NO_SPLATS_HINT : HINTS[mode]}</p>
      {vtexPath && (
        <PropertyList
          rows={[
            [
              'Source',
              <span key="source" title={vtexPath}>
                {getBaseName(vtexPath)}
              </span>,
            ],
          ]}
        />
      )}
      <ActionButton label="Choose a vtex directory…" onClick={chooseVtex} />
      {settings.nearField && terrain.placement && (
        <PlacementFields
          {...{ session, terrain, changeNearField }}
          placement={terrain.placement}
          settings={settings.nearField}
        />
      )}
      <Section title="From an image" isOpen={!terrain.placement}>
        <PackForm {...{ session, terrain }} onPacked={openVtex} />
      </Section>
      {mode !== 'off' && !lacksSplats && (
        <RingFields
          rings={settings.nearField?.rings ?? DEFAULT_RINGS}
          onChange={(rings) => changeNearField({ rings })}
          getCameraPoint={getCameraPoint}
        />
      )}
    </>
  );
}

interface PlacementFieldsProps extends PanelProps {
  readonly settings: NearFieldSettings;
  /** The effective placement, used for each field that `settings` leaves unset. */
  readonly placement: Placement;
  changeNearField(changes: Partial<NearFieldSettings>): unknown;
}

function PlacementFields({
  session,
  terrain,
  settings,
  placement,
  changeNearField,
}: PlacementFieldsProps): ReactNode {
  const {
    origin = placement.origin,
    texelMetres = placement.texelMetres,
    layout = placement.layout,
    order = placement.order,
    border = placement.border,
  } = settings;
  return (
    <>
      <div className="row">
        <PickButton
          session={session}
          label="Place by clicking"
          hint="centre the near field there"
          onPick={(point) => changeNearField({ origin: getCentringOrigin(terrain, point) })}
        />
        <ActionButton label="Go to the near field" onClick={() => goToNearField(session)} />
      </div>
      <PointField
        label="North-west X, Z"
        value={origin}
        onChange={(point) => changeNearField({ origin: point })}
      />
      <NumberField
        label="Texels per metre"
        value={1 / texelMetres}
        range={TEXELS_PER_METRE_RANGE}
        onChange={(texels) => changeNearField({ texelMetres: 1 / texels })}
      />
      <Section title="Tile layout" isOpen={false}>
        <Select
          label="Layers"
          value={layout}
          options={CHANNEL_LAYOUTS}
          onChange={(value) => changeNearField({ layout: value })}
        />
        <Select
          label="Tile order"
          value={order}
          options={TILE_ORDERS}
          onChange={(value) => changeNearField({ order: value })}
        />
        <NumberField
          label="Border texels"
          value={border}
          range={getSchemaRange(placementSchema.shape.border)}
          onChange={(value) => changeNearField({ border: value })}
        />
        {(settings.order ?? settings.border) !== undefined && (
          <ActionButton
            label="Detect the order and border"
            onClick={() => changeNearField({ order: undefined, border: undefined })}
          />
        )}
      </Section>
    </>
  );
}

/** A collapsible group. The user's choice lasts until `isOpen` changes. */
function Section({
  title,
  isOpen,
  children,
}: {
  title: string;
  isOpen: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <details className="section" open={isOpen}>
      <summary>{title}</summary>
      <div className="section-content">{children}</div>
    </details>
  );
}

interface RingFieldsProps {
  readonly rings: RingSettings;
  onChange(rings: RingSettings): unknown;
  getCameraPoint(): XZ;
}

function RingFields({ rings, onChange, getCameraPoint }: RingFieldsProps): ReactNode {
  const changeRings = (changes: Partial<RingSettings>): unknown => onChange({ ...rings, ...changes });
  return (
    <>
      <h3>Rings</h3>
      <NumberField
        label="Width in texels"
        value={rings.texels}
        range={getSchemaRange(ringsSchema.shape.texels.unwrap())}
        onChange={(texels) => changeRings({ texels })}
      />
      <NumberField
        label="Fade, %"
        value={100 * rings.fade}
        range={{ ...getSchemaRange(ringsSchema.shape.fade.unwrap(), 100), unit: '%' }}
        onChange={(percent) => changeRings({ fade: percent / 100 })}
      />
      <Switch
        label="Freeze the centre"
        value={Boolean(rings.centre)}
        onChange={(isFrozen) => changeRings({ centre: isFrozen ? getCameraPoint() : undefined })}
      />
      {rings.centre && (
        <PointField label="Centre X, Z" value={rings.centre} onChange={(centre) => changeRings({ centre })} />
      )}
      <p className="hint">
        The last ring extends {getRingHalfWidthMetres(LAST_RING, rings)} m from the centre.
      </p>
    </>
  );
}
