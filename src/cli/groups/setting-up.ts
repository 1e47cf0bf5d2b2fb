import { hosts } from '../../hosts/table.ts';
import { type Command, GOAL } from '../command.ts';

const hostNames = hosts.map(({ name }) => name).join();

export function declareSettingUp(program: Command): void {
  program.commandsGroup('Set up:');

  program
    .command('demo')
    .summary('run a small example, with no key and at no cost')
    .description('run a small example in a temporary repository; it needs no key and costs nothing')
    .option('--agent <name>', 'use a real agent instead of the scripted one')
    .option('--model <id>', "that agent's model")
    .examples('tillgreen demo', 'tillgreen demo --agent claude')
    .action(async (flags) => (await import('../demo.ts')).demo(flags));

  program
    .command('init')
    .summary('write tillgreen.yaml, and install the hooks for your chats')
    .description(
      "Writes tillgreen.yaml with the project's own checks, and installs hooks, a rule, /tillgreen and a worker for each host.",
    )
    .option('--host <list>', `any of ${hostNames} (default: those in use here, else cursor)`)
    .option('--scripts', "add TaskSolver's task:* and hook:stop scripts to package.json")
    .option('--remove', 'take out what init put in')
    .examples('tillgreen init', 'tillgreen init --host cursor,claude', 'tillgreen init --remove')
    .action(async (flags) => (await import('../setting-up.ts')).init(flags));

  program
    .command('doctor')
    .summary('check git, agents, hooks and state')
    .description('check git, agents, hooks and state, and say how to mend each; changes nothing')
    .examples('tillgreen doctor')
    .action(async () => (await import('../doctor.ts')).doctor());

  const scaffold = program
    .command('new')
    .description('begin a React project or component, with a goal and a failing test')
    .examples('tillgreen new project my-app MyApp', 'tillgreen new component DatePicker');
  scaffold
    .command('project')
    .description('write a Vite, React, TypeScript and Vitest app, with git, hooks and a first goal')
    .argument('<dir>', 'a new or empty folder')
    .argument('<name>', 'names the package and the first goal')
    .option('--title <text>', "the page's title (default: the name)")
    .option('--host <list>', `any of ${hostNames} (default: those installed, else cursor)`)
    .examples('tillgreen new project my-app MyApp --title "My app"')
    .action(async (folder, name, flags) => (await import('../new.ts')).project(folder, name, flags));
  scaffold
    .command('component')
    .description("write a stub, a failing test and a goal, in the project's own folders and for its own runner")
    .argument('<name...>', 'such as DatePicker; several become tasks of one goal, which run at once')
    .examples('tillgreen new component DatePicker', 'tillgreen new component Header Footer')
    .action(async (names) => (await import('../new.ts')).component(names));

  program
    .command('vendor')
    .summary('copy tillgreen into a folder of your project')
    .description('copy tillgreen into a folder, from which it runs with plain node; again, it updates the copy')
    .argument('<dir>', 'a new or empty folder, such as tools/tillgreen')
    .examples('tillgreen vendor tools/tillgreen')
    .action(async (folder) => (await import('../setting-up.ts')).vendor(folder));

  program
    .command('sync-vendor', { hidden: true })
    .description("copy tillgreen into a project's tasksolver/ folder, or update the copy there")
    .argument('<dir>', 'the project')
    .action(async (folder) => (await import('../setting-up.ts')).syncVendor(folder));

  program
    .command('sync-hooks', { hidden: true })
    .description("install or update Cursor's hooks, so that their loop limit and time-out fit a goal")
    .argument('[goal]', GOAL)
    .action(async (goal) => (await import('../setting-up.ts')).syncHooks(goal));
}
