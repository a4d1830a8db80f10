import type { Pixel, Size } from '../../../core/compare/projection.ts';

/** Strings in `children` become text nodes, and are never parsed as markup. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createTable(
  headings: readonly string[],
  rows: readonly (readonly (Node | string)[])[],
): HTMLTableElement {
  const createRow = (cells: readonly (Node | string)[], isHeader: boolean): HTMLElement =>
    createElement(
      'tr',
      {},
      ...cells.map((cell, index) => createElement(isHeader || index === 0 ? 'th' : 'td', {}, cell)),
    );
  return createElement(
    'table',
    {},
    ...(headings.length > 0 ? [createRow(headings, true)] : []),
    ...rows.map((cells) => createRow(cells, false)),
  );
}

/** Creates a group of mutually exclusive buttons, with the first selected. */
export function createButtonGroup<Name extends string>(
  names: readonly Name[],
  onSelect: (name: Name) => void,
): HTMLElement {
  const selectButton = (selected: Name): void => {
    for (const [index, button] of buttons.entries()) button.ariaPressed = String(names[index] === selected);
    onSelect(selected);
  };
  const buttons = names.map((name) => createElement('button', { onclick: () => selectButton(name) }, name));
  selectButton(names[0]);
  return createElement('div', { className: 'button-group' }, ...buttons);
}

/** Returns the RGBA8 of a rectangle of the image at `url`. */
export async function readImagePixels(
  url: string,
  [x, y]: Pixel,
  [width, height]: Size,
): Promise<Uint8ClampedArray> {
  const image = createElement('img', { src: url });
  await image.decode();
  const context = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(image, -Math.floor(x), -Math.floor(y));
  return context.getImageData(0, 0, width, height).data;
}
