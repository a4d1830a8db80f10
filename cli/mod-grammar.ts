/** The grammar of `farfield mod`. */
import type { Command } from 'commander';
import { createEnumParser, createIntegerParser, createJsonOption, createNumberParser } from './arguments.ts';

const loadCommands = () => import('./mod.ts');
const ID_HELP = 'the id of an edit, or its name';

export function addModCommands(program: Command): void {
  const parent = program.command('mod').description("list, change, merge and pack a mod's stack of edits");
  const addCommand = (
    name: string,
    description: string,
    argument = '<dir>',
    help = "the mod's directory",
  ): Command =>
    parent.command(name).description(description).argument(argument, help).addOption(createJsonOption());

  addCommand('list', 'list the edits, bottom first', '<dir>', 'a mod, or its zip').action(
    async (mod, options) => (await loadCommands()).runModListCommand(mod, options),
  );

  addCommand('set', 'rename, hide, fade or move an edit')
    .argument('<id>', ID_HELP)
    .option('--name <text>', 'the new name')
    .option('--visible <true|false>', 'whether the edit is applied', createEnumParser(['true', 'false']))
    .option('--opacity <x>', 'from 0 to 1', createNumberParser(0, 1))
    .option(
      '--flatten <x>',
      'how far to flatten the relief under the edit, from 0 to 1',
      createNumberParser(0, 1),
    )
    .option('--index <n>', 'the position in the stack; 0 is the bottom', createIntegerParser(0, 1e6))
    .action(async (mod, id, options, command: Command) => {
      const { name, visible, opacity, flatten, index } = options;
      if ((name ?? visible ?? opacity ?? flatten ?? index) === undefined)
        command.error('error: specify at least one of --name, --visible, --opacity, --flatten and --index');
      const change = {
        type: 'set',
        id,
        name,
        visible: visible && visible === 'true',
        opacity,
        flatten,
        index,
      } as const;
      await (await loadCommands()).runModChangeCommand(mod, change, options);
    });

  for (const [type, description, idHelp] of [
    ['remove', 'remove an edit; it stays in the history', ID_HELP],
    ['restore', 'add back an edit that was undone before another change', 'an id that "mod history" lists'],
  ] as const)
    addCommand(type, description)
      .argument('<id>', idHelp)
      .action(async (mod, id, options) =>
        (await loadCommands()).runModChangeCommand(mod, { type, id }, options),
      );

  for (const [type, description] of [
    ['undo', 'revert the last change'],
    ['redo', 'repeat the last change that was undone'],
  ] as const)
    addCommand(type, description).action(async (mod, options) =>
      (await loadCommands()).runModChangeCommand(mod, { type }, options),
    );

  addCommand('history', 'list what can be undone, redone and restored')
    .option('--clear', 'delete the history, and the paint that only it holds')
    .action(async (mod, options) => (await loadCommands()).runModHistoryCommand(mod, options));

  addCommand('info', "show or set the mod's name, author and version")
    .option('--name <text>', 'the name')
    .option('--author <text>', 'the author')
    .option('--mod-version <text>', 'the version')
    .action(async (mod, options) => (await loadCommands()).runModInfoCommand(mod, options));

  addCommand(
    'merge',
    'stack the edits of several mods in one',
    '<dirs...>',
    'mods or their zips, bottom first',
  )
    .requiredOption('--out <dir>', 'a new mod, or one to add the edits to')
    .action(async (mods, options) => (await loadCommands()).runModMergeCommand(mods, options));

  addCommand('pack', 'write the edits alone to a zip, to share')
    .requiredOption('--out <zip>', 'the file to write')
    .action(async (mod, options) => (await loadCommands()).runModPackCommand(mod, options));
}
