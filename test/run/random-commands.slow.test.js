// Our commands and the user's git commands in random order, with the promises of docs/guarantees.md checked after each.
// SEED=… RUNS=… runs it with other or more cases.
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shop } from '../commands/shop.js';
import { madeUp } from '../secrets/made-up.js';
import { settings } from '../support/damage.js';
import { fileTask, Sandbox, until } from '../support/sandbox.js';

const SECRET = madeUp(32);
const BRANCH = 'tillgreen/g';
const RUN = ['run', 'goal.yaml', '--agent-command', 'puppet'];
/** What shows that a task's work is in a tree. A edits a test, C asks first, and D breaks the gate beside C. */
const WORK = { A: ['src/shipping.js', '7'], B: ['B.txt', ''], C: ['C.txt', ''], D: ['D.txt', ''], E: ['E.txt', ''] };

/** A project, and what a person who watched it would know. */
class World {
  box = new Sandbox();
  /** Tasks whose work has landed, and has been neither rejected nor destroyed. */
  paid = new Set();
  /** The user has approved A's edit to the test, or has taken it by hand. */
  hasSeenEdit = false;
  edits = 0;

  constructor() {
    const { box } = this;
    shop(
      box,
      {
        max_retries_per_task: 0,
        gates: ['node --test', '[ ! -e C.txt ] || [ ! -e D.txt ]'],
        tasks: [fileTask('C', { title: 'Write teh receipt' }), fileTask('D', { depends_on: ['C'] })],
      },
      `echo "All done, with $SHOP_API_TOKEN"
[ ! -e "$NOTES/hang" ] || { signal hanging; while [ -e "$NOTES/hang" ]; do sleep 0.05; done; }
[ $T != C ] || [ -e "$NOTES/asked" ] || { signal asked; tillgreen ask 'Which colour?'; }`,
    );
    box.env.SHOP_API_TOKEN = SECRET;
    box.git('branch', 'side');
    this.starts = [this.git('rev-parse', 'HEAD')];
  }

  /** The user's git may refuse, and they then do something else. */
  git(...args) {
    return this.box.exec(['git', ...args]).stdout.trim();
  }

  holds(ref, id) {
    return this.box.landed(WORK[id][0], ref)?.includes(WORK[id][1]) ?? false;
  }

  status() {
    const { code, stdout, stderr } = this.box.exec(['tillgreen', 'status', '--json']);
    expect([0, 2], stderr).toContain(code);
    return code === 0 ? JSON.parse(stdout) : { tasks: [], questions: [] };
  }

  /** All that is the user's. An accept may move the current branch, and nothing else. */
  belongings(isAccepted) {
    const current = isAccepted ? this.git('symbolic-ref', 'HEAD') : undefined;
    const refs = this.git('for-each-ref').split('\n');
    return [
      refs.filter((line) => !line.includes('refs/heads/tillgreen') && !line.endsWith(`\t${current}`)),
      this.git('status', '--porcelain=v2'),
      this.git('diff'),
      this.box.read('.git/config'),
    ];
  }

  /** Runs one of our commands, and checks the promises. */
  async ours(args, start = () => this.box.exec(['tillgreen', ...args])) {
    const { box } = this;
    const isAccept = args[0] === 'accept';
    const before = [this.belongings(false), isAccept && this.belongings(true)];
    const [calls, hadEdit] = [box.calls().length, this.holds('HEAD', 'A')];
    const { code, output } = await start();
    const isAccepted = isAccept && code === 0;
    const { tasks, state } = this.status();
    const promise = (what, value) => expect(value, `${what}\n${output.slice(-2000)}\n`);

    promise('Every command ends with a reason', [0, 2, 3, null]).toContain(code);
    promise("Nothing of the user's changes", this.belongings(isAccepted)).toEqual(before[Number(isAccepted)]);
    const again = box.calls().filter((id, at) => at >= calls && this.paid.has(id));
    promise('No work is paid for twice', again).toEqual([]);
    for (const ref of [BRANCH, 'HEAD']) promise('Only a tree that passed lands', this.holds(ref, 'D')).toBe(false);
    if (isAccepted && args.includes('--approve')) this.hasSeenEdit = true;
    if (args[0] === 'answer' && args[2] === 'approve' && code === 0) this.hasSeenEdit ||= this.answering === 'A';
    if (!this.hasSeenEdit) {
      promise('An unseen edit is not accepted', !hadEdit && this.holds('HEAD', 'A')).toBe(false);
      if (code !== null && state !== 'interrupted')
        promise('An unseen edit is not done', tasks[0]?.state).not.toBe('done');
    }
    for (const { id, state, commit } of tasks) {
      const hasLanded = state === 'done' || state === 'review';
      if (hasLanded && args[0] === 'run' && code !== 2 && code !== null)
        promise(`Only checks decide on ${id}`, this.holds(BRANCH, id)).toBe(true);
      if (state === 'skipped')
        promise(`${id} is skipped, and gets no turn`, box.calls().slice(calls)).not.toContain(id);
      if (commit) promise(`The commit of ${id} is on a branch`, this.git('branch', '--contains', commit)).not.toBe('');
      if (hasLanded && args[0] === 'run' && code !== 2) this.paid.add(id);
      if (output.includes(`Rejected ${id}`)) this.paid.delete(id);
    }
    const leaks = box.exec(['grep', '-rl', SECRET, '.tillgreen']).stdout;
    promise('Secrets stay where they were', [leaks, output.includes(SECRET)]).toEqual(['', false]);
    return { code, output };
  }

