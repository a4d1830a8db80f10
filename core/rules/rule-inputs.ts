/** Reads what rules depend on besides colour: meshes, splats, bands and their own files. */
import { decodePng, readPngSize } from '../codecs/png-decoder.ts';
import { decodeRaster } from '../codecs/raster.ts';
import { sha256, sha256Text } from '../codecs/sha256.ts';
import type { Rule } from '../documents/rule-file.ts';
import { FRACTION_BY_BYTE, LINEAR_BY_SRGB_BYTE } from '../image/srgb.ts';
import type { SwatchRef } from '../image/swatch.ts';
import { AsyncCache } from '../io/async-cache.ts';
import { InputError, ProblemLog, withFileContext } from '../io/errors.ts';
import {
  CELL_METRES,
  type CellId,
  filterCellsInRange,
  formatCellKey,
  getRegionOfCell,
} from '../world/cells.ts';
import { clipRegionToCell } from '../world/clip-region.ts';
import { type GroundFields, rasteriseGroundFields } from '../world/ground-fields.ts';
import { readTiers } from '../world/mip-chain.ts';
import { type Cell, REGION_LOD, type Season, type World } from '../world/world.ts';
import { type Bands, findBands } from './bands.ts';
import { type Area, assemblePlane, listAreaCells, type Plane } from './cell-planes.ts';
import { createDistanceTable } from './colour-maths.ts';
import type { ColourTable } from './colour-table.ts';
import { type CubeLut, parseCubeLut } from './cube-lut.ts';
import { needsGroundFields, selectByFields, selectByLayer } from './selection.ts';
import { MAX_TEXTURE_SIZE, TiledTexture } from './tiled-texture.ts';

/** Returns a file that a rule names. */
export type RuleFileReader = (name: string) => Promise<Uint8Array>;

export interface MapBands {
  readonly luminance: Bands | undefined;
  readonly green: Bands | undefined;
}

/** Our choice: bands are measured at 2 m, which is tier 2 of a cell and tier 4 of a region. */
const BAND_TIERS = { cell: 2, region: 4 };
/** Our choices: the planes of about four cells, and the largest texture. */
const MAX_GROUND_BYTES = 64 * 2 ** 20;
const MAX_FILE_BYTES = 160 * 2 ** 20;

export class RuleInputs {
  readonly world: World;
  readonly #cellKeys: ReadonlySet<string>;
  readonly #ground = new AsyncCache(MAX_GROUND_BYTES);
  readonly #files = new AsyncCache(MAX_FILE_BYTES);

  constructor(shippedWorld: World) {
    this.world = shippedWorld;
    this.#cellKeys = new Set(shippedWorld.cells.map(formatCellKey));
  }

  /** Returns the weights, from 0 to 255, of every condition except colour. */
  readSelection({ cells, where = {} }: Rule, area: Area, stepCount: number): Promise<Plane> {
    const { season } = area;
    const selectInCell = async (id: CellId, cellStepCount: number): Promise<Plane> => {
      const size = cellStepCount + 1;
      const plane = { size, values: new Uint8Array(size * size) };
      if (cells && filterCellsInRange([id], cells).length === 0) return plane;
      plane.values.fill(255);
      if (needsGroundFields(where))
        selectByFields(plane, await this.#readFields(id, season, cellStepCount), where);
      if (where.layer)
        selectByLayer(
          plane,
          await this.world.getNearField()?.readSplat(id, season),
          where.layer,
          where.feather ?? 0,
        );
      return plane;
    };
    return this.#ground.get(
      JSON.stringify(['selection', area, stepCount, cells, { ...where, colour: undefined }]),
      () => assemblePlane(area, stepCount, selectInCell),
      countPlaneBytes,
    );
  }

  /** Returns the X and the Z of the mesh's normals, encoded as in a mainmap. */
  readNormals(area: Area, stepCount: number): Promise<Plane[]> {
    const readComponent = (axis: number): Promise<Plane> =>
      assemblePlane(area, stepCount, async (id, cellStepCount) => ({
        size: cellStepCount + 1,
        values: (await this.#readFields(id, area.season, cellStepCount)).normals[axis],
      }));
    return this.#ground.get(
      JSON.stringify(['normals', area, stepCount]),
      () => Array.fromAsync([0, 1], readComponent),
      ([plane]) => 2 * countPlaneBytes(plane),
    );
  }

