/** Plain form controls, since the two hosts share no widget library. */
import { type ReactNode, useEffect, useReducer, useRef, useSyncExternalStore } from 'react';
import type { Terrain } from '../../loaders/scene/terrain.ts';
import type { Store } from '../session/store.ts';
import type { TerrainSession } from '../session/terrain-session.ts';

export interface PanelProps {
  readonly session: TerrainSession;
  readonly terrain: Terrain;
}

export function useStore<State extends object>(store: Store<State>): State {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** Re-renders every 250 ms, for state that has no change event, such as the camera pose and tile residency. */
export function usePeriodicRender(): void {
  const [, forceRender] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(forceRender, 250);
    return () => clearInterval(timer);
  }, []);
}

export function ActionButton({
  label,
  onClick,
  ...rest
}: {
  label: string;
  onClick(): unknown;
  className?: string;
  disabled?: boolean;
  title?: string;
}): ReactNode {
  return (
    <button type="button" onClick={() => onClick()} {...rest}>
      {label}
    </button>
  );
}

export function PropertyList({ rows }: { rows: readonly (readonly [string, ReactNode])[] }): ReactNode {
  return (
    <dl>
      {rows.map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export interface FieldProps<Value> {
  readonly label: string;
  readonly value: Value;
  onChange(value: Value): unknown;
}

export function Select<Value extends string | number>({
  label,
  value,
  onChange,
  options,
  formatOption = String,
}: FieldProps<NoInfer<Value>> & {
  options: readonly Value[];
  formatOption?(value: NoInfer<Value>): string;
}): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={options.indexOf(value)}
        onChange={({ target }) => onChange(options[Number(target.value)])}
      >
        {options.map((option, index) => (
          <option key={option} value={index}>
            {formatOption(option)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function ToggleGroup<Name extends string>({
  names,
  value,
  onChange,
}: Pick<FieldProps<Name>, 'onChange'> & { names: readonly Name[]; value: Name | undefined }): ReactNode {
  return (
    <div className="toggle-group">
      {names.map((name) => (
        <button type="button" key={name} aria-pressed={name === value} onClick={() => onChange(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}

export function Switch({ label, value, onChange }: FieldProps<boolean>): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
    </label>
  );
}

interface SliderProps extends FieldProps<number> {
  readonly range: readonly [min: number, max: number, step: number];
  readonly unit: string;
  /** Called at the end of a drag or key press, with the value at its start. */
  onDone?(startValue: number): void;
}

export function Slider({
  label,
  value,
  range: [min, max, step],
  unit,
  onChange,
  onDone,
}: SliderProps): ReactNode {
  const startValue = useRef<number | undefined>(undefined);
  const finishGesture = (): void => {
    if (startValue.current !== undefined) onDone?.(startValue.current);
    startValue.current = undefined;
  };
  const handleChange = (next: number): void => {
    startValue.current ??= value;
    onChange(next);
  };
  return (
    <label className="field">
      <span>{label}</span>
      <input
        type="range"
        aria-label={label}
        {...{ min, max, step, value }}
        onChange={({ target }) => handleChange(target.valueAsNumber)}
        onPointerUp={finishGesture}
        onKeyUp={finishGesture}
        onBlur={finishGesture}
      />
      <output>
        {value}
        {unit}
      </output>
    </label>
  );
}

/** Displays a fraction from 0 to 1 as a percentage. */
export function PercentSlider({
  label,
  value,
  onChange,
  onDone,
}: FieldProps<number> & { onDone?(): void }): ReactNode {
  return (
    <Slider
      label={label}
      range={[0, 100, 1]}
      unit="%"
      value={Math.round(100 * value)}
      onChange={(percent) => onChange(percent / 100)}
      onDone={onDone}
    />
  );
}
