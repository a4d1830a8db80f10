import type { CSSProperties, ReactNode } from 'react';
import type { Pixel } from '../../../core/compare/projection.ts';
import type { Screenshot } from './shot-editor.ts';

export const MAGNIFIER_SIZE = 132;
const ZOOM = 5;

export function Magnifier({
  screenshot: { url, size },
  pixel,
  style,
}: {
  screenshot: Screenshot;
  pixel: Pixel;
  style?: CSSProperties;
}): ReactNode {
  const imageStyle = {
    width: MAGNIFIER_SIZE,
    height: MAGNIFIER_SIZE,
    backgroundImage: `url(${url})`,
    backgroundSize: `${ZOOM * size[0]}px`,
    backgroundPosition: pixel.map((coordinate) => `${MAGNIFIER_SIZE / 2 - ZOOM * coordinate}px`).join(' '),
  };
  return <div className="magnifier" role="img" aria-label="Magnifier" style={{ ...imageStyle, ...style }} />;
}
