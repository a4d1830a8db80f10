/** Shows one shot's images in each comparison mode. A click reports the swatch texels at that pixel. */
import { decodeDepth, isWaterPixel } from '../../../core/compare/depth.ts';
import { HEAT_COLOURS } from '../../../core/compare/heat-map.ts';
import { createUnprojector, type Pixel } from '../../../core/compare/projection.ts';
import { findSwatchTexels, type ReportedShot } from '../../../core/compare/report.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import { createButtonGroup, createElement, readImagePixels } from './element.ts';
import { postToHost } from './host-messages.ts';
import { createRegionTable } from './region-table.ts';

const MODES = ['Wipe', 'Blink', 'Overlay', 'Heat map'] as const;

export function createViewer(entry: ReportedShot): HTMLElement {
  const { images, size, camera, patches, suggested } = entry;
  const render = createElement('img', { className: 'render', alt: 'Render', draggable: false });
  const heatMap = createElement('img', { className: 'heat', alt: 'Heat map', draggable: false });
  const marker = createElement('i', { className: 'mark', hidden: true });
  const stage = createElement(
    'div',
    { className: 'stage' },
    createElement('img', { src: images.screenshot, alt: 'Screenshot', draggable: false }),
    createElement('b', {}, 'Screenshot'),
    render,
    createElement('b', { className: 'render' }, 'Render'),
    heatMap,
    createElement('img', {
      className: 'suggested-mask',
      src: images.suggestedMask,
      alt: 'Suggested mask',
      draggable: false,
    }),
    marker,
  );
  stage.style.setProperty('--aspect', String(size[0] / size[1]));
  const readout = createElement('output', {}, 'Click the image to see the swatch texels at that pixel.');

  const inspectPixel = async (pixel: Pixel): Promise<void> => {
    marker.hidden = false;
    Object.assign(marker.style, {
      left: `${(100 * pixel[0]) / size[0]}%`,
      top: `${(100 * pixel[1]) / size[1]}%`,
    });
    const encodedDepth = await readImagePixels(images.depth, pixel, [1, 1]);
    const depth = decodeDepth(encodedDepth, 0);
    if (depth === undefined) return readout.replaceChildren('Sky: no terrain at this pixel.');
    const point = createUnprojector(camera, size)(...pixel, depth);
    readout.replaceChildren(
      createElement(
        'p',
        {},
        `X ${point[0].toFixed(1)}, Z ${point[2].toFixed(1)}, height ${point[1].toFixed(1)}${isWaterPixel(encodedDepth, 0) ? ', on water' : ''}`,
      ),
      ...findSwatchTexels(patches, point).map(({ path, column, row }) =>
        createElement(
          'p',
          { title: path },
          `Column ${column}, row ${row} of `,
          createElement('code', {}, getBaseName(path)),
        ),
      ),
    );
    postToHost({ type: 'select', position: [point[0], point[2]] });
  };
  stage.addEventListener('click', ({ clientX, clientY }) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    void inspectPixel([
      Math.floor(((clientX - left) / width) * size[0]) + 0.5,
      Math.floor(((clientY - top) / height) * size[1]) + 0.5,
    ]);
  });

  const amountSlider = createElement('input', {
    type: 'range',
    ariaLabel: 'Amount',
    oninput: () => stage.style.setProperty('--amount', `${amountSlider.value}%`),
  });
  const legend = createElement('span', { className: 'scale' }, 'FLIP 0', createElement('i', {}), '1');
  legend.style.setProperty('--colours', HEAT_COLOURS.join());
  const viewer = createElement('div', { className: 'viewer' });
  viewer.append(
    createElement(
      'div',
      { className: 'tools' },
      createButtonGroup(suggested > 0 ? [...MODES, 'Mask'] : MODES, (mode) =>
        viewer.setAttribute('data-mode', mode),
      ),
      createButtonGroup(['Fitted', 'Raw'], (name) => {
        [render.src, heatMap.src] =
          name === 'Raw' ? [images.raw, images.rawHeat] : [images.fitted, images.fittedHeat];
      }),
      amountSlider,
      legend,
    ),
    stage,
    readout,
    createRegionTable(entry, inspectPixel),
  );
  return viewer;
}
