import { Argument, Option } from 'commander';
import { agentFlags, type Command, collect, GOAL, issueFlags, planFlags, portFlag } from '../command.ts';

const REMOTE = 'the git remote through which code moves between the machines';

export function declareRunning(program: Command): void {
  program.commandsGroup('Run:');

  program
    .command('run')
    .summary('work on a goal headless, or carry on with it')
    .description(
      'Gives each task to a fresh agent in a worktree, runs its checks, and lands what passes on tillgreen/<goal>.',
    )
    .argument('[goal]', GOAL)
    .addOption(new Option('--task <text>', 'run one task, with no goal file').conflicts(['issues', 'trust', 'offline']))
    .option('--check <command>', 'a command that must pass for --task (repeatable)', collect)
    .addOptions(issueFlags())
    .option('--comment', "in the end, post each blocked task's question on its issue")
    .addOption(new Option('--offline', 'carry on with the issues as they were last read').conflicts('issues'))
    .addOptions(agentFlags('the agent to use; several, with commas, are tried in order'))
    // For tasksolver-run: the agent of a goal that names none.
    .addOption(new Option('--default-agent <name>').hideHelp())
    .option('--jobs <n>', 'how many tasks run at once')
    .addOptions(planFlags())
    .option('--id <id>', "the goal's id, which names its branch")
    .option('--protection <mode>', 'what an edit to a test needs: strict, flag or off')
    .option('--max-rounds <n>', 'stop after this many agent turns')
    .option('--allow-red', 'start though a gate fails, and enforce it once it passes')
    .option('--resume', 'give each task that ran out of retries one more attempt')
    .option('--budget <usd>', 'begin no turn that would take this run past that cost')
    .option('--until <time>', 'end by then: 07:30, or 8h')
    .option('--wait', 'stay up for the answers to open questions')
    .option('--dashboard', 'serve the dashboard, which stays up after the run')
    .addOption(portFlag())
    .option('--temporal <address>', 'run agents and checks on the workers of this Temporal server')
    .option('--remote <url>', REMOTE)
    .option(
      '--worker-timeout <duration>',
      "how long a worker may be silent before its step is another's (default: 30s)",
    )
    .option('--json', 'print one event a line')
    .examples(
      'tillgreen run goal.yaml --agent claude --jobs 4',
      'tillgreen run specs/001-export/tasks.md --gate "npm test" --until 07:30 --budget 20',
      'tillgreen run --task "Fix the date parser" --check "npm test"',
      'tillgreen run --issues tonight --comment',
      'tillgreen run goal.yaml --agent-command ./my-agent.sh',
      'tillgreen run --resume',
    )
    .action(async (goal, flags) => (await import('../run.ts')).run(goal, flags));

  program
    .command('start')
    .description('begin a goal inside a chat, and print the first prompt')
    .argument('[goal]', GOAL)
    .addOptions(planFlags())
    .option('--id <id>', "the goal's id")
    .option('--protection <mode>', 'what an edit to a test needs: strict, flag or off')
    .option('--max-rounds <n>', 'stop after this many agent turns')
    .option('--allow-red', 'start though a gate fails, and enforce it once it passes')
    .examples('tillgreen start goal.yaml', 'tillgreen start PLAN.md --gate "npm test"')
    .action(async (goal, flags) => (await import('../start.ts')).start(goal, flags));

  program
    .command('watch')
    .summary('notice a chat that has gone silent, and carry its run on')
    .description('wait until a run ends or goes stale; with an agent, carry a stale one on headless')
    .takesGoal()
    .option('--stale <duration>', 'how long a chat may be silent (default: idle_timeout)')
    .option('--once', 'look once, and do not wait')
    .addOptions(agentFlags('the agent that carries on'))
    .option('--jobs <n>', 'how many tasks then run at once')
    .examples('tillgreen watch --once', 'tillgreen watch --stale 15m --agent claude')
    .action(async (goal, flags) => (await import('../watch.ts')).watch(goal ?? flags.goal, flags));

  program
    .command('pause')
    .description('let running turns finish, and begin no new one')
    .takesGoal()
    .option('--now', 'stop the running turns too, and keep their work')
    .examples('tillgreen pause', 'tillgreen pause --now')
    .action(async (goal, flags) => (await import('../pause.ts')).pause(goal ?? flags.goal, flags));

  program
    .command('resume')
    .summary('carry on after a pause')
    .description('carry on after a pause; for a chat, print the current prompt')
    .takesGoal()
    .option('--force', 'give blocked tasks their retries back')
    .option('--task <id>', 'with --force, only this one')
    .examples('tillgreen resume', 'tillgreen resume --force', 'tillgreen resume --force --task T2')
    .action(async (goal, flags) => (await import('../pause.ts')).resume(goal ?? flags.goal, flags));

  program
    .command('clear')
    .summary('forget a run, and keep its commits')
    .description('forget a run; commits that you have not taken stay on their branches')
    .takesGoal()
    .examples('tillgreen clear shop')
    .action(async (goal, flags) => (await import('../between-runs.ts')).clear(goal ?? flags.goal));

  program
    .command('worker')
    .summary("lend this machine to a cluster's runs")
    .description("run the agents and checks of `run --temporal` in this clone, with this machine's keys and files")
    .option('--temporal <address>', 'the Temporal server, as HOST:PORT')
    .option('--remote <url>', REMOTE)
    .option('--jobs <n>', 'how many steps run here at once (default: 1)')
    .examples('tillgreen worker --temporal temporal.example.com:7233 --remote git@example.com:team/shop.git --jobs 4')
    .action(async (flags) => (await import('../worker.ts')).worker(flags));

  program
    .command('action', { hidden: true })
    .addArgument(new Argument('<step>').choices(['begin', 'work', 'end']))
    .action(async (step) => (await import('../action.ts')).action(step));
}
