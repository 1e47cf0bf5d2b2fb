#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { fail } from '../cli/terminal.ts';
import { list, merge, readMemory, summary, writeMemory } from './agent-commands.ts';

const layoutCommands = () => import('./layout-commands.ts');

const program = new Command('taskctl')
  .description('Shared plans, notes and safe merges for agents that work on one task side by side.')
  .helpCommand('help [command]', 'show the commands, or one of them')
  .enablePositionalOptions()
  .exitOverride();

program.command('ls').description("list the task's shared files").action(list);
program.command('summary').description("show the task's settings and plans").action(summary);
for (const [name, kind, whose] of [
  ['common-memory', 'common', 'that every agent shares'],
  ['sub-memory', 'private', 'of your own'],
] as const) {
  program
    .command(`${name} [file]`)
    .description(`read the notes ${whose}, or one`)
    .action((file?: string) => readMemory(kind, file));
  program
    .command(`write-${name} <file> [content...]`)
    .description(`write a note ${whose}; piped input beats the arguments`)
    // Content may begin with a dash, as a Markdown list does.
    .passThroughOptions()
    .action((file: string, words: string[]) => writeMemory(kind, file, words));
}
program.command('merge').description("commit your work, and merge it into the task's branch").action(merge);

program
  .command('resolve [session]')
  .description("open a session's conflict in a worktree of its own")
  .action(async (session) => (await layoutCommands()).resolve(session));
program
  .command('init <task>')
  .description("make a task's branch and folders")
  .option('--in <folder>', 'where worktrees/ goes (default: beside the repository)')
  .action(async (task, options) => (await layoutCommands()).init(task, options));
program
  .command('join <task> <session>')
  .description("make an agent's branch and worktree")
  .action(async (task, session) => (await layoutCommands()).join(task, session));
program
  .command('serve')
  .description('merge for the holders of capabilities, on 127.0.0.1')
  .option('--port <number>', '0 takes any free port', '0')
  .action(async (options) => (await layoutCommands()).serve(options));
program
  .command('grant <session>')
  .description('issue a capability for one merge by service, as variables')
  .option('--ttl <duration>', 'how long it lasts', '1h')
  .option('--run-id <id>', 'the run that may use it (default: a new id)')
  .option('--plan-task <id>', "the plan's task, for the record")
  .option('--json', 'print one JSON object')
  .action(async (session, options) => (await layoutCommands()).grant(session, options));

// A closed pipe must not end a merge halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) fail(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 1;
});
