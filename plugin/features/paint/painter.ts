import type { Raster } from '../../../core/codecs/raster.ts';
import { formatSrgbHex } from '../../../core/image/srgb.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import type { Edit } from '../../../core/repaint/edit.ts';
import { type Brush, getStrokeGrid, Stroke } from '../../../core/repaint/stroke.ts';
import { Store } from '../../session/store.ts';
import { createSessionCache, type TerrainSession } from '../../session/terrain-session.ts';
import { getCameraMapPose, getGroundHeight, getPointUnderPointer } from '../../viewport/viewport.ts';
import { DraftEditor } from './draft-editor.ts';
import { ModEditor } from './mod-editor.ts';
import { findSelectedEdit } from './mod-state.ts';
import { StrokePreview } from './stroke-preview.ts';

export const TOOLS = ['brush', 'restore', 'stamp', 'pick'] as const;

export interface PainterState extends Omit<Brush, 'colour'> {
  /** Unset after Esc, which returns the left button to the camera and the probe. */
  readonly tool: (typeof TOOLS)[number] | undefined;
  /** As `#rrggbb`. */
  readonly colour: string;
  readonly stamp?: Raster | undefined;
  readonly inEverySeason: boolean;
}

/**
 * A stroke is rasterised twice: on one coarse grid that spans the view, and at full resolution on each grid that
 * it crosses.
 */
interface ActiveStroke {
  readonly coarse: Stroke;
  fine: Stroke;
  readonly edits: Edit[];
  lastPosition: XZ;
}

/** The preview grid's minimum width, per metre of camera height above the ground. */
const PREVIEW_SIZE_PER_HEIGHT = 5;
/** A longer segment is subdivided, so that both its endpoints lie on one grid. */
const MAX_SEGMENT_METRES = 100;

/** The colour in which a restore stroke is previewed until the swatches are rebuilt. */
const RESTORE_PREVIEW_COLOUR = [150, 150, 150];

/** The painter outlives its panel, so that saving continues and the brush settings persist. */
export const getPainter = createSessionCache((session) => new Painter(session));

/** Turns left-button input in the viewport into strokes. */
export class Painter {
  readonly state = new Store<PainterState>({
    tool: 'brush',
    radiusMetres: 12,
    softness: 0.4,
    opacity: 1,
    colour: '#c8452d',
    inEverySeason: false,
  });
  readonly mod: ModEditor;
  readonly drafts: DraftEditor;
  readonly #session: TerrainSession;
  #preview: StrokePreview | undefined;
  #activeStroke: ActiveStroke | undefined;
  #cursor: XZ | undefined;
  #isActive = false;

