import type { ReactNode } from 'react';
import type { KeyHint } from '../../session/tools.ts';
import { type PanelProps, PercentSlider, Slider, Switch, ToggleGroup, useStore } from '../../ui/controls.tsx';
import { decodeFileToRaster } from '../../ui/decode-image.ts';
import { useTool } from '../../ui/use-tool.ts';
import { type Painter, TOOLS } from './painter.ts';

const HINTS: Record<(typeof TOOLS)[number], KeyHint> = {
  brush: ['Drag', 'paint in the selected layer'],
  restore: ['Drag', 'restore the shipped ground'],
  stamp: ['Click', 'stamp the image, north up'],
  pick: ['Click', "sample the ground's colour"],
};
const CAMERA_HINTS: readonly KeyHint[] = [
  ['Middle drag', 'orbit'],
  ['Shift drag', 'pan'],
  ['Ctrl Z', 'undo'],
];

export function BrushControls({
  session,
  painter,
}: Pick<PanelProps, 'session'> & { painter: Painter }): ReactNode {
  const { state } = painter;
  const { tool, radiusMetres, softness, opacity, colour, inEverySeason } = useStore(state);
  useTool(
    session,
    tool && { name: tool, hints: [HINTS[tool], ...CAMERA_HINTS], onCancel: () => painter.cancel() },
  );
  const chooseStamp = (file: File | undefined): unknown =>
    file && session.runAction(async () => state.update({ stamp: await decodeFileToRaster(file) }));
  return (
    <section className="brush">
      <ToggleGroup names={TOOLS} value={tool} onChange={(name) => state.update({ tool: name })} />
      <div className="brush-source">
        {tool === 'stamp' ? (
          <input
            type="file"
            accept="image/*"
            aria-label="Stamp image"
            onChange={({ target }) => chooseStamp(target.files?.[0])}
          />
        ) : (
          <label className="field">
            <span>Colour</span>
            <input
              type="color"
              value={colour}
              onChange={({ target }) => state.update({ colour: target.value })}
            />
          </label>
        )}
        <Switch
          label="In every season"
          value={inEverySeason}
          onChange={(value) => state.update({ inEverySeason: value })}
        />
      </div>
      <Slider
        label="Radius"
        range={[0.5, 200, 0.5]}
        unit=" m"
        value={radiusMetres}
        onChange={(value) => state.update({ radiusMetres: value })}
      />
      <PercentSlider
        label="Softness"
        value={softness}
        onChange={(value) => state.update({ softness: value })}
      />
      <PercentSlider label="Opacity" value={opacity} onChange={(value) => state.update({ opacity: value })} />
    </section>
  );
}
