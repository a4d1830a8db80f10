import type { Pixel } from '../../../core/compare/projection.ts';
import { describeRegion, type ReportedShot } from '../../../core/compare/report.ts';
import { createElement, createTable } from './element.ts';
import { createHostButton } from './host-messages.ts';

function createColourChip(label: string, colour: string): HTMLElement {
  const chip = createElement('i', { className: 'chip', title: `${label}: ${colour}` });
  chip.style.background = colour;
  return chip;
}

/** Lists the regions that differ, strongest first. */
export function createRegionTable(
  { hotSpots }: ReportedShot,
  onSelect: (pixel: Pixel) => unknown,
): HTMLElement {
  const rows = hotSpots.map((region, index) => {
    const { pixel, world, screenshotColour, renderColour } = region;
    const [flip, deltaE, position, cell = ''] = describeRegion(region);
    return [
      createElement('button', { onclick: () => onSelect(pixel) }, `Region ${index + 1}`),
      flip,
      createElement(
        'span',
        {},
        createColourChip('Screenshot', screenshotColour),
        createColourChip('Render', renderColour),
        deltaE,
      ),
      position,
      cell,
      world ? createHostButton('Paint here', { type: 'paint', position: [world[0], world[2]] }) : '',
    ];
  });
  return createTable([], rows);
}
