import type { ComponentProps, ReactNode } from 'react';

/** Stroked paths in a 16 x 16 box. */
const ICON_PATHS = {
  add: 'M8 3v10M3 8h10',
  remove: 'M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9',
  close: 'M4 4l8 8M12 4l-8 8',
  chevron: 'M5 6.5l3 3 3-3',
  frame: 'M2 5.5V2h3.5M10.5 2H14v3.5M14 10.5V14h-3.5M5.5 14H2v-3.5M6 6h4v4H6z',
  person: 'M6.6 3a1.4 1.4 0 102.8 0 1.4 1.4 0 10-2.8 0M4.5 8.5L8 6l3.5 2.5M8 6v4l-2 4.5M8 10l2 4.5',
  camera: 'M1.5 4.5h3l1-2h5l1 2h3V13h-13zM5.6 8.5a2.4 2.4 0 104.8 0 2.4 2.4 0 10-4.8 0',
  image: 'M2 2.5h12v11H2zM2 11.5l3.5-4 3 3.5 2-2 3.5 3M10.5 5.5h.1',
  terrain: 'M1.5 13L6 4l3 5.5 1.5-2 4 5.5z',
  brush: 'M13.5 2.5L7 8l1.5 1.5zM6.5 9C3 9 5 12 2 13.5c4 .5 6-1.5 5.5-3.5',
  compare: 'M2 3.5h12v9H2zM8 1.5v13M4 10l2-4',
  probe: 'M4 8a4 4 0 108 0 4 4 0 10-8 0M8 1.5V6M8 10v4.5M1.5 8H6M10 8h4.5',
  pulse: 'M1.5 8.5h3l2-5 3 9 2-4h3',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  rename: 'M3 13l.7-3L11 2.7 13.3 5 6 12.3z',
  undo: 'M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 010 7H7',
  redo: 'M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 000 7h3',
  visible: 'M1.5 8C4 3 12 3 14.5 8 12 13 4 13 1.5 8zM6.2 8a1.8 1.8 0 103.6 0 1.8 1.8 0 10-3.6 0',
  hidden: 'M1.5 8C4 3 12 3 14.5 8 12 13 4 13 1.5 8zM3 13.5l10-11',
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

/** `label` is the accessible name and the default tooltip. */
export function IconButton({
  icon,
  label,
  ...rest
}: { icon: IconName; label: string } & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
