/** Controls that report each value of a gesture to `onChange`, and its end to `onDone`. */
import { type CSSProperties, type ReactNode, useEffect, useRef } from 'react';
import type { RuleConditions } from '../../../core/documents/rule-file.ts';
import type { FieldProps } from '../../ui/controls.tsx';
import { TextInput } from '../../ui/text-input.tsx';

interface GestureProps<Value> extends FieldProps<Value> {
  onDone(): void;
}

type Interval = NonNullable<RuleConditions['heightMetres']>;

interface IntervalProps extends GestureProps<Interval | undefined> {
  /** The slider's extent. A thumb at its end leaves that end open. */
  readonly extent: readonly [min: number, max: number];
  /** Typed values are clamped to this. */
  readonly limits: readonly [min: number, max: number];
  readonly unit: string;
}

const END_NAMES = ['minimum', 'maximum'] as const;

/** A slider with two thumbs, and a text field for each. With both ends open, the value is `undefined`. */
export function IntervalSlider({
  label,
  value,
  extent,
  limits,
  unit,
  onChange,
  onDone,
}: IntervalProps): ReactNode {
  const ends = value ?? [null, null];
  const positions = ends.map((end, index) => end ?? extent[index]);
  const setEnd = (index: number, end: number | null): void => {
    const other = ends[1 - index];
    const clamped = end === null || other === null ? end : (index === 0 ? Math.min : Math.max)(end, other);
    const [min, max] = ends.with(index, clamped);
    onChange(min === null && max === null ? undefined : [min, max]);
  };
  const commitText = (index: number, text: string): void => {
    const number = Number(text.replace(',', '.'));
    if (!Number.isFinite(number)) return;
    setEnd(index, text === '' ? null : Math.min(Math.max(number, limits[0]), limits[1]));
    onDone();
  };
  const [from, to] = positions.map((position) =>
    Math.min(Math.max((position - extent[0]) / (extent[1] - extent[0]), 0), 1),
  );
  return (
    <div className="field interval">
      <span>
        {label} <small>{unit}</small>
      </span>
      <div className="interval-track" style={{ '--from': from, '--to': to } as CSSProperties}>
        {END_NAMES.map((name, index) => (
          <input
            key={name}
            type="range"
            aria-label={`${label} ${name}`}
            // Where the thumbs coincide, the one that has room to move is on top.
            style={{ zIndex: Number(index === 0 && from > 0.5) }}
            min={extent[0]}
            max={extent[1]}
            value={positions[index]}
            onChange={({ target: { valueAsNumber } }) =>
              setEnd(index, valueAsNumber === extent[index] ? null : valueAsNumber)
            }
            onPointerUp={onDone}
            onKeyUp={onDone}
            onBlur={onDone}
          />
        ))}
      </div>
      {END_NAMES.map((name, index) => (
        <TextInput
          key={name}
          aria-label={`${label} ${name} value`}
          inputMode="decimal"
          placeholder="any"
          value={String(ends[index] ?? '')}
          onCommit={(text) => commitText(index, text)}
        />
      ))}
    </div>
  );
}

export function ColourInput({ label, value, onChange, onDone }: GestureProps<string>): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // React's `onChange` is the `input` event. The picker's closing is the native `change`.
  useEffect(() => {
    const { current } = input;
    current?.addEventListener('change', onDone);
    return () => current?.removeEventListener('change', onDone);
  }, [onDone]);
  return (
    <input
      ref={input}
      type="color"
      aria-label={label}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onBlur={onDone}
    />
  );
}
