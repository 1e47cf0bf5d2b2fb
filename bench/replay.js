// Measures how much of a project's real work lands in one run. Each commit becomes a task, and the agent makes exactly
// that commit's change, so whatever does not land was held up by the project's own checks or by us.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Sandbox } from '../test/support/plain-sandbox.js';
import { readCommits, tasksOf } from './support/history.js';
import { span } from './support/measure.js';
import { lendToolchains } from './support/toolchains.js';

const USAGE = `node bench/replay.js GIT_DIR END_COMMIT COUNT [--gate CMD]... [--setup CMD]... [--jobs N] [--chain]

  --gate CMD    a check that every task must pass; with none, \`tillgreen init\` chooses them
  --setup CMD   prepares each workspace
  --jobs N      how many tasks run at once
  --chain       each task waits for the one before it, not only for those that changed its files

Build first. The project's commands run with your rights. KEEP=1 keeps the sandbox, with the run's events.jsonl.`;

/** An agent that is called again stands by its change, and repeats it only if the workspace has lost it. */
const AGENT = `patch="$NOTES/patches/$T"
[ -s "$patch" ] || exit 0
[ -e "$patch.applied" ] && git apply --reverse --check "$patch" 2>/dev/null && exit 0
git apply --whitespace=nowarn "$patch" && touch "$patch.applied"`;

const { options, history } = readRequest();
const box = new Sandbox('replay');
try {
  await replay(prepare());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  if (process.env.KEEP === '1') console.error(`The sandbox is kept in ${box.root}`);
  else box.remove();
}

function readRequest() {
  const list = { type: 'string', multiple: true };
  const whole = (name, text) => {
    if (!/^[1-9][0-9]*$/.test(text)) throw new Error(`${name} must be a whole number above 0.`);
    return Number(text);
  };
  try {
    const { values, positionals } = parseArgs({
      options: { gate: list, setup: list, jobs: { type: 'string' }, chain: { type: 'boolean' } },
      allowPositionals: true,
    });
    if (positionals.length !== 3) throw new Error('Name a repository, its last commit and a count.');
    const repository = path.resolve(positionals[0]);
    return {
      options: { ...values, repository, jobs: values.jobs === undefined ? undefined : whole('--jobs', values.jobs) },
      history: readCommits(repository, positionals[1], whole('COUNT', positionals[2])),
    };
  } catch (error) {
    console.error(`${error.message.trim()}\n\n${USAGE}`);
    process.exit(2);
  }
}

/** Puts the sandbox at the base commit, and gives the goal's file. */
function prepare() {
  lendToolchains(box);
  box.git('fetch', '--quiet', '--no-tags', '--update-shallow', options.repository, history.base);
  box.git('reset', '--quiet', '--hard', history.base);
  for (const { id, patch } of history.commits) box.write({ [path.join(box.notes, 'patches', id)]: patch });
  box.agent(AGENT);
  if (!options.gate) box.cli(0, ['init']);

  // Inside the repository, the goal would be one more file for the project's checks to read.
  const file = path.join(box.root, 'goal.yaml');
  // Each gate logs its own runs, since not every run has an event.
  const gates = options.gate?.map((command) => `echo run >>"$NOTES/gate-runs"; ${command}`);
  const tasks = tasksOf(history.commits, options);
  box.write({ [file]: { id: 'g', setup: options.setup, gates, jobs: options.jobs, tasks } });
  return file;
}

async function replay(goal) {
  const began = performance.now();
  const { child, ended } = box.start(['tillgreen', 'run', goal, '--agent-command', 'puppet', '--json']);
  // A terminal sends Ctrl-C to the run as well. We outlive it, to remove the sandbox.
  process.on('SIGINT', () => {}).on('SIGTERM', () => child.kill());
  const { code, signal, stdout, stderr } = await ended;
  const seconds = (performance.now() - began) / 1000;
  box.write({ [path.join(box.root, 'events.jsonl')]: stdout });
  if (![0, 3].includes(code))
    throw new Error(`${stderr}The run ended with ${code ?? signal}, so there are no figures.`);

  const status = box.status();
  printUnfinished(status);
  printFigures(status, seconds);
}

function printUnfinished({ tasks, questions }) {
  for (const { id, title, state, reason } of tasks) {
    if (state === 'done') continue;
    const asked = questions.filter(({ task }) => task === id).map(({ text }) => text);
    const account = (asked.join('\n') || reason || '').trim().replace(/^(?=.)/gm, '    ');
    console.log(`${state}: ${id} ${title}\n${account && `${account}\n`}`);
  }
}

function printFigures({ tasks, state, detail }, seconds) {
  const total = history.commits.length;
  const replayed = tasks.filter(({ id }) => history.commits.some((commit) => commit.id === id));
  const [done, review] = ['done', 'review'].map((name) => replayed.filter((task) => task.state === name).length);
  const turns = box.calls();
  const started = new Set(turns.filter((id) => replayed.some((task) => task.id === id))).size;
  const figures = {
    landed: `${done + review} of ${total} (${done} done, ${review} in review)`,
    'agent turns': `${(turns.length / (started || 1)).toFixed(2)} a task (${turns.length} for the ${started} started)`,
    'gate runs': options.gate ? (box.note('gate-runs')?.match(/run/g)?.length ?? 0) : 'counted only with --gate',
    time: span(seconds),
  };
  if (done + review === total) {
    const isSame = box.git('rev-parse', 'tillgreen/g^{tree}') === history.tree;
    figures.files = `${isSame ? 'the same as' : 'NOT the same as'} the last commit's`;
  }
  if (state === 'stopped') figures.stopped = detail;
  for (const [name, value] of Object.entries(figures)) console.log(`${name.padEnd(13)}${value}`);
}
