// Plays the runner's part with no I/O: steps end in a random order, with random results.

import { goalLoaded } from '../../src/engine/corrections.ts';
import { decide } from '../../src/engine/decide.ts';
import { dueLanding } from '../../src/engine/landing-queue.ts';
import { reduce } from '../../src/engine/reduce/reduce.ts';
import { unmet } from '../../src/engine/results.ts';
import { editQuestion } from '../../src/engine/reviews.ts';
import { doneTasks, initialState, stateOf, taskOf, tasksInReview } from '../../src/engine/state.ts';
import { revise } from '../../src/goals/revise.ts';

/** A goal as the reader gives it. */
export function goalOf({ tasks, ...settings }) {
  const task = (given) => ({
    title: `Do ${given.id}`,
    dependsOn: [],
    after: [],
    files: [],
    mayChange: [],
    conditions: [{ kind: 'file_exists', path: given.id }],
    ...given,
  });
  const agents = [{ kind: 'named', name: 'agent' }];
  return { ...initialState.goal, id: 'g', agents, ...settings, tasks: tasks.map(task) };
}

const failureOf = (task) => ({ kind: 'condition', key: task, name: `file_exists: ${task}`, task, ms: 1, ...unmet('') });

export const refusedSetup = {
  kind: 'setup',
  key: 'npm ci',
  name: 'npm ci',
  ms: 1,
  ok: false,
  cause: { type: 'environment', what: 'registry' },
  output: 'npm error code E403',
};

const gateOf = (outcome) => ({ kind: 'gate', key: 'gate', name: 'gate', ms: 60_000, ...outcome });

const review = { why: 'passes only with its edit to a test', tests: [] };

/** What each mishap of a check makes of its verdict. */
const VERDICTS = {
  red: (task) => ({ outcome: 'failed', results: [failureOf(task)] }),
  'red-gate': () => ({ outcome: 'failed', results: [gateOf(unmet(''))] }),
  'needs-approval': (task) => ({ outcome: 'needs-approval', results: [failureOf(task)], review }),
  'gate-broken': (task) => ({ outcome: 'gate-broken', results: [failureOf(task)] }),
  obstructed: () => ({ outcome: 'obstructed', results: [refusedSetup] }),
  'changed-test': () => ({ unproven: true, review }),
  'removed-test': () => ({ review: { ...review, tellFirst: true } }),
};

/** Far more than any goal of the tests' size needs. */
const MOST_MOVES = 50_000;
const MOST_STEERS = 12;

export class Simulation {
  state = initialState;
  /** Each event, with the state that it found. */
  history = [];
  #now = Date.UTC(2030, 0);
  #commits = 0;
  #steers = 0;
  #random;
  #odds;

