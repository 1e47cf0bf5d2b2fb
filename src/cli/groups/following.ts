import { Option } from 'commander';
import { type Command, goalFlag, portFlag } from '../command.ts';

export function declareFollowing(program: Command): void {
  program.commandsGroup('Follow:');

  program
    .command('status')
    .description('show what is done, what is stuck and what to do next')
    .takesGoal()
    .option('--json', 'print JSON')
    .option('--watch', 'keep it up to date until the run ends')
    .examples('tillgreen status', 'tillgreen status shop --watch')
    .action(async (goal, flags) => (await import('../status.ts')).status(goal ?? flags.goal, flags));

  program
    .command('dashboard')
    .summary('serve a live page of what the agents are doing')
    .description('serve a live page on this machine: progress, graph, timeline, attempts, activity and questions')
    .takesGoal()
    .addOption(portFlag())
    // For the process that keeps the page of `run --dashboard` up after the run.
    .addOption(new Option('--take-over').hideHelp())
    .examples('tillgreen dashboard', 'tillgreen dashboard shop --port 4700')
    .action(async (goal, flags) => (await import('../dashboard.ts')).dashboard(goal ?? flags.goal, flags));

  program
    .command('canvas')
    .description('show progress and activity in a Cursor canvas, and keep it up to date')
    .option('--workspace <folder>', "the folder that Cursor has open, if it is not the project's")
    .addOption(new Option('--off', 'stop refreshing it, and remove it').conflicts('workspace'))
    .addOption(new Option('--print', 'only print it').conflicts(['off', 'workspace']))
    .addOption(
      new Option(
        '--events',
        "instead, keep the chats' events in .cursor/agent-events.json, for a canvas of your own",
      ).conflicts(['print', 'workspace']),
    )
    .examples('tillgreen canvas', 'tillgreen canvas --off')
    .action(async (flags) => (await import('../canvas.ts')).canvas(flags));

  program
    .command('log')
    .summary("show a goal's events, or the output of a task's checks")
    .description("show a goal's events, or one task's with the output of its checks")
    .argument('[task]', "a task's id")
    .addOption(goalFlag())
    .option('-f, --follow', 'keep printing until the run ends')
    .option('--json', 'print one event a line')
    .addOption(
      new Option(
        '--chat',
        "show what a chat's agent did; the argument is then a chat's id (default: the latest)",
      ).conflicts(['goal', 'follow']),
    )
    .examples('tillgreen log --follow', 'tillgreen log T2', 'tillgreen log --chat')
    .action(async (name, flags) =>
      flags.chat
        ? (await import('../log-chat.ts')).logChat(name, flags)
        : (await import('../history.ts')).log(name, flags),
    );

  program
    .command('trace')
    .summary("show each turn's thought, action and observation")
    .description("show each turn's thought and action, and what the checks observed")
    .argument('[task]', "a task's id")
    .addOption(goalFlag())
    .option('--json', 'print JSON')
    .examples('tillgreen trace T2')
    .action(async (task, flags) => (await import('../history.ts')).trace(task, flags));
}
