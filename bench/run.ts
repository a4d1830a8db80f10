/** Prints the benchmark as a Markdown table. Name groups to run only those: `npm run bench -- tiles`. */

import { mkdtempDisposableSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { benchAlign } from './align.ts';
import { benchBlocks } from './blocks.ts';
import { benchCommands } from './commands.ts';
import { benchCompare } from './compare.ts';
import { benchFrames } from './frames.ts';
import { benchInstall } from './install.ts';
import { benchMaterialLibrary } from './material-library.ts';
import { benchNearField } from './near-field.ts';
import { benchPanels } from './panels.ts';
import { benchRegions } from './regions.ts';
import { benchRepaint } from './repaint.ts';
import { benchRuleBuilds } from './rule-builds.ts';
import { benchStores } from './stores.ts';
import { benchTiles } from './tiles.ts';
import { benchWholeMap } from './whole-map.ts';
import { benchWorkbench } from './workbench.ts';

const GROUPS = {
  tiles: benchTiles,
  stores: benchStores,
  blocks: benchBlocks,
  commands: benchCommands,
  repaint: benchRepaint,
  builds: benchRuleBuilds,
  install: benchInstall,
  compare: benchCompare,
  align: benchAlign,
  regions: benchRegions,
  workbench: benchWorkbench,
  panels: benchPanels,
  frames: benchFrames,
  'near-field': benchNearField,
  'material-library': benchMaterialLibrary,
  map: benchWholeMap,
};
const chosen = process.argv.slice(2);

console.log(
  `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores\n`,
);
console.log('| Job | Farfield | Beside it | Speed ratio | Target |\n|---|---|---|---|---|');
for (const [name, group] of Object.entries(GROUPS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'farfield-bench-'));
  for await (const { job, ours, peer = '', ratio, target = '' } of group(scratch.path)) {
    console.log(
      `| ${job} | ${ours} | ${peer} | ${ratio === undefined ? '' : `${ratio.toFixed(2)}x`} | ${target} |`,
    );
  }
}
