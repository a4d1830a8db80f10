import { PORTABLE_OPERATIONS } from './portable-table.ts';

/** Every operation, loaded on first use. The workbench runs those listed here in a thread, and the Editor in a child process. */
export const OPERATIONS = {
  ...PORTABLE_OPERATIONS,
  createMod: () => import('./create-mod.ts'),
  readMod: () => import('./read-mod.ts'),
  inspectMod: () => import('./inspect-mod.ts'),
  renderThumbnails: () => import('./render-thumbnails.ts'),
  changeMod: () => import('./change-mod.ts'),
  importEdit: () => import('./import-edit.ts'),
  waitForModLock: () => import('./wait-for-mod-lock.ts'),
  mergeMods: () => import('./merge-mods.ts'),
  packMod: () => import('./pack-mod.ts'),
  repaintMod: () => import('./repaint-mod.ts'),
  installMod: () => import('./install-mod.ts'),
  packVtex: () => import('./pack-vtex.ts'),
  bakeVtex: () => import('./bake-vtex.ts'),
  verifyVtex: () => import('./verify-vtex.ts'),
  alignScreenshot: () => import('./align-screenshot.ts'),
  renderShots: () => import('./render-shots.ts'),
  compareShots: () => import('./compare-shots.ts'),
  createShotReport: () => import('./create-shot-report.ts'),
  runDoctor: () => import('./run-doctor.ts'),
};
