import type { Finding } from '../commands/preflight/findings.ts';
import { type Preflight, preflight as tryGoal } from '../commands/preflight/preflight.ts';
import { agentName } from '../engine/goal.ts';
import { Project } from '../journal/project.ts';
import { shellWord } from '../process/shell-words.ts';
import { count, duration, oneLine, shorten } from '../text/text.ts';
import { answerCommand } from '../ui/terminal/next-commands.ts';
import { quoted, type Style, styleFor } from '../ui/terminal/style.ts';
import { describeQuestion } from '../ui/terminal/summary.ts';
import { turnsFor } from '../views/forecast.ts';
import { questionsOf } from '../views/status.ts';
import { refuseAgent, withProgress } from './find-run.ts';
import { goalArgument, type PlanFlags, planOverrides, warnOfSerialOrder } from './goal-argument.ts';
import { agentsOf, type RunFlags } from './run.ts';
import { exitCodes, print } from './terminal.ts';

type Flags = PlanFlags & Pick<RunFlags, 'agent' | 'agentCommand' | 'model' | 'jobs' | 'allowRed'>;

const MOST_OUTPUT_LINES = 15;

export async function preflight(name: string | undefined, flags: Flags): Promise<void> {
  refuseAgent('preflight');
  const { goal, root } = await goalArgument(name, {
    ...planOverrides(flags),
    agents: agentsOf(flags),
    model: flags.model,
    jobs: flags.jobs,
  });
  warnOfSerialOrder(goal);
  const project = new Project(root);
  await withProgress(project, async (options) => {
    const found = await tryGoal(options, goal, { allowRed: flags.allowRed });
    const style = styleFor(process.stdout);
    const problems = found.findings.filter(({ level }) => level === 'problem');
    const notes = found.findings.filter(({ level }) => level === 'note');
    const questions = questionsOf(found.state);
    const sections = [
      overview(found, style),
      ...[...problems, ...notes].map((finding) => describeFinding(finding, style)),
      ...questions.map(
        (question) =>
          `${describeQuestion(question, style)}\n  Answer it now: ${style('cyan', answerCommand(found.state, question, project.latest() === goal.id))}`,
      ),
      problems.length > 0
        ? `${style('red', 'Not ready')}: ${count(problems.length, 'problem')} to mend first.`
        : `${style('green', 'Ready')}. Start it with: ${style('cyan', runCommand(name, flags))}`,
    ];
    print(sections.join('\n\n'));
    if (problems.length > 0) process.exitCode = exitCodes.refused;
  });
}

function overview({ goal, tasks, trial, width, state }: Preflight, style: Style): string {
  const done = goal.tasks.length - tasks.length;
  const passing = (kind: string, noun: string) => {
    const results = trial?.results.filter((result) => result.kind === kind) ?? [];
    return results.length > 0 && `${results.filter(({ ok }) => ok).length} of ${count(results.length, noun)} passing`;
  };
  const room = width.possible > width.allowed ? `; the graph has room for ${width.possible}, with --jobs` : '';
  const rows: [string, string | false | undefined][] = [
    ['Agent', shorten(oneLine(goal.agents.map(agentName).join(', then ')), 80)],
    ['Tried on', trial && `${trial.commit.slice(0, 8)}, in a fresh worktree that took ${duration(trial.setupMs)}`],
    [
      'Imports',
      trial?.imports.length ? `${trial.imports.join(', ')} from the workspace, not from your checkout` : false,
    ],
    [
      'Checks',
      [passing('gate', 'gate'), passing('condition', 'condition'), passing('acceptance', 'acceptance command')]
        .filter(Boolean)
        .join(', '),
    ],
    ['At once', tasks.length > 0 && `${count(width.allowed, 'task')}${room}`],
    ['Turns', tasks.length > 0 && describeTurns(turnsFor({ ...state, goal }, tasks))],
    ['Time', trial && `about ${duration(trial.checkingMs)} for set-up and checks alone, with no retry`],
  ];
  return [
    `${style('bold', goal.id)}: ${count(tasks.length, 'task')} to do${done > 0 ? `, ${done} ${goal.tasks.some(({ status }) => status === 'skipped') ? 'done or skipped' : 'done'}` : ''}`,
    ...rows.flatMap(([label, text]) => (text ? [`  ${style('dim', label.padEnd(8))}  ${text}`] : [])),
  ].join('\n');
}

function describeTurns({ work, reviews, possibleReviews, usdEach }: ReturnType<typeof turnsFor>): string {
  const usd = (turns: number) => `$${(turns * (usdEach ?? 0)).toFixed(2)}`;
  const cost = [...new Set([usd(work + reviews), usd(work + reviews + possibleReviews)])].join(' to ');
  return [
    `${work} with no retry`,
    reviews > 0 && `${reviews} more for the reviewer`,
    possibleReviews > 0 && `up to ${possibleReviews} more for the reviewer, which reads what no new test proves`,
    usdEach !== undefined && `about ${cost} at the prices so far`,
  ]
    .filter(Boolean)
    .join('; ');
}

function describeFinding({ level, text, output, mend }: Finding, style: Style): string {
  return [
    `${level === 'problem' ? style('red', '✗') : style('yellow', '!')} ${quoted(text, '  ').trimStart()}`,
    output && quoted(output.split('\n').slice(-MOST_OUTPUT_LINES).join('\n')),
    mend && style('dim', quoted(mend, '  ')),
  ]
    .filter(Boolean)
    .join('\n');
}

function runCommand(name: string | undefined, flags: Flags): string {
  const { agent, agentCommand, model, jobs, gate = [], tag, include = [], anyOrder, allowRed } = flags;
  const flag = (option: string, value: string | undefined) => (value === undefined ? [] : [option, value]);
  return [
    ...['tillgreen', 'run', ...(name === undefined ? [] : [name])],
    ...flag('--agent', agent),
    ...flag('--agent-command', agentCommand),
    ...flag('--model', model),
    ...flag('--jobs', jobs),
    ...gate.flatMap((command) => flag('--gate', command)),
    ...flag('--tag', tag),
    ...include.flatMap((kinds) => flag('--include', kinds)),
    ...(anyOrder ? ['--any-order'] : []),
    ...(allowRed ? ['--allow-red'] : []),
  ]
    .map(shellWord)
    .join(' ');
}
