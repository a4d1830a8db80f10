import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { PatchStreamer } from '../../../core/streaming/patches/patch-streamer.ts';
import { listPlanRegions, planPatches } from '../../../core/streaming/patches/plan.ts';
import { formatCellKey, getCellCorner, listRegionCells } from '../../../core/world/cells.ts';
import { getLodWidthMetres, REGION_LOD } from '../../../core/world/world.ts';
import { checkProperty } from '../../support/checks.ts';

const REGIONS = [0, 4, 8, 12, 16].map((i) => ({ i, j: 0 }));
const WORLD = listPlanRegions({ regions: REGIONS, cells: REGIONS.flatMap(listRegionCells) });
/** The GPU cost of the five regions' coarsest patches. */
const MIN_GPU_COST = 5 * (1 + 4);

/** Creates a view that faces east. */
const createView = (x, y = 150) => ({
  position: [x, y, 700],
  getMinPixelMetres: (distance) => distance / 1500,
  getReferenceDistance: (distance) => distance,
  isBoxVisible: ({ max }) => max[0] > x,
});

/** Creates a streamer whose reads complete only when `completeRead` selects them, and checks its invariants on every change. */
function createSimulation(budget, shouldFail = () => false) {
  const pendingReads = [];
  const allocated = { gpu: 0, cpu: 0 };
  const state = { visibleSet: [], covered: new Set(), failures: [], allocated, violations: [] };
  const createReader = (cost) => () =>
    new Promise((resolve) =>
      pendingReads.push(() =>
        resolve({
          cost,
          create() {
            const addCost = (sign) =>
              Object.assign(allocated, {
                gpu: allocated.gpu + sign * cost.gpu,
                cpu: allocated.cpu + sign * cost.cpu,
              });
            addCost(1);
            if (allocated.gpu > budget.gpu || allocated.cpu > budget.cpu)
              state.violations.push('over budget');
            const resource = {
              isLive: true,
              [Symbol.dispose]: () => Object.assign(resource, { isLive: false }) && addCost(-1),
            };
            return resource;
          },
        }),
      ),
    );
  const streamer = new PatchStreamer({
    budget,
    async load(patch, acquire) {
      const size = 3 ** (REGION_LOD - patch.detail);
      const resources = [
        await acquire(`${patch.nodeKey} mesh ${patch.detail}`, createReader({ gpu: size, cpu: size })),
      ];
      if (shouldFail(patch)) throw new Error('simulated load failure');
      resources.push(
        await acquire(`${patch.nodeKey} maps ${patch.tier}`, createReader({ gpu: 4 ** patch.tier, cpu: 0 })),
      );
      const [[x, z], sizeMetres] = [getCellCorner(patch.id), getLodWidthMetres(patch.detail)];
      return {
        ...patch,
        resources,
        bounds: { min: [x, 100, z], max: [x + sizeMetres, 120, z + sizeMetres] },
      };
    },
    onVisibleSetChanged(visibleSet) {
      const cells = visibleSet.flatMap(({ id, detail }) =>
        (detail === REGION_LOD ? listRegionCells(id) : [id]).map(formatCellKey),
      );
      const covered = new Set(cells);
      if (covered.size < cells.length) state.violations.push('two patches over the same ground');
      if (!state.covered.isSubsetOf(covered)) state.violations.push('a hole');
      if (!visibleSet.every(({ resources }) => resources.every(({ isLive }) => isLive)))
        state.violations.push('a disposed resource is visible');
      Object.assign(state, { visibleSet, covered });
    },
    onFailure: ({ key }) => state.failures.push(key),
  });
  return Object.assign(state, {
    streamer,
    setView: (view, prefetch = true) =>
      streamer.update((streamerState) =>
        planPatches(WORLD, view, { finestTier: 5, prefetch, ...streamerState }),
      ),
    async completeRead(readIndex) {
      pendingReads.splice(readIndex % pendingReads.length, 1)[0]?.();
      await setImmediate();
    },
    async completeAllReads(readOrder = [0]) {
      for (let index = 0; pendingReads.length > 0; index++)
        await state.completeRead(readOrder[index % readOrder.length]);
      await streamer.whenIdle();
      return state.visibleSet.map(({ key }) => key).sort();
    },
  });
}

