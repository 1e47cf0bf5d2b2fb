import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect } from 'vitest';
import { initialState } from '../../src/engine/state.ts';
import { Journal, journalFile, readEvents } from '../../src/journal/journal.ts';
import { copyOf, encode } from '../../src/journal/records.ts';
import { statusOf } from '../../src/views/status.ts';
import { goalOf, Simulation } from '../engine/simulation.js';
import { fileTask, packageRoot, test } from '../support/sandbox.js';

const warning = (text) => ({ type: 'warned', text });

function append(folder, ...events) {
  const journal = new Journal(folder);
  for (const event of events) journal.append(event);
  journal.close();
  return journal.state;
}

/** The journal of a simulated run, and the state that its first `length` bytes must give. */
function simulated(ids, seed) {
  const goal = goalOf({ tasks: ids.map((id) => ({ id })), jobs: 2, maxRetries: 1 });
  const simulation = new Simulation(goal, seed, { red: 0.3, conflict: 0.3 });
  simulation.run();
  const records = simulation.history.map(({ event }) => encode({ id: 'id', event }));
  const stateAt = (length) => {
    let end = 0;
    const cut = records.findIndex((record) => {
      end += record.length;
      return end > length;
    });
    return simulation.history[cut]?.before ?? simulation.state;
  };
  return { bytes: Buffer.concat(records), stateAt };
}

test('a journal cut at every byte opens to the state after its last whole record', ({ box }) => {
  const { bytes, stateAt } = simulated(['任务'], 1);
  const file = fs.openSync(journalFile(box.notes), 'w+');
  fs.writeSync(file, bytes);
  for (let length = bytes.length; length >= 0; length--) {
    fs.ftruncateSync(file, length);
    expect(Journal.read(box.notes)).toEqual(stateAt(length));
  }
  fs.closeSync(file);
  expect([stateAt(0), stateAt(bytes.length).run.ending]).toEqual([initialState, { state: 'done' }]);
});