  constructor(session: TerrainSession) {
    this.#session = session;
    this.mod = new ModEditor(session, () => this.#activeStroke || this.#clearPreview());
    this.drafts = new DraftEditor(session, this.mod);
    session.signal.addEventListener('abort', () => this.#preview?.[Symbol.dispose]());
  }

  /**
   * Captures the left button until `signal` aborts. With Shift or Ctrl, the button still moves
   * the camera.
   */
  activate(signal: AbortSignal): void {
    const { host, state } = this.#session;
    const addPointerListener = (
      type: 'pointerdown' | 'pointermove' | 'pointerup' | 'pointercancel',
      handleEvent: (event: PointerEvent, position: XZ | undefined) => boolean,
    ): void => {
      const listener = (event: PointerEvent): void => {
        const { terrain } = state.get();
        if (!terrain || (event.target !== host.canvas && !this.#activeStroke)) return;
        this.#cursor = getPointUnderPointer(host, terrain, event);
        if (handleEvent(event, this.#cursor)) event.stopPropagation();
        // Releasing the button changes nothing on screen, and a frame would compete with the build for the CPU.
        if (type !== 'pointerup') this.#updatePainting();
      };
      // The capture phase runs before the host's camera and selection listeners on the canvas.
      addEventListener(type, listener, { capture: true, signal });
    };
    addPointerListener(
      'pointerdown',
      ({ button, shiftKey, ctrlKey }, position) =>
        button === 0 && !shiftKey && !ctrlKey && position !== undefined && this.#handlePress(position),
    );
    addPointerListener(
      'pointermove',
      (_, position) => position !== undefined && this.#extendStroke(position),
    );
    for (const type of ['pointerup', 'pointercancel'] as const)
      addPointerListener(type, () => this.#endStroke());

    this.#isActive = true;
    this.#updatePainting();
    const { terrain } = state.get();
    signal.addEventListener('abort', () => {
      this.#endStroke();
      this.#isActive = false;
      if (terrain) terrain.painting = undefined;
      host.requestFrame?.();
    });
  }

  /** Discards the stroke in progress, or else deselects the tool. */
  cancel(): void {
    if (this.#activeStroke) this.#clearPreview();
    else this.state.update({ tool: undefined });
    this.#activeStroke = undefined;
  }

  /** A rule has controls in place of the brush. */
  get #tool(): PainterState['tool'] {
    const { summary, selectedId } = this.mod.state.get();
    return findSelectedEdit(summary, selectedId)?.rule ? undefined : this.state.get().tool;
  }

  get #brush(): Brush {
    const { tool, colour, ...shape } = this.state.get();
    return {
      ...shape,
      colour: tool === 'restore' ? RESTORE_PREVIEW_COLOUR : [...Uint8Array.fromHex(colour.slice(1))],
    };
  }

  #handlePress(position: XZ): boolean {
    const [tool, { stamp }] = [this.#tool, this.state.get()];
    if (!tool) return false;
    if (tool === 'pick') void this.#pickColour(position);
    else if (tool !== 'stamp') {
      this.#beginStroke(position);
      this.#extendStroke(position);
    } else if (stamp) {
      const { coarse, fine } = this.#beginStroke(position);
      for (const stroke of [coarse, fine]) stroke.drawStamp(stamp, position, this.#brush);
      this.#endStroke();
    }
    return true;
  }

  #beginStroke(position: XZ): ActiveStroke {
    const { host, state } = this.#session;
    const { terrain } = state.get();
    const height = terrain
      ? getCameraMapPose(host, terrain).position[1] - getGroundHeight(terrain, position)
      : 0;
    const grid = getStrokeGrid(position, this.#brush, this.#preview?.grid, PREVIEW_SIZE_PER_HEIGHT * height);
    this.#preview ??= new StrokePreview(host.scene);
    if (grid !== this.#preview.grid) this.#preview.reset(grid);
    this.#activeStroke = {
      coarse: new Stroke(grid),
      fine: new Stroke(getStrokeGrid(position, this.#brush)),
      edits: [],
      lastPosition: position,
    };
    return this.#activeStroke;
  }

  #extendStroke(position: XZ): boolean {
    const activeStroke = this.#activeStroke;
    if (!activeStroke) return false;
    const { coarse, lastPosition } = activeStroke;
    if (Math.hypot(position[0] - lastPosition[0], position[1] - lastPosition[1]) > MAX_SEGMENT_METRES)
      return (
        this.#extendStroke([(position[0] + lastPosition[0]) / 2, (position[1] + lastPosition[1]) / 2]) &&
        this.#extendStroke(position)
      );
    const grid = getStrokeGrid(position, this.#brush, activeStroke.fine.grid);
    if (grid !== activeStroke.fine.grid) {
      this.#appendEdit(activeStroke);
      activeStroke.fine = new Stroke(grid);
    }
    activeStroke.fine.drawSegment(lastPosition, position, this.#brush);
    this.#preview?.drawStroke(coarse, coarse.drawSegment(lastPosition, position, this.#brush));
    activeStroke.lastPosition = position;
    return true;
  }

  #appendEdit({ fine, edits }: ActiveStroke): void {
    const { tool, inEverySeason } = this.state.get();
    const season = inEverySeason ? 'all' : this.#session.state.get().terrain?.settings.season;
    const edit = season && fine.toEdit({ season, restores: tool === 'restore' || undefined });
    if (edit) edits.push(edit);
  }

  #endStroke(): boolean {
    const activeStroke = this.#activeStroke;
    this.#activeStroke = undefined;
    if (!activeStroke?.coarse.dirtyRect) return false;
    this.#preview?.drawStroke(activeStroke.coarse, activeStroke.coarse.dirtyRect, true);
    this.#appendEdit(activeStroke);
    this.mod.addStroke(activeStroke.edits);
    return true;
  }

  #pickColour(position: XZ): Promise<boolean> {
    return this.#session.runAction(async () => {
      const { world, settings } = this.#session.state.get().terrain ?? {};
      const [probe] =
        (settings &&
          (await world?.call('probe', {
            points: [position],
            season: settings.season,
            tier: settings.tier,
            isPreview: true,
          }))) ??
        [];
      if (probe?.albedo) this.state.update({ colour: formatSrgbHex(probe.albedo), tool: 'brush' });
    });
  }

  /** Called once the rebuilt swatches include every stroke. */
  #clearPreview(): void {
    if (!this.#preview?.grid) return;
    this.#preview.reset();
    this.#updatePainting();
  }

  #updatePainting(): void {
    const { terrain } = this.#session.state.get();
    const [tool, { radiusMetres }] = [this.#tool, this.state.get()];
    const cursor =
      this.#cursor && tool && tool !== 'pick' ? { centre: this.#cursor, radiusMetres } : undefined;
    if (terrain && this.#isActive) terrain.painting = { paint: this.#preview?.paint, cursor };
    this.#session.host.requestFrame?.(1);
  }
}
