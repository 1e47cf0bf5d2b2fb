import { refuseAgent } from '../commands/person.ts';
import type { Finding } from '../commands/preflight/findings.ts';
import { type Preflight, preflight as tryGoal } from '../commands/preflight/preflight.ts';
import { agentName } from '../engine/goal.ts';
import { Project } from '../journal/project.ts';
import { parseDeadline } from '../parsing/times.ts';
import { shellWord } from '../text/shell-words.ts';
import { count, duration, oneLine, shorten } from '../text/text.ts';
import { quoted, type Style, styleFor } from '../ui/terminal/style.ts';
import { describeQuestion } from '../ui/terminal/summary.ts';
import { type Forecast, forecastOf, turnsFor } from '../views/forecast.ts';
import { answerCommand } from '../views/next-commands.ts';
import { questionsOf } from '../views/status.ts';
import { type PlanFlags, planOverrides, warnOfSerialOrder } from './goal-argument.ts';
import { goalOrIssues, type IssueFlags } from './issues.ts';
import { withProgress } from './progress.ts';
import { agentsOf, type RunFlags } from './run-flags.ts';
import { exitCodes, print } from './terminal.ts';

type Flags = PlanFlags &
  IssueFlags &
  Pick<RunFlags, 'agent' | 'agentCommand' | 'model' | 'jobs' | 'allowRed' | 'until'>;

const MOST_OUTPUT_LINES = 15;
const NIGHT_MS = 8 * 3_600_000;

export async function preflight(name: string | undefined, flags: Flags): Promise<void> {
  refuseAgent('preflight');
  // Refuses a bad time before any check runs.
  timeUntil(flags.until);
  const { goal, root } = await goalOrIssues(name, flags, {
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
    const availableMs = timeUntil(flags.until);
    const { trial, tasks } = found;
    const forecast =
      trial && tasks.length > 0
        ? forecastOf({ ...found.state, goal: found.goal }, tasks, trial.ms, availableMs)
        : undefined;
    const notes = found.findings.filter(({ level }) => level === 'note');
    if (forecast && forecast.ms > availableMs) notes.push(tooLong(forecast, availableMs, flags));
    const questions = questionsOf(found.state);
    const sections = [
      overview(found, forecast, style),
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

/** For a run that starts now. */
function timeUntil(until: string | undefined): number {
  const now = Date.now();
  return until === undefined ? NIGHT_MS : parseDeadline(until, now) - now;
}

function overview(
  { goal, accounts, tasks, trial, width, state }: Preflight,
  forecast: Forecast | undefined,
  style: Style,
): string {
  const done = goal.tasks.length - tasks.length;
  const passing = (kind: string, noun: string) => {
    const results = trial?.results.filter((result) => result.kind === kind) ?? [];
    return results.length > 0 && `${results.filter(({ ok }) => ok).length} of ${count(results.length, noun)} passing`;
  };
  const room = width.possible > width.allowed ? `; the graph has room for ${width.possible}, with --jobs` : '';
  const rows: [string, string | false | undefined][] = [
    ['Agent', shorten(oneLine(goal.agents.map(agentName).join(', then ')), 80)],
    ...accounts.map((text): [string, string] => ['Account', text]),
    ['Tried on', trial && `${trial.commit.slice(0, 8)}, in a fresh worktree that took ${duration(trial.ms.setup)}`],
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
    [
      'Time',
      forecast && `about ${duration(forecast.ms)} with no retry; the agents alone need ${duration(forecast.agentsMs)}`,
    ],
    ['Assumes', forecast && describeAssumptions(forecast, trial?.ms.gates ?? 0)],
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

const SOURCES = {
  pace: 'the pace so far',
  estimates: 'the mean of the others',
  assumption: 'a guess, since no turn has run yet',
};

function describeAssumptions({ usual }: Forecast, gatesMs: number): string {
  return [
    usual &&
      `${duration(usual.ms)} each for ${count(usual.tasks, 'task')} with no \`estimate\` (${SOURCES[usual.from]})`,
    gatesMs > 0 && `${duration(gatesMs)} for each run of the gates`,
  ]
    .filter(Boolean)
    .join('; ');
}

function tooLong({ ms, agentsMs, proposal }: Forecast, availableMs: number, { until }: Flags): Finding {
  const limit = `the ${duration(availableMs)} ${until === undefined ? 'of a night' : 'that --until leaves'}`;
  const mends = [
    proposal &&
      `With \`batch_gates: ${proposal.batchGates}\` in the goal it would take about ${duration(proposal.ms)}: up to ${proposal.batchGates} commits then share one run of the gates, and only the last of them is known to pass them.`,
    agentsMs > availableMs && 'The agents alone need longer than that, so expect to carry on with another run.',
  ];
  const text = `The run would take about ${duration(ms)}, which is more than ${limit}.`;
  return { level: 'note', text, mend: mends.filter(Boolean).join('\n') };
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
  const { agent, agentCommand, model, jobs, gate = [], tag, include = [], anyOrder, allowRed, until } = flags;
  const flag = (option: string, value: string | undefined) => (value === undefined ? [] : [option, value]);
  return [
    ...['tillgreen', 'run', ...(name === undefined ? [] : [name])],
    ...flag('--issues', flags.issues),
    ...(flags.trust ?? []).flatMap((logins) => flag('--trust', logins)),
    ...flag('--agent', agent),
    ...flag('--agent-command', agentCommand),
    ...flag('--model', model),
    ...flag('--jobs', jobs),
    ...flag('--until', until),
    ...gate.flatMap((command) => flag('--gate', command)),
    ...flag('--tag', tag),
    ...include.flatMap((kinds) => flag('--include', kinds)),
    ...(anyOrder ? ['--any-order'] : []),
    ...(allowRed ? ['--allow-red'] : []),
  ]
    .map(shellWord)
    .join(' ');
}
