/** A world inside a worker, and the calls that read and decode it. */

import { bakeCell } from '../../core/export/baked-cell.ts';
import { detectGame } from '../../core/games/find-game.ts';
import type { SwatchRef } from '../../core/image/swatch.ts';
import { type Problem, ProblemLog } from '../../core/io/errors.ts';
import type { Folder } from '../../core/io/folder.ts';
import type { XZ } from '../../core/math/vectors.ts';
import type { Draft } from '../../core/mod/draft.ts';
import { ModdedWorld } from '../../core/mod/replacements.ts';
import type { GroundLayer } from '../../core/shading/splat.ts';
import { createPatchData, type PatchContext } from '../../core/streaming/patches/patch-data.ts';
import {
  readTexture,
  readTextureVersion,
  type TextureRequest,
} from '../../core/streaming/patches/texture-data.ts';
import { applyStoredFarField } from '../../core/vtex/far-field.ts';
import { type CellId, formatCellKey, getRegionOfCell } from '../../core/world/cells.ts';
import { clipRegionToCell } from '../../core/world/clip-region.ts';
import { drawOverview } from '../../core/world/overview.ts';
import { probeWorld } from '../../core/world/probe.ts';
import { SplatTracker } from '../../core/world/splat-tracker.ts';
import { REGION_LOD, type Season, type World, type WorldOptions } from '../../core/world/world.ts';
import type { FarFieldTiles } from '../vtex/far-field-tiles.ts';
import type { Call } from '../workers/channel.ts';
import {
  type DirectoryHandle,
  type DirectoryService,
  openRemoteDirectory,
} from '../workers/remote-directory.ts';
import type { ColourQuery, PreviewService, SelectionQuery } from './preview-service.ts';

export type WorldService = Awaited<ReturnType<typeof openWorldService>>['calls'];

interface MapSettings {
  readonly season: Season;
  /** The maximum tier. */
  readonly tier: number;
}

interface PreviewChoice {
  /** Whether maps that a rule or the draft reaches are composited for display, instead of being built. */
  readonly isPreview?: boolean | undefined;
}

export type WorldHost = DirectoryService & { reportDiagnostic(diagnostic: Problem): void };

export interface WorldRequest extends WorldOptions {
  readonly directory: DirectoryHandle;
  /** A baked store to read the far-field maps from. */
  readonly farField: DirectoryHandle | undefined;
}

export interface WorldMetadata extends Pick<World, 'gameId' | 'name' | 'cells' | 'regions' | 'mixedRegions'> {
  readonly farField: FarFieldTiles['store'] | undefined;
}

