import type { ReactNode } from 'react';
import type { Rule } from '../../../core/documents/rule-file.ts';
import { Slider } from '../../ui/controls.tsx';
import { ColourInput } from './rule-fields.tsx';

interface RuleEffectProps {
  readonly apply: Rule['apply'];
  onChange(apply: Rule['apply']): void;
  onDone(): void;
}

/** Our choice. A rule file may exceed it, and the slider then extends to its value. */
const MAX_REPEAT_METRES = 256;

/** The controls of a rule's `apply`. */
export function RuleEffect({
  apply: { fill, adjust, texture, lut },
  onChange,
  onDone,
}: RuleEffectProps): ReactNode {
  if (fill)
    return (
      <div className="field">
        <span>Fill</span>
        <ColourInput
          label="Fill colour"
          value={fill}
          onChange={(value) => onChange({ fill: value })}
          onDone={onDone}
        />
      </div>
    );
  if (texture)
    return (
      <Slider
        label="Repeat"
        range={[0.25, Math.max(MAX_REPEAT_METRES, texture.repeatMetres), 0.25]}
        unit=" m"
        value={texture.repeatMetres}
        onChange={(repeatMetres) => onChange({ texture: { ...texture, repeatMetres } })}
        onDone={onDone}
      />
    );
  if (!adjust)
    return (
      <p className="hint">
        {lut ? 'Applies a colour LUT.' : 'Removes the east-west bands of the shipped maps.'}
      </p>
    );
  const { hueDegrees = 0, saturation = 1, exposureStops = 0 } = adjust;
  const setAdjustment = (changes: typeof adjust): void => onChange({ adjust: { ...adjust, ...changes } });
  return (
    <>
      <Slider
        label="Hue"
        range={[-180, 180, 1]}
        unit="°"
        value={hueDegrees}
        onChange={(value) => setAdjustment({ hueDegrees: value })}
        onDone={onDone}
      />
      <Slider
        label="Saturation"
        range={[0, 200, 1]}
        unit="%"
        value={Math.round(100 * saturation)}
        onChange={(percent) => setAdjustment({ saturation: percent / 100 })}
        onDone={onDone}
      />
      <Slider
        label="Exposure"
        range={[-3, 3, 0.1]}
        unit=" EV"
        value={exposureStops}
        onChange={(value) => setAdjustment({ exposureStops: value })}
        onDone={onDone}
      />
    </>
  );
}
