import { type Match, MIN_POINT_COUNT, matchCamera } from '../../../core/compare/match.ts';
import type { Pixel, Size } from '../../../core/compare/projection.ts';
import type { PointPair } from '../../../core/compare/solve-camera.ts';
import { InputError } from '../../../core/io/errors.ts';
import { getBaseName } from '../../../core/io/folder.ts';
import type { PerspectiveCamera } from '../../../core/math/camera.ts';
import type { XZ } from '../../../core/math/vectors.ts';
import type { ShotFiles } from '../../../services/protocol/requests.ts';
import type { HistoryStep } from '../../session/history.ts';
import { type Job, toCallOptions } from '../../session/jobs.ts';
import { Store } from '../../session/store.ts';
import { createSessionCache, type TerrainSession } from '../../session/terrain-session.ts';
import { isUnsaved } from '../../session/terrain-source.ts';
import { decodeFileToBitmap } from '../../ui/decode-image.ts';
import { type LoadedMask, type MaskStroke, PaintedMask } from './painted-mask.ts';
import { readShotDraft, type ShotDraft, writeShotDraft } from './shot-draft.ts';

export const SHOT_TOOLS = ['points', 'mask', 'unmask', 'terrain'] as const;
export const COMPARE_JOB_NAME = 'Save and compare';

export interface Screenshot {
  readonly file: File;
  readonly url: string;
  readonly size: Size;
  readonly mask: PaintedMask;
}

export interface ShotState {
  readonly screenshot?: Screenshot | undefined;
  /** The shot's fields, except its terrain and images. */
  readonly shot: Partial<ShotFiles['shot']>;
  readonly path?: string | undefined;
  readonly isDirty: boolean;
  /** A pin that has no world position yet, and its index in `points`. */
  readonly pending?: { readonly pixel: Pixel; readonly index: number } | undefined;
  /** The solved camera, or the error message if the points cannot be solved. */
  readonly match?: Match | string | undefined;
  readonly tool: (typeof SHOT_TOOLS)[number];
  readonly opacity: number;
  /** In the screenshot's pixels. */
  readonly brushRadius: number;
  /** The HTML of the last comparison. */
  readonly report?: string | undefined;
  readonly isReportOpen?: boolean;
}

/** What one undo step restores. */
interface ShotRevision extends Pick<ShotState, 'shot' | 'match'> {
  readonly loadedMask?: LoadedMask | undefined;
  readonly maskStrokes: readonly MaskStroke[];
}

/** The editor outlives its panel, so that its state survives a change of tab. */
export const getShotEditor = createSessionCache((session) => new ShotEditor(session));

/** Holds the shot being edited: its screenshot, point pairs, mask and solved camera. */
export class ShotEditor {
  readonly state = new Store<ShotState>({
    shot: {},
    isDirty: false,
    tool: 'points',
    opacity: 1,
    brushRadius: 40,
  });
  readonly #session: TerrainSession;
  readonly #historySteps = new WeakSet<HistoryStep>();
  /** `state` differs from it only during a drag. */
  #revision: ShotRevision = { shot: {}, maskStrokes: [] };
  #savedRevision: ShotRevision | undefined;
  /** The world that was open when the shot was. */
  #world: string | undefined;

