#!/usr/bin/env node
/** The command line's grammar. Each command is loaded only when it is run. */
import { enableCompileCache } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { EXPORTABLES } from '../core/documents/paintable-maps.ts';
import { InputError } from '../core/io/errors.ts';
import type { XZ } from '../core/math/vectors.ts';
import { PRESET_NAMES } from '../core/rules/presets.ts';
import { LAST_RING } from '../core/shading/rings.ts';
import { OPTIONAL_SCORE_REGIONS } from '../core/shading/views.ts';
import { COARSEST_LEVEL, MAX_BORDER, TILE_ORDERS } from '../core/streaming/clipmap/tiles.ts';
import { TILE_CHANNELS } from '../core/vtex/tile-channels.ts';
import { FINEST_TIER, SEASONS } from '../core/world/world.ts';
import manifest from '../package.json' with { type: 'json' };
import {
  createEnumParser,
  createIntegerParser,
  createJsonOption,
  createNumberParser,
  parseCell,
  parseCells,
  parsePoint,
  parsePositiveNumber,
} from './arguments.ts';
import { addModCommands } from './mod-grammar.ts';

const WORLD_HELP = 'a game directory, a track directory, a directory of extracted files, or a .farfield file';
const USAGE_ERROR_EXIT_CODE = 2;

const program = new Command('farfield')
  .description("Preview Forza Horizon 6's terrain, repaint it, and compare it with the game.")
  .version(manifest.version)
  .exitOverride();

function addTerrainCommand(
  name: string,
  description: string,
  parent = program,
  seasons: readonly string[] = SEASONS,
): Command {
  return parent
    .command(name)
    .description(description)
    .option(
      '--season <name>',
      `${seasons.join(', ')} (default: the terrain's, or summer)`,
      createEnumParser(seasons),
    )
    .option(
      '--tier <n>',
      `the finest tier to use (default: the terrain's, or ${FINEST_TIER})`,
      createIntegerParser(1, FINEST_TIER),
    )
    .option(
      '--with <mod>',
      'a mod, its zip or a directory of swatches to show; repeat for more, bottom first',
      (path, paths: string[] = []) => paths.concat(path),
    )
    .option('--shipped', 'ignore installed mods, and read the shipped bytes')
    .addOption(createJsonOption());
}

addTerrainCommand('view', 'open the workbench in the browser')
  .argument('[world]', `${WORLD_HELP}, or a shot to open (default: the example island)`)
  .option(
    '--cells <i,j:i,j>',
    'the cells to open, as two opposite corners (default: stream the whole world)',
    parseCells,
  )
  .option(
    '--port <n>',
    'the port on 127.0.0.1, or 0 for any (default: 5120 if it is free)',
    createIntegerParser(0, 65535),
  )
  .option('--no-open', 'only print the address')
  .action(async (world, options) => (await import('./view.ts')).runViewCommand(world, options));

addTerrainCommand('info', 'list cells, seasons, tiers and anything unreadable')
  .argument('<world>', WORLD_HELP)
  .option('--cell <i,j>', 'read one cell in one season', parseCell)
  .addOption(
    new Option('--verify', 'read every cell in every season, and exit 1 if anything is unreadable').conflicts(
      'cell',
    ),
  )
  .option('--write-listing <file>', 'write the file listing that a static web server needs')
  .action(async (world, options) => (await import('./info.ts')).runInfoCommand(world, options));

addTerrainCommand('probe', 'print the height and far-field values at points')
  .argument('<world>', WORLD_HELP)
  .requiredOption('--at <x,z>', 'a point in metres; repeat for more', (text, points: XZ[] = []) => {
    points.push(parsePoint(text));
    return points;
  })
  .option(
    '--ring <k>',
    "add the game's near field as that ring renders it",
    createIntegerParser(0, LAST_RING),
  )
  .action(async (world, options) => (await import('./probe.ts')).runProbeCommand(world, options));

program
  .command('doctor')
  .description("test Farfield's assumptions against an install, and exit 1 if any check fails")
  .argument('<world>', WORLD_HELP)
  .option('--all', 'read every terrain file (default: a sample of each kind)')
  .option('--out <json>', 'also write the report to a file, to attach to a bug report')
  .option(
    '--season <name>',
    "the season in which to compare ring 6 with the far field (default: the terrain's, or summer)",
    createEnumParser(SEASONS),
  )
  .option('--shipped', 'ignore installed mods, and read the shipped bytes')
  .addOption(createJsonOption())
  .action(async (world, options) => (await import('./doctor.ts')).runDoctorCommand(world, options));

