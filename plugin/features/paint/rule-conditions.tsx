import { type ReactNode, useEffect, useId, useMemo, useState } from 'react';
import { MAX_NAME_LENGTH, type RuleConditions } from '../../../core/documents/rule-file.ts';
import { SURFACE_KINDS } from '../../../core/world/surface.ts';
import type { Terrain } from '../../../loaders/scene/terrain.ts';
import { PercentSlider, Slider } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon-button.tsx';
import { TextInput } from '../../ui/text-input.tsx';
import { ColourInput, IntervalSlider } from './rule-fields.tsx';

interface RuleConditionsProps {
  readonly terrain: Terrain;
  readonly where: RuleConditions;
  readonly isPicking: boolean;
  onTogglePicking(): void;
  /** An `undefined` value removes that condition. */
  onChange(changes: RuleConditions): void;
  onDone(): void;
}

/** Our choices: the height slider's ends are multiples of the first, and a typed height is clamped to the second. */
const HEIGHT_STEP_METRES = 50;
const MAX_HEIGHT_METRES = 10_000;

/** Returns a range that holds the loaded ground and `heights`, with room for an open end on each side. */
function getHeightExtent(terrain: Terrain, heights: readonly (number | null)[]): [number, number] {
  const boxes = terrain.cells.flatMap(({ ground }) => ground?.getBoundingInfo().boundingBox ?? []);
  const values = [
    0,
    ...boxes.flatMap(({ minimum, maximum }) => [minimum.y, maximum.y]),
    ...heights.filter((height) => height !== null),
  ];
  return [
    HEIGHT_STEP_METRES * (Math.ceil(Math.min(...values) / HEIGHT_STEP_METRES) - 1),
    HEIGHT_STEP_METRES * (Math.floor(Math.max(...values) / HEIGHT_STEP_METRES) + 1),
  ];
}

/** The controls of a rule's `where`. */
export function RuleConditionFields(props: RuleConditionsProps): ReactNode {
  const { terrain, where, isPicking, onTogglePicking, onChange, onDone } = props;
  const { heightMetres, slopeDegrees, surface = SURFACE_KINDS, colour, layer, feather = 0 } = where;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the extent must not change during a drag
  const heightExtent = useMemo(() => getHeightExtent(terrain, heightMetres ?? []), [terrain]);
  const [layerNames, setLayerNames] = useState<readonly string[]>();
  const layerListId = useId();
  useEffect(() => {
    // The names are only suggestions, and the terrain reports its own failures.
    terrain.world.call('listGroundLayers', undefined).then(setLayerNames, () => {});
  }, [terrain]);
  const commit = (changes: RuleConditions): void => {
    onChange(changes);
    onDone();
  };
  const toggleSurface = (toggled: (typeof SURFACE_KINDS)[number]): void => {
    const kinds = SURFACE_KINDS.filter((kind) => surface.includes(kind) !== (kind === toggled));
    if (kinds.length > 0) commit({ surface: kinds.length < SURFACE_KINDS.length ? kinds : undefined });
  };
  const commitLayers = (text: string): void => {
    const patterns = text.split(',').flatMap((pattern) => pattern.trim() || []);
    commit({ layer: patterns.length > 0 ? patterns : undefined });
  };
  return (
    <>
      <IntervalSlider
        label="Height"
        unit="m"
        extent={heightExtent}
        limits={[-MAX_HEIGHT_METRES, MAX_HEIGHT_METRES]}
        value={heightMetres}
        onChange={(value) => onChange({ heightMetres: value })}
        onDone={onDone}
      />
      <IntervalSlider
        label="Slope"
        unit="°"
        extent={[0, 90]}
        limits={[0, 90]}
        value={slopeDegrees}
        onChange={(value) => onChange({ slopeDegrees: value })}
        onDone={onDone}
      />
      <div className="field">
        <span>Surface</span>
        <div className="surfaces">
          {SURFACE_KINDS.map((kind) => (
            <button
              type="button"
              key={kind}
              aria-pressed={surface.includes(kind)}
              onClick={() => toggleSurface(kind)}
            >
              {kind}
            </button>
          ))}
        </div>
      </div>
      <div className="field">
        <span>Colour</span>
        {colour ? (
          <>
            <ColourInput
              label="Selected colour"
              value={colour.near}
              onChange={(near) => onChange({ colour: { ...colour, near } })}
              onDone={onDone}
            />
            <IconButton
              icon="remove"
              label="Select any colour"
              onClick={() => commit({ colour: undefined })}
            />
          </>
        ) : (
          <small className="any-colour">any</small>
        )}
        <button type="button" aria-pressed={isPicking} onClick={onTogglePicking}>
          Pick from ground
        </button>
      </div>
      {colour && (
        <Slider
          label="Tolerance"
          range={[1, 100, 1]}
          unit=" ΔE"
          value={colour.deltaE}
          onChange={(deltaE) => onChange({ colour: { ...colour, deltaE } })}
          onDone={onDone}
        />
      )}
      <div className="field">
        <span>Ground layer</span>
        <TextInput
          aria-label="Ground layer"
          placeholder="any, or names such as grass*"
          title="Near-field layer names, separated by commas. * matches any text."
          list={layerListId}
          maxLength={MAX_NAME_LENGTH}
          value={layer?.join(', ') ?? ''}
          onCommit={commitLayers}
        />
        <datalist id={layerListId}>
          {layerNames?.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </div>
      <PercentSlider
        label="Feather"
        value={feather}
        onChange={(value) => onChange({ feather: value })}
        onDone={onDone}
      />
    </>
  );
}
