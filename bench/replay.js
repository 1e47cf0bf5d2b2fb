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

/** Each gate begins with this, and so logs its own runs: not every run has an event. */
const TIMER = `now() { date +%s.%N | grep -v N || perl -MTime::HiRes=time -e 'print time'; }
about="$(git rev-parse HEAD^{tree}) \${TILLGREEN_NARROWED:-whole} $TILLGREEN_TASK $(git log -1 --format=%s)" began=$(now)
trap 'code=$?; echo "$began $(now) $code $gate $about" >>"$NOTES/gate-runs"; exit $code' EXIT
trap 'exit 143' TERM`;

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
  for (const at of options.gate?.keys() ?? [])
    box.write({ [path.join(box.notes, `timer-${at}`)]: `gate=${at}\n${TIMER}\n` });
  const gates = options.gate?.map((command, at) => `. "$NOTES/timer-${at}"; ${command}`);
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

/** The unit of time is what all the gates take, on average, to pass as a whole on a commit of the branch. */
function gateFigures(turns) {
  const runs = (box.note('gate-runs')?.trim().split('\n') ?? []).map((line) => {
    const [began, ended, code, gate, tree, extent] = line.split(' ');
    return { seconds: ended - began, hasPassed: code === '0', gate: Number(gate), tree, isWhole: extent === 'whole' };
  });
  const landed = box.git('log', '--format=%T', `${history.base}..tillgreen/g`);
  const total = (some) => some.reduce((sum, { seconds }) => sum + seconds, 0);
  const needed = runs.filter(({ hasPassed, isWhole, tree }) => hasPassed && isWhole && landed.includes(tree));
  const byGate = options.gate.map((_, at) => needed.filter(({ gate }) => gate === at));
  const unit = byGate.reduce((sum, own) => sum + total(own) / own.length, 0);
  return {
    'gate runs': `${runs.length} (${runs.filter(({ isWhole }) => !isWhole).length} of them with only some tests)`,
    ...(unit > 0 && {
      'in gates': `${(total(runs) / unit / turns).toFixed(2)} whole runs a turn, each of ${span(unit)}`,
    }),
  };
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
    ...(options.gate ? gateFigures(turns.length) : { 'gate runs': 'counted only with --gate' }),
    time: span(seconds),
  };
  if (done + review === total) {
    const isSame = box.git('rev-parse', 'tillgreen/g^{tree}') === history.tree;
    figures.files = `${isSame ? 'the same as' : 'NOT the same as'} the last commit's`;
  }
  if (state === 'stopped') figures.stopped = detail;
  for (const [name, value] of Object.entries(figures)) console.log(`${name.padEnd(13)}${value}`);
}
