/** `farfield/node`: the jobs that write files, as the command line does them. */
export type { InstallReport } from '../core/install/report.ts';
export { writeExportImage } from './export/export-image.ts';
export { installMod } from './install/install-mod.ts';
export { repaintMod } from './mod/repaint-mod.ts';
export type { InstallRequest, RepaintRequest, RepaintResult } from './protocol/requests.ts';
