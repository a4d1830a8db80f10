import { type KeyboardEvent, type MouseEvent, type ReactNode, useId, useRef } from 'react';
import { Icon } from './icon-button.tsx';

const FOCUS_OFFSETS: Record<string, number | undefined> = { ArrowDown: 1, ArrowUp: -1 };

/** A button that opens `children`, which are buttons, as a popover. A click on one, outside it or Esc closes it. */
export function Menu({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const popover = useRef<HTMLDivElement>(null);
  const id = useId();
  const listItems = (): HTMLElement[] => [
    ...(popover.current?.querySelectorAll<HTMLElement>('button:enabled') ?? []),
  ];
  const toggleMenu = (event: MouseEvent<HTMLButtonElement>): void => {
    // React 18 has no `popoverTarget` prop, so the default action is replaced to position the menu first.
    event.preventDefault();
    const { left, bottom } = event.currentTarget.getBoundingClientRect();
    popover.current?.style.setProperty('inset', `${bottom + 2}px auto auto ${left}px`);
    if (popover.current?.togglePopover()) listItems()[0]?.focus();
  };
  const moveFocus = (event: KeyboardEvent): void => {
    const offset = FOCUS_OFFSETS[event.key];
    if (!offset) return;
    event.preventDefault();
    const items = listItems();
    items.at((items.indexOf(event.target as HTMLElement) + offset) % items.length)?.focus();
  };
  return (
    <>
      <button
        type="button"
        className="menu-button"
        ref={(button) => button?.setAttribute('popovertarget', id)}
        onClick={toggleMenu}
      >
        {label}
        <Icon name="chevron" />
      </button>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it handles the events of the buttons in it */}
      <div
        ref={popover}
        id={id}
        popover="auto"
        className="menu"
        onKeyDown={moveFocus}
        onClick={({ target }) => (target as Element).closest('button') && popover.current?.hidePopover()}
      >
        {children}
      </div>
    </>
  );
}