export async function openWorldService(
  { directory, farField, shipped }: WorldRequest,
  callHost: Call<WorldHost>,
  openSignal: AbortSignal,
) {
  const log = new ProblemLog((diagnostic) => void callHost('reportDiagnostic', diagnostic));
  const openDirectory = (handle: DirectoryHandle): Promise<Folder> =>
    openRemoteDirectory(handle, callHost as Call<DirectoryService>);
  // The tile loader's workers are nested in this one, so tiles bypass the main thread. They terminate with it.
  const tiles =
    farField &&
    (await (
      await import('../vtex/far-field-tiles.ts')
    ).openFarFieldTiles(await openDirectory(farField), openSignal));
  const { game, files } = await detectGame(await openDirectory(directory));
  const modded = new ModdedWorld(await game.openWorld(files, log, { shipped }), log);
  const applyStore = (source: World): World =>
    tiles ? applyStoredFarField(source, tiles.store, tiles.readLayer, log) : source;
  const world = applyStore(modded.world);
  let preview: PreviewService | undefined;
  const getPreview = async (): Promise<PreviewService> => {
    const { PreviewService } = await import('./preview-service.ts');
    if (preview) return preview;
    preview = new PreviewService(modded, applyStore, log);
    await preview.update();
    return preview;
  };
  const getWorld = async ({ isPreview }: PreviewChoice): Promise<World> =>
    isPreview ? (await getPreview()).world : world;
  const cellKeys = new Set(world.cells.map(formatCellKey));
  const [exactTextures, previewTextures] = [0, 1].map(() => new Map<string, readonly SwatchRef[]>());
  const getTextures = ({ isPreview }: PreviewChoice) => (isPreview ? previewTextures : exactTextures);
  /** Returns the `path` of each texture named so far that depends on a swatch that satisfies `predicate`. */
  const findTextures = (predicate: (swatchPath: string) => boolean, textures = previewTextures): string[] =>
    [...textures]
      .filter(([, refs]) =>
        refs.some(({ path, overridablePaths = [path] }) => overridablePaths.some(predicate)),
      )
      .map(([path]) => path);

  // A splat is solved only by a build, so the far field's preview shows up close until then.
  const splats = new SplatTracker(world, async (path) => (await preview?.isUnbuilt(path)) ?? false);

  const calls = {
    async readPatch(
      { id, detail, season, tier, ...choice }: MapSettings & PreviewChoice & { id: CellId; detail: number },
      signal: AbortSignal,
    ) {
      const source = await getWorld(choice);
      const registerTexture: PatchContext['registerTexture'] = (use, refs) => {
        const path = refs.at(-1)?.path ?? '';
        getTextures(choice).set(path, refs);
        return { path, use, tiers: refs.map((ref) => ref.tier) };
      };
      const cell =
        detail === REGION_LOD || cellKeys.has(formatCellKey(id))
          ? await source.readCell(id, season, { detail, signal })
          : clipRegionToCell(
              await source.readCell(getRegionOfCell(id), season, { detail: REGION_LOD, signal }),
              id,
            );
      return createPatchData(cell, { tier, log, signal, registerTexture });
    },
    /** `path` is from a patch's `TextureName`. Returns `undefined` if the texture still has `knownVersion`. */
    async readTexture(
      request: TextureRequest & PreviewChoice & { path: string; knownVersion?: string | undefined },
      signal: AbortSignal,
    ) {
      const refs = getTextures(request).get(request.path) ?? [];
      const version = await readTextureVersion(refs, request.tier, signal);
      return version === request.knownVersion
        ? undefined
        : { ...(await readTexture(refs, request, log, signal)), version };
    },
    /** Returns the `path` of each texture named so far whose contents may have changed. */
    async replace({
      handles,
      isHidden,
    }: {
      handles: readonly DirectoryHandle[];
      isHidden: boolean | undefined;
    }) {
      const { openReplacementSources } = await import('./open-replacements.ts');
      const sources = await openReplacementSources(await Promise.all(handles.map(openDirectory)), log);
      const [isChanged, isPreviewChanged] = await Promise.all([
        modded.setReplacements({ sources, isHidden }),
        preview?.update(),
      ]);
      await splats.markChanged(isChanged);
      // Saving a draft changes the swatches, but not their preview.
      const previewPaths = findTextures(
        (path) => isPreviewChanged?.(path) || (isChanged(path) && !preview?.isPreviewed(path)),
      );
      return [...new Set([...findTextures(isChanged, exactTextures), ...previewPaths])];
    },
    /** Shows an unsaved change in the preview, until the next call. Returns the same as `replace`. */
    async setDraft(draft: Draft | undefined) {
      const isChanged = await (await getPreview()).setDraft(draft);
      await splats.markChanged(() => false);
      return findTextures(isChanged);
    },
    /** Returns the `path` of each texture named so far that a rule or the draft reaches. */
    listPreviewedTextures: (_: undefined) => findTextures((path) => preview?.isPreviewed(path) ?? false),
    hasSelection: async (query: SelectionQuery, signal: AbortSignal) =>
      (await getPreview()).hasSelection(query, signal),
    pickColourBelow: async (query: ColourQuery) => (await getPreview()).pickColourBelow(query),
    probe: async ({
      points,
      ...options
    }: MapSettings & PreviewChoice & { points: readonly XZ[]; ring?: number | undefined }) =>
      probeWorld(await getWorld(options), points, { ...options, log }),
    /** Returns `undefined` if the world has no near field of its own. */
    listGroundLayers: (_: undefined) => world.getNearField()?.layerNames,
    readSplat: ({ cell, season }: { cell: CellId; season: Season }) => splats.readSplat(cell, season),
    getSplatGenerations: (_: undefined) => splats.generationsByCell,
    readLayerRecord: ({ layer, ring }: { layer: GroundLayer; ring: number }) =>
      world.getNearField()?.readLayerRecord(layer, ring),
    overview: async (season: Season, signal: AbortSignal) =>
      drawOverview(await getWorld({ isPreview: true }), season, signal),
    bakeCell: async ({ id, season, tier }: MapSettings & { id: CellId }, signal: AbortSignal) =>
      bakeCell(await world.readCell(id, season, { signal }), tier, log),
  };
  const { gameId, name, cells, regions, mixedRegions } = world;
  const metadata: WorldMetadata = { gameId, name, cells, regions, mixedRegions, farField: tiles?.store };
  return { metadata, calls };
}
