import type { KeyboardEvent, ReactNode } from 'react';

const INDEX_OFFSETS: Record<string, number | undefined> = { ArrowRight: 1, ArrowLeft: -1 };

interface TabListProps<Name> {
  readonly label: string;
  readonly className: string;
  readonly names: readonly Name[];
  readonly value: string;
  onChange(name: Name): void;
  renderTab?(name: Name): ReactNode;
}

/** One stop for the Tab key. The left and right arrow keys select within it. */
export function TabList<Name extends string>({
  label,
  className,
  names,
  value,
  onChange,
  renderTab,
}: TabListProps<Name>): ReactNode {
  const selectNeighbour = ({ key, currentTarget }: KeyboardEvent, index: number): void => {
    const offset = INDEX_OFFSETS[key];
    if (!offset) return;
    const nextIndex = (index + offset + names.length) % names.length;
    currentTarget.parentElement?.querySelectorAll('button')[nextIndex].focus();
    onChange(names[nextIndex]);
  };
  return (
    <div role="tablist" aria-label={label} className={className}>
      {names.map((name, index) => (
        <button
          type="button"
          role="tab"
          key={name}
          aria-selected={name === value}
          tabIndex={index === Math.max(names.indexOf(value as Name), 0) ? 0 : -1}
          onClick={() => onChange(name)}
          onKeyDown={(event) => selectNeighbour(event, index)}
        >
          {renderTab?.(name) ?? name}
        </button>
      ))}
    </div>
  );
}
