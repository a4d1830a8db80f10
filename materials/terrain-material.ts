import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { Vector2 } from '@babylonjs/core/Maths/math.vector.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { createBlankRaster } from '../core/codecs/raster.ts';
import type { Vec3, XZ } from '../core/math/vectors.ts';
import { getRingHalfWidthMetres, type RingSettings } from '../core/shading/rings.ts';
import { VIEWS, type View } from '../core/shading/views.ts';
import { type Clipmap, getPeriodMetres } from '../core/streaming/clipmap/clipmap.ts';
import { buildMipChain } from '../core/world/mip-chain.ts';
import { type UvTransform, worldToUv } from '../core/world/uv-transform.ts';
import { createMapKindRecord, type MapKind } from '../core/world/world.ts';
import { CellMaterial } from './cell-material.ts';
import { createRetainedTexture } from './gpu-texture.ts';
import type { RingTextures } from './ring-textures.ts';
import { buildTerrainGraph } from './terrain-graph.ts';
import { buildWaterGraph } from './water-graph.ts';

/** The material's inputs that differ from one cell to the next. */
export interface CellInputs {
  /** The origin of its meshes' positions. */
  readonly corner: XZ;
  readonly sizeMetres: number;
  readonly uv: UvTransform;
  readonly maps: Readonly<Record<MapKind, BaseTexture>>;
  /** Of the mainmap's first mip. */
  readonly tier: number;
  readonly roadTints: BaseTexture | undefined;
  readonly bed: BaseTexture | undefined;
}

/** An editor's preview of a stroke, and its brush cursor. */
export interface Painting {
  /** The stroke preview: sRGB with straight alpha, over a square with this north-west corner. */
  readonly paint?:
    | { readonly texture: BaseTexture; readonly origin: XZ; readonly sideMetres: number }
    | undefined;
  readonly cursor?: { readonly centre: XZ; readonly radiusMetres: number } | undefined;
}

const NO_NEAR_FIELD = { nearOrigin: [0, 0], bounds: [0, 0, 0, 0] };

/** The clipmap's origin is moved to its repeat nearest the cell: 20 km away, a float could not resolve a 4 mm texel. */
function getNearFieldValues(clipmap: Clipmap, corner: XZ): typeof NO_NEAR_FIELD {
  const { origin, texelMetres, tileCount, tileTexels } = clipmap;
  const [left, top, right, bottom] = clipmap.bounds ?? [0, 0, tileCount * tileTexels, tileCount * tileTexels];
  const period = getPeriodMetres(clipmap);
  const [shiftX, shiftZ] = [0, 1].map((axis) => period * Math.round((corner[axis] - origin[axis]) / period));
  const [columns, rows] = [shiftX / texelMetres, -shiftZ / texelMetres];
  return {
    nearOrigin: [origin[0] + shiftX - corner[0], origin[1] + shiftZ - corner[1]],
    bounds: [left - columns, top - rows, right - columns, bottom - rows],
  };
}

/** The ground's material and the water's. World positions become cell-local here, in doubles, before the GPU can round them. */
export class TerrainMaterial implements Disposable {
  readonly ground: CellMaterial<ReturnType<typeof buildTerrainGraph>>;
  readonly water: CellMaterial<ReturnType<typeof buildWaterGraph>>;
  /** The rings, and fallback textures for what a cell may lack. */
  readonly textures: readonly BaseTexture[];
  painting: Painting | undefined;
  showsRings = true;
  readonly #disposables: DisposableStack;
  readonly #clipmap: Clipmap | undefined;
  readonly #emptyArrayTexture: BaseTexture;
  #ringCentre: XZ = [0, 0];
  #camera: Vec3 = [0, 0, 0];