test('a journal cut at any byte can be appended to, and every reader then agrees with the writer', ({ box }) => {
  const property = fc.property(fc.nat(), fc.nat(), fc.boolean(), (seed, place, beforeNewline) => {
    const { bytes, stateAt } = simulated(['A', 'é', '任务'], seed);
    const anywhere = place % bytes.length;
    const length = beforeNewline ? bytes.indexOf('\n', anywhere) : anywhere;
    fs.writeFileSync(journalFile(box.notes), bytes.subarray(0, length));
    const state = append(box.notes, warning('after the cut'));
    expect(Journal.read(box.notes)).toEqual(state);
    // A record that lacks only its newline is made whole by the next one's.
    const kept = stateAt(length + 1);
    expect([state.seq, state.tasks, state.run.warnings]).toEqual([kept.seq + 1, kept.tasks, ['after the cut']]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

const DAMAGE = {
  garbled: (line) => `#${line.slice(1)}`,
  zeroed: (line) => '\0'.repeat(line.length),
  misspelt: (line) => line.replace(/"type":"\w/, '"type":"X'),
  renumbered: (line) => line.replace(/"seq":\d+/, '"seq":900'),
};

test.for(Object.keys(DAMAGE))(
  'with no copy, a %s line costs only its own event, and the status says so',
  (how, { box }) => {
    const { bytes, stateAt } = simulated(['A', 'B', 'C'], 3);
    const whole = stateAt(bytes.length);
    const lines = bytes.toString().split('\n');
    for (const [at, line] of lines.entries()) {
      const { seq, type } = JSON.parse(line || '{}');
      if (!line) continue;
      fs.rmSync(copyOf(journalFile(box.notes)), { force: true });
      fs.writeFileSync(journalFile(box.notes), lines.with(at, DAMAGE[how](line)).join('\n'));
      const state = Journal.read(box.notes);
      expect([state.seq, state.lostEvents]).toEqual([whole.seq, [{ from: seq, to: seq }]]);
      const status = statusOf(state, false);
      expect(status.warnings[0]).toContain(`damaged, and has lost 1 event (number ${seq})`);
      const lost = type === 'goal-loaded' ? 3 : type === 'landed' ? 1 : 0;
      expect(status.tasks.filter((task) => task.state === 'done')).toHaveLength(3 - lost);
      expect(append(box.notes, warning('later'))).toEqual(Journal.read(box.notes));
    }
  },
);

test.for(Object.keys(DAMAGE))('a %s line is read from the copy', (how, { box }) => {
  const { bytes, stateAt } = simulated(['A', 'B'], 3);
  const lines = bytes.toString().split('\n');
  fs.writeFileSync(copyOf(journalFile(box.notes)), bytes);
  for (const [at, line] of lines.entries()) {
    if (!line) continue;
    fs.writeFileSync(journalFile(box.notes), lines.with(at, DAMAGE[how](line)).join('\n'));
    expect(Journal.read(box.notes)).toEqual(stateAt(bytes.length));
  }
});

test('where the first release went on from a damaged line, its later events are the ones that count', ({ box }) => {
  const record = (seq, text) => encode({ id: 'id', event: { ...warning(text), seq, at: '' } });
  const hidden = [Buffer.from('\n#\n'), record(3, 'hidden'), record(4, 'hidden')];
  fs.writeFileSync(journalFile(box.notes), Buffer.concat([record(1, 'first'), ...hidden, record(2, 'went on')]));
  expect(Journal.read(box.notes).run.warnings).toEqual(['first', 'went on']);
});

test.for(['goal-loaded', 'captured', 'landed'])('after a lost %s, the next run repeats nothing', (type, { box }) => {
  box.goal({ tasks: ['A', 'B', 'C'].map((id) => fileTask(id)) });
  box.agent('touch $T.txt');
  box.run(0);
  const file = '.tillgreen/goals/g/journal.jsonl';
  box.write({ [file]: box.read(file).replace(new RegExp(`^.*"type":"${type}".*$`, 'm'), 'damage') });
  fs.rmSync(copyOf(box.path(file)));
  if (type === 'goal-loaded') expect(box.cli(2, ['accept']).stderr).toContain('has lost its goal');
  else expect(box.cli(0, ['log']).stdout).toMatch(/damaged here.*run ended/s);
  expect(box.run(0).output).toContain('The journal is damaged');
  expect([box.calls(), box.trailers()]).toEqual([
    ['A', 'B', 'C'],
    ['A', 'B', 'C'],
  ]);
  expect(box.states()).toEqual({ A: 'done', B: 'done', C: 'done' });
});

test('twenty writers at once lose nothing, and a reader only ever sees the journal grow', async ({ box }) => {
  const [folder, script] = [path.join(box.notes, 'goal'), path.join(box.notes, 'writer.mjs')];
  const contents = `import { existsSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    import { Journal } from './src/journal/journal.ts';
    const journal = new Journal(process.argv[2]);
    journal.append({ type: 'resumed' });
    while (!existsSync(process.env.NOTES + '/go')) await setTimeout(5);
    for (let n = 0; n < 25; n++) journal.append({ type: 'warned', text: process.argv[3] + ' ' + n });
    journal.close();`;
  buildSync({
    stdin: { contents, resolveDir: packageRoot },
    bundle: true,
    format: 'esm',
    platform: 'node',
    outfile: script,
  });
  append(folder);
  const names = Array.from({ length: 20 }, (_, at) => `writer${at}`);
  const writers = Promise.all(names.map((name) => box.start(['node', script, folder, name]).ended));

  let seen = [];
  for (let ended; !ended; ) {
    ended = await Promise.race([writers, new Promise((resolve) => setTimeout(resolve, 10))]);
    const { seq, run } = Journal.read(folder);
    if (seq === names.length) box.signal('go');
    expect(run.warnings.slice(0, seen.length)).toEqual(seen);
    seen = run.warnings;
  }
  expect(await writers).toMatchObject(names.map(() => ({ code: 0, output: '' })));
  for (const name of names) {
    const own = seen.filter((text) => text.startsWith(`${name} `));
    expect(own).toEqual(Array.from({ length: 25 }, (_, n) => `${name} ${n}`));
  }
});

test('a writer that loses a race decides again, on what the winner wrote', ({ box }) => {
  const journal = new Journal(box.notes);
  journal.decide(({ seq }) => {
    if (seq === 0) append(box.notes, warning('winner'));
    return warning(`decided after ${seq}`);
  });
  journal.close();
  expect([...readEvents(box.notes)].map(({ text }) => text)).toEqual(['winner', 'decided after 1']);
});

test('stray lines and unknown events are passed over, and a record of megabytes is read', ({ box }) => {
  const long = 'é'.repeat(3_000_000);
  append(box.notes, warning('first'), { type: 'from-a-later-release' });
  fs.appendFileSync(journalFile(box.notes), 'null\n[1]\n\0\0\0\n{"v":1}\n');
  append(box.notes, warning(long), warning('last'));
  expect(Journal.read(box.notes).run.warnings.map((text) => text.length)).toEqual([5, long.length, 4]);
});

test('a snapshot is only a cache: one that is broken, or ahead of the journal, is ignored', ({ box }) => {
  const state = append(box.notes, ...Array.from({ length: 250 }, (_, n) => warning(`${n}`)));
  const snapshot = path.join(box.notes, 'snapshot.json');
  const saved = box.read(snapshot);
  expect(JSON.parse(saved).state).toEqual(state);
  expect(Journal.read(box.notes)).toEqual(state);

  box.write({ [snapshot]: saved.slice(0, 100) });
  expect(Journal.read(box.notes)).toEqual(state);

  box.write({ [snapshot]: saved });
  fs.truncateSync(journalFile(box.notes), fs.statSync(journalFile(box.notes)).size - 10);
  expect(Journal.read(box.notes).seq).toBe(249);
});
