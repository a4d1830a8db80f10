import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { GridMaterial } from '@babylonjs/materials/grid/gridMaterial.js';
import { CELL_METRES } from '../../core/world/cells.ts';
import type { Terrain } from '../../loaders/scene/terrain.ts';

/**
 * Draws cell borders on the streamed ground. Each grid mesh shares a ground mesh's geometry and is disposed
 * with it.
 */
export function createCellGrid(terrain: Terrain, onMesh: (mesh: Mesh) => void): Disposable {
  const scene = terrain.root.getScene();
  const material = Object.assign(new GridMaterial('Farfield cell grid', scene), {
    gridRatio: CELL_METRES,
    majorUnitFrequency: 1,
    // GridMaterial also draws lines of constant height. This offset moves the nearest one 256 m below sea
    // level.
    gridOffset: new Vector3(0, 156, 0),
    mainColor: Color3.White(),
    lineColor: Color3.White(),
    linesOnly: true,
    opacity: 0.99,
    zOffset: -2,
  });
  const groundsWithGrid = new WeakSet<Mesh>();
  const addGridMeshes = (): void => {
    for (const { ground } of terrain.cells) {
      if (!ground || groundsWithGrid.has(ground)) continue;
      groundsWithGrid.add(ground);
      const mesh = Object.assign(new Mesh(`${ground.name} grid`, scene), {
        parent: ground,
        material,
        isPickable: false,
      });
      ground.geometry?.applyToMesh(mesh);
      onMesh(mesh);
    }
  };
  addGridMeshes();
  const observer = terrain.onChangedObservable.add(addGridMeshes);
  return {
    [Symbol.dispose]() {
      observer.remove();
      for (const mesh of material.getBindedMeshes()) mesh.dispose();
      material.dispose();
    },
  };
}