  readBands(area: Area): Promise<MapBands> {
    const { id, lod, season } = area;
    const isRegion = lod === REGION_LOD;
    return this.#ground.get(JSON.stringify(['bands', area]), async () => {
      const { maps, uv } = await (isRegion ? this.#readRegion(id, season) : this.world.readMaps(id, season));
      const findInChannel = async (
        refs: readonly SwatchRef[],
        channel: number,
      ): Promise<Bands | undefined> => {
        // The build reports unreadable tiers itself.
        const { value } = await readTiers(
          refs,
          BAND_TIERS[isRegion ? 'region' : 'cell'],
          new ProblemLog(),
        ).next();
        if (!value) return undefined;
        const { width, height, data } = decodeRaster(value.swatch);
        const decodeTable = value.swatch.isSrgb && channel < 3 ? LINEAR_BY_SRGB_BYTE : FRACTION_BY_BYTE;
        // Luminance is the square of the stored alpha.
        const values = new Float32Array(width * height).map(
          (_, texel) => decodeTable[data[4 * texel + channel]] ** (channel === 3 ? 2 : 1),
        );
        return findBands({ width, height, values, uv });
      };
      return { luminance: await findInChannel(maps.mainmap, 3), green: await findInChannel(maps.submap, 1) };
    });
  }

  /** Returns a hash of the meshes, or of the splats, under `area`. A game update changes it. */
  async hashSources(area: Area, kind: 'meshes' | 'splats'): Promise<string> {
    const { season } = area;
    const hashArrays = (arrays: readonly ArrayBufferView[]): Promise<string[]> =>
      Promise.all(
        arrays.map(({ buffer, byteOffset, byteLength }) =>
          sha256(new Uint8Array(buffer, byteOffset, byteLength)),
        ),
      );
    const describeCell = async (id: CellId): Promise<unknown> => {
      if (kind === 'splats') {
        const splat = await this.world.getNearField()?.readSplat(id, season);
        return splat && [splat.layers, await hashArrays([splat.tileData])];
      }
      return Array.fromAsync(
        (await this.#readCell(id, season)).surfaces,
        async ({ role, isRoad, geometry }) => [
          [role, isRoad],
          await hashArrays([geometry.positions, geometry.normals, geometry.indices]),
        ],
      );
    };
    const hashes = await Array.fromAsync(listAreaCells(area), (id) =>
      this.#ground.get(`${kind} ${formatCellKey(id)} ${season}`, async () =>
        sha256Text(JSON.stringify([await describeCell(id)])),
      ),
    );
    return hashes.length === 1 ? hashes[0] : sha256Text(hashes.join());
  }

  readDistanceTable(colour: string): Promise<ColourTable> {
    return this.#files.get(
      colour,
      async () => createDistanceTable(colour),
      ({ values }) => values.byteLength,
    );
  }

  readLut(name: string, readFile: RuleFileReader): Promise<CubeLut> {
    const read = async (): Promise<CubeLut> => {
      const bytes = await readFile(name);
      return withFileContext(name, () => parseCubeLut(bytes));
    };
    return this.#files.get(
      name,
      read,
      ({ curves, cube }) => (curves?.values.byteLength ?? 0) + (cube?.table.values.byteLength ?? 0),
    );
  }

  readTexture(name: string, readFile: RuleFileReader): Promise<TiledTexture> {
    const read = async (): Promise<TiledTexture> => {
      const bytes = await readFile(name);
      const { width, height } = withFileContext(name, () => readPngSize(bytes));
      if (Math.max(width, height) > MAX_TEXTURE_SIZE)
        throw new InputError(`texture size is ${width}x${height}; the limit is ${MAX_TEXTURE_SIZE}`, name);
      return new TiledTexture({
        width,
        height,
        data: withFileContext(name, () => decodePng(bytes, { width, height })),
      });
    };
    return this.#files.get(name, read, ({ byteLength }) => byteLength);
  }

  #readFields(id: CellId, season: Season, stepCount: number): Promise<GroundFields> {
    const [size, step] = [stepCount + 1, CELL_METRES / stepCount];
    const grid = { first: [0, CELL_METRES], step: [step, -step], columns: size, rows: size } as const;
    return this.#ground.get(
      `fields ${formatCellKey(id)} ${season} ${stepCount}`,
      async () => rasteriseGroundFields(await this.#readCell(id, season), grid),
      ({ heights, surfaces }) => 2 * heights.byteLength + 3 * surfaces.byteLength,
    );
  }

  /** A cell that the world lacks is cut from its region. */
  async #readCell(id: CellId, season: Season): Promise<Cell> {
    if (!this.#cellKeys.has(formatCellKey(id)))
      return clipRegionToCell(await this.#readRegion(getRegionOfCell(id), season), id);
    return this.#ground.get(
      `cell ${formatCellKey(id)} ${season}`,
      () => this.world.readCell(id, season),
      countCellBytes,
    );
  }

  #readRegion(id: CellId, season: Season): Promise<Cell> {
    return this.#ground.get(
      `region ${formatCellKey(id)} ${season}`,
      () => this.world.readCell(id, season, { detail: REGION_LOD }),
      countCellBytes,
    );
  }
}

function countPlaneBytes({ values }: Plane): number {
  return values.byteLength;
}

function countCellBytes({ surfaces }: Cell): number {
  return surfaces.reduce(
    (sum, { geometry }) => sum + 2 * geometry.positions.byteLength + geometry.indices.byteLength,
    0,
  );
}
