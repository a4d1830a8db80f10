/** Fields whose text is parsed as the command line parses it. Invalid text is never committed. */
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import type { ZodNumber } from 'zod';
import { metresSchema } from '../../core/documents/document.ts';
import { getGame } from '../../core/games/find-game.ts';
import { InputError } from '../../core/io/errors.ts';
import { type NumberRange, parseNumber } from '../../core/io/parse-number.ts';
import type { XZ } from '../../core/math/vectors.ts';
import {
  type CellRange,
  describeRange,
  filterCellsInRange,
  getBoundingRange,
} from '../../core/world/cells.ts';
import { parseCellRange, parsePoint } from '../../core/world/parse-coordinates.ts';
import type { BackgroundWorld } from '../../loaders/world/background-world.ts';
import type { FieldProps } from './controls.tsx';
import { useReportInvalid } from './field-group.tsx';

interface ParsedFieldProps<Value> extends Omit<FieldProps<Value>, 'value'> {
  /** The committed value, formatted. */
  readonly text: string;
  readonly placeholder?: string;
  /** Throws an `InputError`, whose message is shown under the field. */
  parse(text: string): Value;
}

function tryParse<Value>(parse: (text: string) => Value, text: string): { value: Value } | { error: string } {
  try {
    return { value: parse(text) };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message };
    throw error;
  }
}

/** Enter or blur commits the text, or shows why it is invalid. Escape reverts it. */
export function ParsedField<Value>({
  label,
  text,
  placeholder,
  parse,
  onChange,
}: ParsedFieldProps<Value>): ReactNode {
  /** `isRejected` is set by a failed commit, so that no error is shown for text that is only incomplete. */
  const [draft, setDraft] = useState<{ text: string; isRejected?: boolean }>();
  const errorId = useId();
  const result = draft && tryParse(parse, draft.text);
  const error = result && 'error' in result ? result.error : undefined;
  const hasVisibleError = error !== undefined && draft?.isRejected === true;
  useReportInvalid(error !== undefined);

  const commitDraft = (): void => {
    if (!draft || !result) return;
    const isCleared = text === '' && draft.text.trim() === '';
    setDraft('value' in result || isCleared ? undefined : { ...draft, isRejected: true });
    if ('value' in result) onChange(result.value);
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter') commitDraft();
    if (event.key !== 'Escape' || !draft) return;
    event.stopPropagation();
    setDraft(undefined);
  };
  return (
    <div>
      <label className="field">
        <span>{label}</span>
        <input
          value={draft?.text ?? text}
          placeholder={placeholder}
          spellCheck={false}
          aria-invalid={hasVisibleError}
          aria-describedby={hasVisibleError ? errorId : undefined}
          onChange={({ target }) => setDraft({ ...draft, text: target.value })}
          onKeyDown={handleKeyDown}
          onBlur={commitDraft}
        />
      </label>
      {hasVisibleError && (
        <p id={errorId} role="alert" className="field-error">
          {error}
        </p>
      )}
    </div>
  );
}

/** Returns the inclusive limits of a stored number, multiplied by `scale`. */
export function getSchemaRange({ minValue, maxValue, format }: ZodNumber, scale = 1): NumberRange {
  return {
    min: scale * (minValue ?? Number.NEGATIVE_INFINITY),
    max: scale * (maxValue ?? Number.POSITIVE_INFINITY),
    isInteger: format === 'safeint',
  };
}

/** `value` and `range` are in the unit that the field displays. */
export function NumberField({
  value,
  range,
  ...rest
}: FieldProps<number> & { range: NumberRange }): ReactNode {
  const text = String(Number(value.toPrecision(9)));
  return <ParsedField {...rest} text={text} parse={(draft) => parseNumber(draft, range)} />;
}

interface PointFieldProps extends Omit<FieldProps<XZ>, 'value'> {
  readonly value?: XZ;
  /** Throws an `InputError` to reject a point. */
  validate?(point: XZ): void;
}

export function PointField({ value, validate, ...rest }: PointFieldProps): ReactNode {
  const parse = (text: string): XZ => {
    const point = parsePoint(text);
    const { min, max } = getSchemaRange(metresSchema);
    if (point.some((metres) => metres < min || metres > max))
      throw new InputError(`Expected X and Z from ${min} to ${max} m.`);
    validate?.(point);
    return point;
  };
  return <ParsedField {...rest} text={value?.join(', ') ?? ''} placeholder="-120.5, 300" parse={parse} />;
}

/** Rejects a range that holds no cell of `world`. A cell may also be named by its label in the game's files. */
export function CellRangeField({
  value,
  world: { cells, gameId },
  ...rest
}: FieldProps<CellRange> & { world: BackgroundWorld }): ReactNode {
  const parse = (text: string): CellRange => {
    const range = parseCellRange(text, (label) => {
      const cell = cells.find((candidate) => getGame(gameId).getCellLabel(candidate).toLowerCase() === label);
      return cell && [cell.i, cell.j];
    });
    if (filterCellsInRange(cells, range).length > 0) return range;
    throw new InputError(`No such cell. This world spans ${describeRange(getBoundingRange(cells))}.`);
  };
  return <ParsedField {...rest} text={value.join(' : ')} placeholder="-1,-1 : 0,0" parse={parse} />;
}
