/** The registry: one line per game. Directories are offered to the games in the alphabetical order of these names. */
export { forza } from './forza/forza-game.ts';
