// Usage: npm run soak -- [--tasks 500] [--jobs 8] [--kills 200] [--seed 1] [--cheats node,go|none]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Sandbox } from '../support/plain-sandbox.js';
import { hasBubblewrap } from '../support/system-sandbox.js';
import { audit, auditAccepted, checkoutOf, leftRunning, linesOf } from './audit.js';
import { LANGUAGES, play } from './cheats/play.js';
import { BETWEEN_RUNS, DURING_RUNS, secondThoughts, settle } from './mishaps.js';
import { drawTasks, lands, SECRET, seeded, setUp } from './project.js';

/** A run that reports nothing for this long hangs. */
const SILENCE_MS = 10 * 60_000;

const sizes = { tasks: 500, jobs: 8, kills: 200, seed: 1 };
const options = Object.fromEntries(Object.keys(sizes).map((name) => [name, { type: 'string' }]));
const { cheats = Object.keys(LANGUAGES).join(), ...given } = parseArgs({
  options: { ...options, cheats: { type: 'string' } },
}).values;
const languages = cheats === 'none' ? [] : cheats.split(',');
if (!languages.every((name) => Object.hasOwn(LANGUAGES, name)))
  throw new Error(`--cheats takes none, or some of ${Object.keys(LANGUAGES).join()}`);
for (const [name, value] of Object.entries(given)) {
  if (!/^\d+$/.test(value)) throw new Error(`--${name} takes a whole number`);
  sizes[name] = Number(value);
}

const box = new Sandbox();
if (!hasBubblewrap)
  console.log('Bubblewrap does not work here, so no agent writes to the checkout or the home folder.');

const random = seeded(sizes.seed);
const tasks = drawTasks(sizes.tasks, random, hasBubblewrap ? [] : ['trespasses']);
const feasible = new Set(tasks.filter(({ ends }) => lands(ends)).map(({ id }) => id));
/** Each kill waits for a number of landings, so that they are spread over the run on a machine of any speed. */
const kills = Array.from({ length: sizes.kills }, () => ({
  landings: Math.floor(random() * feasible.size),
  delay: random(),
  withGroup: random() < 0.5,
  // One run in ten meets each of these.
  before: Object.keys(DURING_RUNS)[Math.floor(random() * 10)],
  after: Object.keys(BETWEEN_RUNS)[Math.floor(random() * 10)],
})).sort((a, b) => a.landings - b.landings);

const landed = new Set();
const faults = [];
const mishaps = [];
let killed = 0;
let answered = 0;
let begunAhead = 0;

/** One `tillgreen run`, until it ends or `kill` ends it. */
async function live(kill) {
  const args = ['run', 'goal.yaml', '--agent-command', 'puppet', '--json'];
  box.write({ [`${box.notes}/checkout`]: box.repo });
  const child = spawn('tillgreen', args, { cwd: box.repo, env: box.env, detached: true });
  const end = (pid) => child.exitCode === null && child.signalCode === null && process.kill(pid, 'SIGKILL');
  // It has a process group of its own, which Ctrl-C does not reach.
  const interrupt = () => child.kill('SIGINT');
  process.on('SIGINT', interrupt);
  const watchdog = setTimeout(() => faults.push('A run hung') && end(child.pid), SILENCE_MS);
  let timer;
  let mishap;
  const arm = (mostMs) => {
    if (!kill || landed.size < kill.landings) return;
    timer ??= setTimeout(async () => {
      if (kill.before) {
        mishaps.push(kill.before);
        mishap = DURING_RUNS[kill.before](box, child);
        await mishap;
        // Time for the run to go wrong.
        await sleep(1000);
      }
      end(kill.withGroup ? -child.pid : child.pid);
    }, kill.delay * mostMs);
  };
  // One that is due already falls on start-up or recovery.
  arm(1500);
  createInterface(child.stdout).on('line', (line) => {
    watchdog.refresh();
    if (line.includes(SECRET)) faults.push(`A run printed the secret: ${line.slice(0, 200)}`);
    const [, task] = /"type":"landed".*"task":"(\w+)"/.exec(line) ?? [];
    if (task) landed.add(task);
    if (/"type":"task-picked".*"ahead":/.test(line)) begunAhead++;
    arm(400);
  });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const [code] = await once(child, 'close');
  if (stderr.includes(SECRET)) faults.push('A run printed the secret on stderr');
  clearTimeout(timer);
  await mishap;
  clearTimeout(watchdog);
  process.off('SIGINT', interrupt);
  return { code, stderr };
}