  /**
   * `odds` are the chances of each mishap. `odds.hopeless` lists tasks that never pass, `odds.poisoned` those on whose
   * saved work the agent dies, and `odds.turns` how the first turns end. `odds.verdict(task, state)` may give parts of a
   * verdict, and `odds.tip` are the results of the check at a run's start. `odds.steer` is the chance of a person's
   * command at each move. A goal's gates are slow.
   */
  constructor(goal, seed, odds = {}) {
    let next = seed >>> 0;
    this.#random = () => {
      next = (Math.imul(next, 1664525) + 1013904223) >>> 0;
      return next / 2 ** 32;
    };
    this.#odds = odds;
    this.record({ type: 'goal-loaded', goal });
  }

  /** One `tillgreen run`. Gives its ending. */
  run() {
    this.record({ type: 'run-started', runner: { pid: 1, started: '' }, allowRed: false });
    if (!this.state.tip) this.record({ type: 'branch-adopted', base: 'c0', tip: 'c0', found: [], carried: [] });
    let running = new Map();
    for (let moves = 0; !this.state.run.ending; moves++) {
      if (moves > MOST_MOVES) throw new Error('The run does not end');
      const maySteer = this.#odds.steer && this.#steers < MOST_STEERS && !dueLanding(this.state);
      if (maySteer && this.#mishap('steer')) this.#steer();
      const decision = decide(this.state, this.#now);
      if (decision.event) {
        this.record(decision.event);
        continue;
      }
      // A step sees the state in which it began, however long it takes.
      running = new Map(decision.steps.map(({ key }) => [key, running.get(key) ?? this.state]));
      const step = this.#anyOf(decision.steps);
      if (!this.state.run.stopping && this.#mishap('interrupt')) {
        this.record({ type: 'run-stopping', ending: { state: 'interrupted' } });
      } else if (step) {
        const event = this.#perform(step, running.get(step.key));
        this.record(event);
        if (step.only || event.type !== 'conditions-passed') running.delete(step.key);
      } else if (decision.wakeAt > this.#now) this.#now = decision.wakeAt;
      else throw new Error('The run waits for nothing');
    }
    return this.state.run.ending;
  }

  answer(task, answer) {
    const { question } = this.state.questions.findLast((asked) => asked.task === task);
    this.record({ type: 'question-answered', task, question, answer });
  }

  events(type) {
    return this.history.filter(({ event }) => event.type === type);
  }

  record(event) {
    const recorded = { ...event, seq: this.state.seq + 1, at: new Date(++this.#now).toISOString() };
    this.history.push({ event: recorded, before: this.state });
    this.state = reduce(this.state, recorded);
  }

  /** One of a person's commands, where that command would not refuse. */
  #steer() {
    const { state } = this;
    const number = ++this.#steers;
    const { id: task, standing } = this.#anyOf(state.tasks);
    const isOpen = 'failures' in standing;
    const reload = (change) => {
      const planned = state.goal.tasks.filter(({ added, removed }) => !added && !removed);
      const tasks = planned
        .map(({ status: _status, skippedByHand: _byHand, ...own }) => own)
        .flatMap((own) => (own.id === task ? change(own) : own));
      const { goal } = revise(state, { ...state.goal, tasks }, true);
      return tasks.length > 0 && { ...goalLoaded(state, goal), reloaded: true };
    };
    const [added] = goalOf({ tasks: [{ id: `N${number}`, dependsOn: [task], added: true }] }).tasks;
    const event = this.#anyOf([
      () => ({ type: 'task-added', task: added.id, added }),
      () => isOpen && { type: 'task-told', task, text: `message ${number}` },
      () => isOpen && { type: 'task-told', task, text: `message ${number}` },
      () => isOpen && { type: 'task-skipped', task },
      () => taskOf(state, task).skippedByHand && { type: 'task-unskipped', task },
      () => standing.status === 'blocked' && { type: 'retries-granted', how: 'all', only: task },
      () => reload((own) => ({ ...own, conditions: [{ kind: 'file_exists', path: `mended-${number}` }] })),
      () => reload((own) => ({ ...own, description: `wording ${number}` })),
      () => reload(() => []),
    ])();
    if (event) this.record(event);
  }

  /** The first of these mishaps that happens, if any does. */
  #mishap(...names) {
    return names.find((name) => this.#random() < (this.#odds[name] ?? 0));
  }

  #anyOf(items) {
    return items[Math.floor(this.#random() * items.length)];
  }

  #perform({ name, work, ...step }, state) {
    const task = work?.task;
    const commit = `c${++this.#commits}`;
    const saved = task && stateOf(state, task).saved;
    switch (name) {
      case 'check-tip':
        return {
          type: 'tip-checked',
          commit: state.tip,
          results: this.#odds.tip ?? state.goal.gates.map(() => gateOf({ ok: true })),
        };
      case 'prepare': {
        const conflict = saved?.clashes && {
          files: saved.clashes,
          lockfiles: [],
          details: '',
          others: [],
          origin: commit,
        };
        const results = this.#mishap('refused') && [refusedSetup];
        return { type: 'prepared', task, base: work.ahead?.commit ?? state.tip, commit, conflict, results };
      }
      case 'turn': {
        const outcome = step.cancelled ? 'interrupted' : (this.#mishap('limited', 'failed', 'timeout') ?? 'finished');
        const scripted =
          saved && this.#odds.poisoned?.includes(task) ? { outcome: 'failed' } : this.#odds.turns?.shift();
        return { type: 'turn-ended', task, ms: 1, outcome, ...scripted };
      }
      case 'capture':
        return { type: 'captured', task, commit, changed: work.phase.end.outcome === 'finished' };
      case 'stack':
        // Work cannot conflict with the commit that it was made on.
        return step.contested.includes('shared') || (step.onto !== saved.base && this.#mishap('conflict'))
          ? { type: 'conflicted', task, onto: step.onto, files: ['shared'] }
          : { type: 'stacked', task, onto: step.onto, candidate: commit };
      case 'check': {
        const isHopeless = work.tasks.some((id) => this.#odds.hopeless?.includes(id));
        const mishap = isHopeless ? 'red' : this.#mishap(...Object.keys(VERDICTS));
        const { candidate } = step;
        if (step.only === 'gates')
          return { type: 'gates-checked', task, candidate, results: [gateOf({ ok: true })], passed: !mishap };
        const isSlow = state.goal.gates.length > 0 && !work.phase.passedConditions;
        if (mishap !== 'red' && (step.only || isSlow)) return { type: 'conditions-passed', task, candidate };
        if (mishap === 'red-gate' && step.ahead.length > 0 && !work.phase.stack.group)
          return { type: 'check-deferred', task, candidate };
        const found = this.#odds.verdict?.(task, state) ?? VERDICTS[mishap]?.(task);
        const verdict = { outcome: 'passed', results: [], edits: [], suppressions: [], ...found };
        return { type: 'checked', task, candidate: step.candidate, verdict };
      }
      case 'land':
        for (const one of step.before) this.record({ type: 'landed', task: one.work.task, commit: one.candidate });
        return { type: 'landed', task, commit: step.candidate };
      case 'final-check': {
        if (step.ahead) return { type: 'final-prechecked', commit: step.ahead.commit, results: [] };
        const done = doneTasks(state).map(({ id }) => id);
        const isBroken = done.length > 0 && this.#mishap('regression');
        const failures = isBroken ? [{ result: failureOf(this.#anyOf(done)), culprit: this.#anyOf(done) }] : [];
        const unasked = done.filter((id) => !tasksInReview(state).has(id));
        const unproven = unasked.length > 0 && this.#mishap('needed-edit') ? [this.#anyOf(unasked)] : [];
        const reviews = unproven.map((id) => editQuestion('review', [id], { review, edits: [] }, null));
        return { type: 'final-checked', commit: state.tip, results: [], failures, unproven, reviews };
      }
    }
  }
}
