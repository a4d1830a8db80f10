/**
 * The games that have checks for `farfield doctor`. This is separate from `registry.ts`, which the worker bundles
 * whole: even behind a dynamic import, the checks would add their libraries to every first frame.
 */
import { diagnoseWorld } from './forza/doctor/diagnose-world.ts';
import { FORZA_GAME_ID } from './forza/forza-world.ts';
import type { DiagnoseWorld } from './interface/game.ts';

export const DOCTOR_BY_GAME_ID: ReadonlyMap<string, DiagnoseWorld> = new Map([
  [FORZA_GAME_ID, diagnoseWorld],
]);