  constructor(session: TerrainSession) {
    this.#session = session;
    session.unsaved.register('the shot', () => this.state.get().isDirty);
    session.state.subscribe(() => this.#closeShotOfOtherWorld());
    void session.runAction(() => this.#restoreDraft());
  }

  get points(): readonly PointPair[] {
    return this.state.get().shot.points ?? [];
  }

  get camera(): PerspectiveCamera | undefined {
    const { camera } = this.state.get().shot;
    return camera && 'position' in camera ? camera : undefined;
  }

  async createShot(file: File): Promise<void> {
    // A copy, because a file from disk becomes unreadable once it is moved or changed.
    const screenshot = await loadScreenshot(new File([await file.arrayBuffer()], file.name));
    if (this.#session.unsaved.confirmDiscard('the shot')) this.#setShot(screenshot, {});
  }

  async open(path: string): Promise<void> {
    const {
      shot,
      terrain,
      terrainPath,
      screenshot: screenshotBase64,
      mask,
    } = await this.#session.host.operations.readShot({ path });
    if (!screenshotBase64) throw new InputError('screenshot: the field is missing', path);
    const screenshot = await loadScreenshot(
      new File([Uint8Array.fromBase64(screenshotBase64)], "the shot's screenshot"),
      mask,
    );
    const source = {
      path: terrainPath ?? path,
      settings: terrain,
      saved: terrainPath?.match(/\.farfield$/i) ? terrain : undefined,
    };
    if (!this.#session.unsaved.confirmDiscard() || !(await this.#session.loadSource(source))) return;
    this.#session.history.clear();
    this.#session.display.setLighting(shot.lighting);
    this.#setShot(screenshot, { shot, path });
  }

  /** Returns the shot's path, or `undefined` if the user cancels. */
  async save(isCopy: boolean): Promise<string | undefined> {
    const { host, state, display: look } = this.#session;
    const path = (!isCopy && this.state.get().path) || (await host.choosePath('saveShot'));
    const [{ screenshot, shot }, { source }, revision] = [this.state.get(), state.get(), this.#revision];
    if (!path || !screenshot || !source) return undefined;
    await host.operations.saveShot({
      path,
      shot: { version: 1, view: 'lit', ...shot, size: screenshot.size, lighting: look.state.get().lighting },
      terrain: source.settings,
      terrainPath: isUnsaved(source) ? undefined : source.path,
      screenshot: new Uint8Array(await screenshot.file.arrayBuffer()).toBase64(),
      mask: screenshot.mask.toBase64(),
    });
    if (this.state.get().screenshot !== screenshot) return undefined;
    this.#savedRevision = revision;
    this.state.update({ path, isDirty: this.#revision !== revision });
    this.#saveDraft();
    return path;
  }

  async compare(job: Job): Promise<void> {
    const { host, messages } = this.#session;
    const path = await this.save(false);
    if (!path) return;
    const report = await host.operations.createShotReport({ shot: path }, toCallOptions(job));
    this.state.update({ report, isReportOpen: true });
    messages.showNote(`Compared ${getBaseName(path)}. The report is on the Compare tab.`);
  }

  /** Sets the pending pin's world position. The visible mesh may be coarse, so the height is read from the finest LOD. */
  async setPendingPosition([x, z]: XZ): Promise<void> {
    const [{ pending }, { terrain }] = [this.state.get(), this.#session.state.get()];
    if (!pending || !terrain) return;
    const [{ height, waterHeight }] = await terrain.world.call('probe', {
      points: [[x, z]],
      season: terrain.settings.season,
      tier: 1,
      isPreview: true,
    });
    const y = waterHeight ?? height;
    if (y === null || this.state.get().pending !== pending) return;
    const [east, up, north] = [x, y, z].map((metres) => Number(metres.toFixed(3)));
    this.updateShot({
      points: this.points.toSpliced(pending.index, 1, { pixel: pending.pixel, world: [east, up, north] }),
    });
  }

  /** @param isFinal If `false`, as during a drag, the camera is not solved again and no undo step is recorded. */
  updateShot(changes: ShotState['shot'], isFinal = true): void {
    const shot = { ...this.state.get().shot, ...changes };
    if (!isFinal) {
      this.state.update({ shot, isDirty: true });
      return;
    }
    const match = this.#solveMatch(shot);
    this.#commitRevision('Change the shot', {
      ...this.#revision,
      match,
      shot: typeof match === 'object' ? { ...shot, camera: match.camera } : shot,
    });
  }

  /** Sets a camera that was solved from the screenshot, which is more accurate than one solved from its points. */
  setAlignment(match: Match, points: readonly PointPair[]): void {
    const shot = { ...this.state.get().shot, camera: match.camera, points: [...points] };
    this.#commitRevision('Align the shot', { ...this.#revision, match, shot });
  }

  /** Makes a report's suggested mask the shot's own, under any strokes, and selects the mask brush. */
  async editSuggestedMask(base64: string): Promise<void> {
    const { screenshot } = this.state.get();
    const loadedMask = await screenshot?.mask.decodeFile(base64);
    if (this.state.get().screenshot !== screenshot) return;
    this.#commitRevision('Use the suggested mask', { ...this.#revision, loadedMask });
    this.state.update({ tool: 'mask', isReportOpen: false });
  }

  addMaskStroke(stroke: MaskStroke): void {
    const maskStrokes = [...this.#revision.maskStrokes, stroke];
    this.#commitRevision(stroke.isErasing ? 'Erase the mask' : 'Paint the mask', {
      ...this.#revision,
      maskStrokes,
    });
  }

  /** Reverts an unfinished drag of a pin or of the brush. */
  cancelGesture(): void {
    this.#applyRevision(this.#revision);
  }

  #commitRevision(label: string, revision: ShotRevision): void {
    const [previousRevision, { screenshot }] = [this.#revision, this.state.get()];
    // A host's own undo stack keeps the steps of a shot that has been closed.
    const createRestoreAction = (target: ShotRevision) => () =>
      this.state.get().screenshot === screenshot && this.#applyRevision(target);
    const step = { label, undo: createRestoreAction(previousRevision), redo: createRestoreAction(revision) };
    this.#applyRevision(revision);
    this.#historySteps.add(step);
    this.#session.history.record(step);
  }

  #applyRevision(revision: ShotRevision): void {
    const { shot, match, loadedMask, maskStrokes } = revision;
    const mask = this.state.get().screenshot?.mask;
    this.#revision = revision;
    if (mask) Object.assign(mask, { loaded: loadedMask }).redraw(maskStrokes);
    this.state.update({ shot, match, isDirty: revision !== this.#savedRevision, pending: undefined });
    this.#saveDraft();
  }

  #saveDraft(): void {
    const { screenshot, path, isDirty } = this.state.get();
    const [{ shot, maskStrokes }, world] = [this.#revision, this.#world];
    const draft =
      screenshot && world !== undefined
        ? {
            world,
            file: screenshot.file,
            maskBase64: screenshot.mask.loaded?.base64,
            maskStrokes,
            shot,
            path,
            isDirty,
          }
        : undefined;
    // Without storage, `session.unsaved` still asks before a reload.
    writeShotDraft(draft).catch(() => {});
  }

  async #restoreDraft(): Promise<void> {
    const draft = await readShotDraft().catch(() => undefined);
    if (!draft) return;
    const screenshot = await loadScreenshot(draft.file, draft.maskBase64);
    if (draft.world === this.#getOpenWorld() && !this.state.get().screenshot)
      this.#setShot(screenshot, draft);
    else URL.revokeObjectURL(screenshot.url);
  }

  #getOpenWorld(): string | undefined {
    return this.#session.state.get().source?.settings.world;
  }

  /** Open and Close have asked first. A host that keeps the terrain's root can also delete it, without asking. */
  #closeShotOfOtherWorld(): void {
    const world = this.#getOpenWorld();
    if (this.state.get().screenshot && world !== this.#world && (world || !this.#session.host.getTerrainRoot))
      this.#setShot(undefined, {});
  }

  #solveMatch(
    { points = [], lockedFovDegrees }: ShotState['shot'],
    screenshot = this.state.get().screenshot,
  ): ShotState['match'] {
    if (!screenshot || points.length < MIN_POINT_COUNT) return undefined;
    try {
      return matchCamera(points, screenshot.size, lockedFovDegrees);
    } catch (error) {
      if (error instanceof InputError) return error.message;
      throw error;
    }
  }

  #setShot(
    screenshot: Screenshot | undefined,
    { shot = {}, path, maskStrokes = [], isDirty }: Partial<ShotDraft>,
  ): void {
    URL.revokeObjectURL(this.state.get().screenshot?.url ?? '');
    this.#session.history.clear((step) => this.#historySteps.has(step));
    this.#session.jobs.cancel(COMPARE_JOB_NAME);
    const match = this.#solveMatch(shot, screenshot);
    const camera = shot.camera ?? (typeof match === 'object' ? match.camera : undefined);
    const revision = { shot: { ...shot, camera }, match, loadedMask: screenshot?.mask.loaded, maskStrokes };
    this.#world = this.#getOpenWorld();
    this.#savedRevision = isDirty ? undefined : revision;
    this.state.update({ screenshot, path, report: undefined, isReportOpen: false, tool: 'points' });
    this.#applyRevision(revision);
  }
}

async function loadScreenshot(file: File, maskBase64?: string): Promise<Screenshot> {
  const { width, height } = await decodeFileToBitmap(file);
  const mask = new PaintedMask([width, height]);
  if (maskBase64) mask.loaded = await mask.decodeFile(maskBase64);
  return { file, url: URL.createObjectURL(file), size: [width, height], mask };
}