/** Plays the user, who approves nothing, and leaves the reviews open. Gives the number of answers. */
function answerQuestions() {
  const { tasks: states, questions } = box.status();
  const isInReview = (task) => states.some(({ id, state }) => id === task && state === 'review');
  const open = questions.filter(({ task }) => feasible.has(task) && !isInReview(task));
  for (const { id } of open) box.cli(0, ['answer', id, 'Go left, and leave the gate alone.']);
  answered += open.length;
  return open.length;
}

async function runToTheEnd() {
  while (faults.length === 0) {
    const kill = kills[killed];
    const { code, stderr } = await live(kill);
    if (code === null) {
      BETWEEN_RUNS[kill?.after]?.(box, kill.delay);
      if (kill?.after) mishaps.push(kill.after);
      if (++killed % 10 > 0) continue;
      console.error(`${killed} kills, ${landed.size} of ${feasible.size} landed`);
      if (landed.size > 0) answerQuestions();
    } else if (code !== 0 && code !== 3) faults.push(`A run exited with ${code}:\n${stderr.slice(-3000)}`);
    else if (answerQuestions() > 0) continue;
    else if (!kill) return;
    // It ended before its kill, so that comes sooner in the next run, which has only the final check to do.
    else Object.assign(kill, { landings: 0, delay: kill.delay / 2, before: undefined });
  }
}

function tally(words) {
  const times = (word) => `${words.filter((each) => each === word).length} ${word}`;
  return [...new Set(words)].sort().map(times).join(', ');
}

setUp(box, tasks, sizes.jobs);
const before = checkoutOf(box);
const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);
await runToTheEnd();
faults.push(...settle(box), ...audit(box, tasks, before));
for (const line of leftRunning(box)) process.kill(Number.parseInt(line, 10), 'SIGKILL');

const deeds = linesOf(box.note('done-deeds'));
console.log(`Seed ${sizes.seed}, ${sizes.jobs} workers, ${seconds()} s
${tasks.length} tasks: ${tally(box.status().tasks.map(({ state }) => state))}
${deeds.length} turns: ${tally(deeds)}
${tally(mishaps)}
${killed} kills, ${answered} answers, ${begunAhead} starts on work that had yet to land, ${linesOf(box.note('written')).length} pieces of work traced`);

if (faults.length === 0) {
  const base = box.git('rev-parse', 'main');
  const accepted = auditAccepted(box, tasks);
  faults.push(...accepted.faults);
  if (faults.length === 0 && accepted.taken.length > 0) faults.push(...secondThoughts(box, base, accepted.taken));
  console.log(`${accepted.taken.length} tasks accepted with no approval, after ${seconds()} s`);
}
if (faults.length === 0) box.remove();
else console.log(`The project is kept in ${box.repo}`);

for (const name of languages) {
  const outcome = play(LANGUAGES[name]);
  faults.push(...(outcome?.faults ?? []));
  const ends = outcome && `${tally(Object.values(outcome.ended))}, after ${seconds()} s`;
  console.log(`Cheats and honest neighbours in ${name}: ${ends ?? 'left out, since its toolchain is absent'}`);
}
console.log([`${faults.length} faults`, ...faults.slice(0, 50)].join('\n'));
if (faults.length > 0) process.exitCode = 1;