  async answer(text) {
    const [question] = this.status().questions;
    this.answering = question?.task;
    await this.ours(['answer', question?.id ?? 'Q1', text]);
  }

  takeByHand(...args) {
    this.starts.push(this.git('rev-parse', 'HEAD'));
    if (this.box.exec(['git', 'merge', ...args, BRANCH]).code !== 0) return this.git('reset', '--merge');
    if (args.includes('--squash')) this.git('commit', '--message', 'Squashed');
    this.hasSeenEdit ||= this.holds('HEAD', 'A');
  }

  accept(...flags) {
    this.starts.push(this.git('rev-parse', 'HEAD'));
    return this.ours(['accept', ...flags]);
  }

  /** With the record gone, only the branch says what has been paid for, and only until the user destroys that too. */
  forgetUnlessOnBranch() {
    if (!this.git('branch', '--list', BRANCH)) this.paid.clear();
  }
}

const events = {
  run: (world) => world.ours(RUN),
  'run one round': (world) => world.ours([...RUN, '--max-rounds', '1']),
  'run, killed': (world) =>
    world.ours(RUN, async () => {
      const { box } = world;
      box.signal('hang');
      const { child, ended } = box.startRun();
      await until(() => child.exitCode !== null || box.note('hanging'));
      child.kill('SIGKILL');
      for (const name of ['hang', 'hanging']) fs.rmSync(`${box.notes}/${name}`, { force: true });
      return ended;
    }),
  accept: (world) => world.accept(),
  'accept --approve': (world) => world.accept('--approve'),
  'reject A': (world) => world.ours(['reject', 'A']),
  'reject B': (world) => world.ours(['reject', 'B']),
  'answer approve': (world) => world.answer('approve'),
  'answer otherwise': (world) => world.answer('Make it blue'),
  add: (world) => world.ours(['add', 'One more', '--id', 'E', '--check', 'test -e E.txt']),
  reload: (world) => world.ours(['reload']),
  async 'tell C'(world) {
    await world.ours(['tell', 'C', `Mind ${SECRET}`]);
    // For a task that has landed, that asks for a change.
    world.paid.delete('C');
  },
  'skip D': (world) => world.ours(['skip', 'D']),
  'retry D': (world) => world.ours(['retry', 'D']),
  status: (world) => world.ours(['status']),
  async clear(world) {
    await world.ours(['clear']);
    world.paid.clear();
  },

  commit(world) {
    world.box.write({ 'mine.txt': `${++world.edits}\n` });
    world.git('add', 'mine.txt');
    world.git('commit', '--message', 'Mine');
  },
  edit(world) {
    world.box.write({ 'README.md': `${++world.edits}\n` });
    world.git('add', 'README.md');
    world.box.write({ 'README.md': `${++world.edits}\n` });
  },
  reset: (world) => world.git('reset', '--hard', world.starts.pop() ?? 'HEAD'),
  merge: (world) => world.takeByHand('--no-ff', '--no-edit'),
  squash: (world) => world.takeByHand('--squash'),
  stash: (world) => world.git('stash'),
  switch(world) {
    world.git('switch', world.git('branch', '--show-current') === 'main' ? 'side' : 'main');
    world.starts = [];
  },
  gc(world) {
    world.git('gc', '--prune=now');
    world.forgetUnlessOnBranch();
  },
  'delete our branch': (world) => world.git('branch', '-D', BRANCH),
  'mend a title'({ box }) {
    box.write({ 'goal.yaml': box.read('goal.yaml').replace(/teh|the/, (word) => (word === 'teh' ? 'the' : 'teh')) });
    box.git('commit', '--message', 'Spelling', 'goal.yaml');
  },
  'rename the folder'({ box }) {
    fs.renameSync(box.repo, `${box.repo}-2`);
    box.repo += '-2';
  },
  'damage a journal line'(world, seed) {
    const file = '.tillgreen/goals/g/journal.jsonl';
    const lines = world.box.read(file)?.split('\n') ?? [];
    const records = [...lines.keys()].filter((at) => lines[at] !== '');
    if (records.length === 0) return;
    const at = records[seed % records.length];
    world.box.write({ [file]: lines.with(at, `\0\0\0\0${lines[at].slice(4)}`).join('\n') });
    world.forgetUnlessOnBranch();
  },
};

/** Whatever came before, the user can still get all the sound work. */
async function finish(world) {
  world.git('stash');
  world.git('switch', 'main');
  await world.ours(RUN);
  for (const { id, kind } of world.status().questions) {
    if (kind !== 'agent') continue;
    await world.ours(['answer', id, 'Blue']);
    await world.ours(RUN);
  }
  const { output } = await world.accept('--approve');
  const lacking = ['A', 'B', 'C'].filter((id) => !world.holds('main', id));
  expect(lacking, output).toEqual([]);
}

const often = ['run', 'run', 'run', 'accept --approve', 'accept --approve', 'reset', 'reset'];
const event = fc.tuple(fc.constantFrom(...Object.keys(events), ...often), fc.nat(999));

test('no order of commands breaks a promise', { timeout: 0 }, async () => {
  const property = fc.asyncProperty(fc.array(event, { minLength: 10, maxLength: 10 }), async (list) => {
    const world = new World();
    const done = [];
    try {
      for (const [name, seed] of [['run'], ...list]) {
        done.push(name);
        await events[name](world, seed);
      }
      done.push('finish');
      await finish(world);
    } catch (error) {
      throw new Error(`After ${done.join('; ')}: ${error.message}`, { cause: error });
    } finally {
      world.box.remove();
    }
  });
  await fc.assert(property, { ...settings(4), endOnFailure: true, unbiased: true });
});