addTerrainCommand('render', 'render shots with the terrain material, in a headless browser', program, [
  ...SEASONS,
  'all',
])
  .argument('<shots...>', '.shot.json files, or directories of them')
  .requiredOption('--out <png|dir>', 'the image to write, or a directory for several')
  .option('--before-after', 'draw each shot without its mods and with them, side by side and labelled')
  .action(async (shots, options) => (await import('./render.ts')).runRenderCommand(shots, options));

addTerrainCommand('export', 'write cells as an image to paint on, or as glTF')
  .argument('<world>', WORLD_HELP)
  .option('--cells <i,j[:i,j]>', "one cell, or two opposite corners (default: the terrain's)", parseCells)
  .requiredOption('--out <file>', 'a .png or a layered .psd to paint on, a .dds of a raw map, or a .glb')
  .option('--map <name>', `for an image: ${EXPORTABLES.join(', ')}`, createEnumParser(EXPORTABLES), 'albedo')
  .action(async (world, options) => (await import('./export.ts')).runExportCommand(world, options));

program
  .command('repaint')
  .description("add painted exports or a rule to a mod, and build the mod's swatches")
  .argument('<world>', WORLD_HELP)
  .argument('[images...]', 'exports that have been painted, bottom first (default: only build)')
  .requiredOption('--out <dir>', "the mod's directory")
  .option('--rule <json>', 'a .rule.json file to add, or to replace the rule of its name')
  .addOption(
    new Option('--preset <name>', `a built-in rule: ${PRESET_NAMES.join(', ')}`)
      .argParser(createEnumParser(PRESET_NAMES))
      .conflicts('rule'),
  )
  .addOption(
    new Option('--flatten [x]', 'flatten the relief under the new edits, from 0 to 1')
      .preset('1')
      .argParser(createNumberParser(0, 1)),
  )
  .option(
    '--threads <n>',
    'the most threads for a large build (default: one per core)',
    createIntegerParser(1, 256),
  )
  .option('--from <json>', "the export's sidecar (default: the image's name, with .json)")
  .option(
    '--season <name>',
    "a season, or all (default: the export's, or the rule's)",
    createEnumParser([...SEASONS, 'all']),
  )
  .option(
    '--tier <n>',
    'fail unless the export has this tier; every tier is repainted',
    createIntegerParser(1, FINEST_TIER),
  )
  .option('--shipped', 'no effect: a repaint always starts from the shipped bytes')
  .option('--no-fit', 'keep full quality, even if a swatch then exceeds its archive slot')
  .option('--near', 'also paint the near field, after a build with --no-near')
  .option('--no-near', 'leave the splat files as shipped, in this and later builds')
  .addOption(createJsonOption())
  .action(async (world, imagePaths, options) =>
    (await import('./repaint.ts')).runRepaintCommand(world, imagePaths, options),
  );

addModCommands(program);

function addGameCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('<world>', 'a game directory, a track directory, or a .farfield file')
    .addOption(createJsonOption());
}

addGameCommand('install', "write a mod into the game's archives, keeping the shipped bytes in a journal")
  .argument('<mod>', 'a mod, its zip, or a directory of swatches')
  .option('--dry-run', 'run all checks, print the plan, and write nothing')
  .action(async (world, mod, options) =>
    (await import('./install.ts')).runInstallCommand(world, { mod }, options),
  );

addGameCommand('uninstall', 'remove one installed mod, or all of them')
  .argument('[mod]', "the mod's name, id, directory or zip (default: every mod)")
  .option('--dry-run', 'print the plan, and write nothing')
  .action(async (world, uninstall, options) =>
    (await import('./install.ts')).runInstallCommand(world, { uninstall }, options),
  );

addGameCommand('installed', 'list the mods that are installed').action(async (world, options) =>
  (await import('./install.ts')).runInstalledCommand(world, options),
);

program
  .command('match')
  .description("solve a shot's camera from its pairs of points, or from its screenshot")
  .argument('<shot>', 'a .shot.json file')
  .option('--fov <degrees>', 'lock the vertical field of view', createNumberParser(1, 179))
  .option('--auto', "align with the screenshot, starting from the shot's points or rough camera")
  .option('--around <x,z>', 'as --auto, but search for a camera within 100 m of this position', parsePoint)
  .option('--write', 'store the camera in the shot, and with --auto the points that were found')
  .addOption(createJsonOption())
  .action(async (shot, options) => (await import('./match.ts')).runMatchCommand(shot, options));

