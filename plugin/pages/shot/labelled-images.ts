/** Draws images side by side, each with its label in its top left corner. */
export function drawLabelledImages(
  images: readonly (readonly [label: string, image: ImageBitmap])[],
): HTMLCanvasElement {
  const { width, height } = images[0][1];
  const canvas = Object.assign(document.createElement('canvas'), { width: images.length * width, height });
  const context = canvas.getContext('2d', { alpha: false }) as CanvasRenderingContext2D;
  const fontSize = Math.max(Math.round(height / 26), 10);
  Object.assign(context, { font: `600 ${fontSize}px system-ui, sans-serif`, textBaseline: 'middle' });
  for (const [index, [label, image]] of images.entries()) {
    const [left, top] = [index * width + 0.7 * fontSize, 0.7 * fontSize];
    context.drawImage(image, index * width, 0);
    context.fillStyle = '#000a';
    context.beginPath();
    context.roundRect(
      left,
      top,
      context.measureText(label).width + 1.2 * fontSize,
      1.8 * fontSize,
      0.3 * fontSize,
    );
    context.fill();
    context.fillStyle = 'white';
    context.fillText(label, left + 0.6 * fontSize, top + 0.95 * fontSize);
    if (index > 0) context.fillRect(index * width - 1, 0, 2, height);
  }
  return canvas;
}