test('mesh and texture resolution fall with distance, and coarse patches load first', async () => {
  const simulation = createSimulation({ gpu: 1e9, cpu: 1e9 });
  simulation.setView(createView(100));
  while (simulation.visibleSet.length === 0) await simulation.completeRead(0);
  assert.deepEqual(
    simulation.visibleSet.map(({ key }) => key),
    ['region 0,0 4 1'],
  );
  const visibleKeys = await simulation.completeAllReads();
  for (const key of ['cell 0,1 0 5', 'cell 2,1 1 4', 'cell 4,1 2 3', 'cell 8,1 3 2', 'region 12,0 4 3'])
    assert.ok(visibleKeys.includes(key), `${key} is not among ${visibleKeys}`);
  assert.deepEqual([simulation.covered.size, simulation.violations], [80, []]);
});

test('for any camera path, read order and budget: no overlap, hole or budget overrun, and the same final visible set', async () => {
  const cameraPaths = fc.array(fc.tuple(fc.integer({ min: -3000, max: 13000 }), fc.nat(150)), {
    minLength: 1,
    maxLength: 5,
  });
  const budgets = fc.record({
    gpu: fc.constantFrom(MIN_GPU_COST, 300, 2000, 6000, 1e9),
    cpu: fc.constantFrom(5, 200, 900, 1e9),
  });
  const coarseness = new Set();
  await checkProperty(
    fc.asyncProperty(
      cameraPaths,
      budgets,
      fc.array(fc.nat(7), { minLength: 5 }),
      async (cameraPath, budget, readOrder) => {
        const [moving, stationary] = [createSimulation(budget), createSimulation(budget)];
        for (const [x, readCount] of cameraPath) {
          moving.setView(createView(x));
          for (let index = 0; index < readCount; index++)
            await moving.completeRead(readOrder[index % readOrder.length]);
        }
        stationary.setView(createView(cameraPath.at(-1)[0]));
        assert.deepEqual(await moving.completeAllReads(readOrder), await stationary.completeAllReads());
        assert.deepEqual(
          [moving.violations, moving.covered.size, moving.streamer.statistics.used],
          [[], 80, moving.allocated],
        );
        coarseness.add(moving.streamer.statistics.coarseness);
        moving.streamer[Symbol.dispose]();
        assert.deepEqual(moving.allocated, { gpu: 0, cpu: 0 });
      },
    ),
    60,
  );
  assert.ok(coarseness.has(0) && coarseness.size > 3, `the budgets gave only ${[...coarseness]}`);
});

test('without prefetch, ground behind the camera is not refined, and distant ground there is not read', async () => {
  const simulation = createSimulation({ gpu: 1e9, cpu: 1e9 });
  simulation.setView(createView(6500), false);
  const visibleKeys = await simulation.completeAllReads();
  assert.ok(visibleKeys.includes('cell 12,1 0 5') && visibleKeys.includes('cell 11,1 3 1'));
  assert.equal(simulation.covered.has('0,0'), false);
});

test('a budget too small for even the coarsest world keeps the nearest regions', async () => {
  const simulation = createSimulation({ gpu: 10, cpu: 10 });
  simulation.setView(createView(100));
  assert.deepEqual(await simulation.completeAllReads(), ['region 0,0 4 1', 'region 4,0 4 1']);
  assert.equal(simulation.streamer.statistics.isCut, true);
});

test('a patch that fails is reported once, and its node keeps a coarser patch', async () => {
  const simulation = createSimulation({ gpu: 1e9, cpu: 1e9 }, ({ key }) => key === 'cell 0,1 0 5');
  simulation.setView(createView(100));
  assert.ok((await simulation.completeAllReads()).includes('cell 0,1 3 1'));
  assert.deepEqual([simulation.failures, simulation.violations], [['cell 0,1 0 5'], []]);
});