  constructor(scene: Scene, name: string, rings: RingSettings, nearField?: RingTextures) {
    using disposables = new DisposableStack();
    const maps = createMapKindRecord(
      (kind) =>
        disposables.use(createRetainedTexture(scene, `${kind} fallback`, buildMipChain(kind, []).levels[0]))
          .texture,
    );
    this.#emptyArrayTexture = disposables.use(
      createRetainedTexture(scene, 'empty array', [createBlankRaster('rgba8', 1, 1)]),
    ).texture;
    const textures = {
      ...maps,
      roadTints: this.#emptyArrayTexture,
      paint: maps.submap,
      ringLevels: nearField?.levels.texture ?? this.#emptyArrayTexture,
      ringMips: nearField?.mips.texture ?? maps.submap,
    };
    this.textures = [...new Set(Object.values(textures))];
    this.ground = disposables.use(new CellMaterial(scene, name, buildTerrainGraph, textures));
    this.water = disposables.use(
      new CellMaterial(scene, `${name} water`, buildWaterGraph, {
        mainmap: maps.mainmap,
        submap: maps.submap,
        bed: maps.gloss,
      }),
    );
    this.#disposables = disposables.move();

    const { graph } = this.ground;
    graph.ring0HalfWidth.value = getRingHalfWidthMetres(0, rings);
    graph.fade.value = rings.fade;
    this.#clipmap = nearField?.clipmap;
    if (nearField) {
      const { texelMetres, levelShift } = nearField.clipmap;
      graph.nearTexelsPerMetre.value = new Vector2(1 / texelMetres, -1 / texelMetres);
      graph.levelShift.value = levelShift;
    }
  }

  get view(): View {
    return VIEWS[this.ground.graph.view.value];
  }

  set view(view: View) {
    this.ground.graph.view.value = VIEWS.indexOf(view);
  }

  /** Binds a cell's inputs to its meshes. */
  bindCell(meshes: Readonly<Record<'ground' | 'water', Mesh | undefined>>, inputs: CellInputs): void {
    const { corner, uv, maps, bed, roadTints = this.#emptyArrayTexture } = inputs;
    const toCellSpace = ([x, z]: XZ): XZ => [x - corner[0], z - corner[1]];
    const { width, height } = maps.mainmap.getSize();
    const farField = {
      mainmap: maps.mainmap,
      submap: maps.submap,
      uvScale: uv.scale,
      uvOffset: worldToUv(uv, corner),
    };
    const nearField = this.#clipmap ? getNearFieldValues(this.#clipmap, corner) : NO_NEAR_FIELD;
    if (meshes.ground) {
      this.ground.setValues(meshes.ground, () => ({
        ...farField,
        ...this.#getPaintValues(toCellSpace),
        gloss: maps.gloss,
        roadTints,
        ringCentre: toCellSpace(this.#ringCentre),
        ...(this.showsRings ? nearField : NO_NEAR_FIELD),
        mapTexelsPerMetre: [width * uv.scale[0], height * uv.scale[1]],
        finestTier: [inputs.tier],
        hasPostProcess: [Number(this.ground.material.imageProcessingConfiguration.applyByPostProcess)],
      }));
    }
    if (meshes.water && bed) {
      this.water.setValues(meshes.water, () => {
        const [x, y, z] = this.#camera;
        return {
          ...farField,
          bed,
          sizeMetres: [inputs.sizeMetres],
          camera: [x - corner[0], y, z - corner[1]],
        };
      });
    }
  }

  /** All in game metres. */
  setViewpoint(camera: Vec3, ringCentre: XZ, finestResidentLevel: number): void {
    this.#camera = camera;
    this.#ringCentre = ringCentre;
    this.ground.graph.finestResidentLevel.value = finestResidentLevel;
  }

  [Symbol.dispose](): void {
    this.#disposables.dispose();
  }

  #getPaintValues(toCellSpace: (point: XZ) => XZ) {
    const { paint, cursor } = this.painting ?? {};
    return {
      paint: paint?.texture ?? this.textures[0],
      paintBounds: paint ? [...toCellSpace(paint.origin), paint.sideMetres] : [0, 0, 0],
      cursor: cursor ? [...toCellSpace(cursor.centre), cursor.radiusMetres] : [0, 0, 0],
    };
  }
}