addTerrainCommand('compare', 'render shots, score each against its screenshot, and write a report')
  .argument('<shots...>', '.shot.json files, or directories of them')
  .requiredOption('--out <dir>', 'the directory for report.html and the images')
  .option(
    '--max-flip <x>',
    'exit 1 if any mean FLIP exceeds this, after the lighting fit',
    createNumberParser(0, 1),
  )
  .option(
    '--no-suggested-mask',
    'score trees, buildings, the car and the HUD too, in a shot that has no mask',
  )
  .option('--max-raw-flip <x>', 'the same, before the lighting fit', createNumberParser(0, 1))
  .option('--include <list>', `also score any of ${OPTIONAL_SCORE_REGIONS}`, (text) =>
    text.split(',').map(createEnumParser(OPTIONAL_SCORE_REGIONS)),
  )
  .action(async (shots, options) => (await import('./compare.ts')).runCompareCommand(shots, options));

program
  .command('diff')
  .description('score how two images differ')
  .argument('<a>', 'an image')
  .argument('<b>', 'another image of the same size')
  .option('--mask <png>', 'white pixels are scored, and black ones are not')
  .option('--out <png>', 'write a heat map')
  .addOption(createJsonOption())
  .action(async (reference, test, options) =>
    (await import('./diff.ts')).runDiffCommand(reference, test, options),
  );

const vtex = program.command('vtex').description('inspect, check, export and create vtex tile stores');

function addStoreCommand(name: string, description: string): Command {
  return vtex
    .command(name)
    .description(description)
    .argument('<vt>', 'the directory or URL of static.vtex_idx')
    .option(
      '--order <name>',
      `${TILE_ORDERS.join(' or ')} (default: detected)`,
      createEnumParser(TILE_ORDERS),
    )
    .option(
      '--border <texels>',
      'the border width on each side of a tile (default: detected)',
      createIntegerParser(0, MAX_BORDER),
    )
    .addOption(createJsonOption());
}

addStoreCommand('info', 'list the levels and their tiles, and detect the layout').action(
  async (store, options) => (await import('./vtex-info.ts')).runVtexInfoCommand(store, options),
);

addStoreCommand('verify', 'decode every tile and check its CRC, and exit 1 if any is corrupt')
  .option('--cross-check', 'decode each stream again with lzma-js, and report any disagreement')
  .action(async (store, options) => (await import('./vtex-verify.ts')).runVtexVerifyCommand(store, options));

addStoreCommand('export', 'write one layer of some tiles as an image, without their borders')
  .requiredOption('--level <n>', 'the mip level; 0 is the finest', createIntegerParser(0, COARSEST_LEVEL))
  .requiredOption('--tiles <x,y[:x,y]>', 'one tile, or two opposite corners', parseCells)
  .option('--layer <n>', '0, 1 or 2', createIntegerParser(0, 2), 0)
  .option('--channel <name>', 'write only r, g, b or a, as greyscale', createEnumParser(TILE_CHANNELS))
  .requiredOption('--out <file>', 'a .png or .dds file')
  .action(async (store, options) => (await import('./vtex-export.ts')).runVtexExportCommand(store, options));

const STORE_OUTPUT_HELP = 'an empty directory, or that of an interrupted run, to resume it';

addTerrainCommand('bake', "pack a world's far field into a vtex", vtex)
  .argument('<world>', WORLD_HELP)
  .option(
    '--cells <i,j[:i,j]>',
    "one cell, or two opposite corners (default: the terrain's, or all)",
    parseCells,
  )
  .requiredOption('--out <dir>', STORE_OUTPUT_HELP)
  .action(async (world, options) => (await import('./vtex-write.ts')).runVtexBakeCommand(world, options));

vtex
  .command('pack')
  .description('create a near-field vtex from an image')
  .argument('<image>', 'a PNG, JPEG, TIFF or WebP file, north up')
  .requiredOption('--origin <x,z>', "the position of the image's top left corner, in metres", parsePoint)
  .requiredOption('--texel-metres <m>', 'the size of one pixel on the ground, in metres', parsePositiveNumber)
  .requiredOption('--out <dir>', STORE_OUTPUT_HELP)
  .addOption(createJsonOption())
  .action(async (image, options) => (await import('./vtex-write.ts')).runVtexPackCommand(image, options));

program
  .command('example')
  .description('write the example island, to try the other commands on')
  .requiredOption('--out <dir>', 'a directory that does not exist yet')
  .addOption(createJsonOption())
  .action(async (options) => (await import('./example.ts')).runExampleCommand(options));

// Compiling a command's modules is much of a short run.
enableCompileCache();
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError) (await import('./terminal.ts')).printError(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : USAGE_ERROR_EXIT_CODE;
}
