/**
 * The part of the operation table that needs no native module and no API newer than the Editor's Node. The Editor's
 * bundle includes these, so they work without Node.js 26. They run on the caller's thread, and must not block it long.
 */
export const PORTABLE_OPERATIONS = {
  readTerrain: () => import('./read-terrain.ts'),
  saveTerrain: () => import('./save-terrain.ts'),
  readShot: () => import('./read-shot.ts'),
  saveShot: () => import('./save-shot.ts'),
  saveReport: () => import('./save-report.ts'),
  waitForChange: () => import('./wait-for-change.ts'),
  waitForModChange: () => import('./wait-for-mod-change.ts'),
  listRecentPaths: () => import('./list-recent-paths.ts'),
  addRecentPath: () => import('./add-recent-path.ts'),
  exportGlb: () => import('./export-glb.ts'),
  exportImage: () => import('./export-image.ts'),
  exportTiles: () => import('./export-tiles.ts'),
};
