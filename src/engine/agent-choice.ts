import { duration } from '../text/text.ts';
import type { EventOf, TurnEnd } from './events.ts';
import { namedReviewer, nextRole } from './extra-turns.ts';
import { type AgentSpec, agentListsOf, agentName, type Task } from './goal.ts';
import { readyTasks } from './schedule.ts';
import { type AgentHealth, type Phase, quickFailureOn, type State, stateOf, taskOf, updateRun } from './state.ts';
import { failureCount } from './task-state.ts';

export interface Choice {
  agent: AgentSpec;
  model?: string;
}

/**
 * Who may work on a task, best first. It escalates from the first agent on `models.fast`, to that on `models.deep`, to
 * each further agent. The choices that it has left come last, to stand in while the stronger ones are limited.
 */
function choicesFor(state: State, task: Task): Choice[] {
  const { goal } = state;
  const [first, ...others] = task.agents ?? goal.agents;
  if (!first) return [];
  // A model's name means something to one agent only: the goal's first.
  const [owner = first] = goal.agents;
  const { fast, deep } = goal.models ?? {};
  const models = task.model
    ? [task.model]
    : agentName(first) !== agentName(owner)
      ? [undefined]
      : goal.model
        ? [goal.model]
        : [...new Set([fast, deep ?? fast])];
  const choices: Choice[] = [
    ...models.map((model) => ({ agent: first, model })),
    ...others.map((agent) => ({ agent })),
  ];
  const own = stateOf(state, task.id);
  // A task that only looked easy gets the deep model after two failures, and at the latest for its last attempt.
  const hasProvedHard = failureCount(own) >= Math.max(1, Math.min(2, goal.maxRetries));
  const deepest = models.length - 1;
  const wanted = Math.max(own.escalations + (task.hard ? deepest : 0), hasProvedHard ? deepest : 0);
  const level = Math.min(wanted, choices.length - 1);
  return [...choices.slice(level), ...choices.slice(0, level).reverse()];
}

/** Who is to take a task's next turn, if that is a review and the goal names its reviewer. */
function reviewersFor(state: State, task: Task): Choice[] {
  const reviewer = nextRole(state, { task: task.id, repair: false }) === 'reviewer' && namedReviewer(state, task.id);
  if (!reviewer) return [];
  const agents = reviewer.agents ?? task.agents ?? state.goal.agents;
  return agents.map((agent, at) => ({ agent, model: at === 0 ? reviewer.model : undefined }));
}

const QUICK_FAILURE_MS = 10_000;
const STRIKES = 3;
const FIRST_WAIT_MS = 5_000;
const LONGEST_WAIT_MS = 15 * 60_000;
const HOUR_MS = 3_600_000;
const PATIENCE_MS = 8 * HOUR_MS;
const PATIENCE_FOR_REVIEWER_MS = HOUR_MS;
/** For a reset that the agent has named: enough for a daily quota, and not for a weekly one. */
const PATIENCE_FOR_RESET_MS = 24 * HOUR_MS;
/** No plan's limit lasts longer, so a later reset is a misreading. */
const FURTHEST_RESET_MS = 366 * 24 * HOUR_MS;

type AgentLimit = NonNullable<AgentHealth['limit']>;

const CAUSES: Record<AgentLimit['cause'], { noun: string; predicate: string }> = {
  limited: { noun: 'usage limit', predicate: 'is at its usage limit' },
  outage: { noun: 'outage', predicate: 'cannot reach its service' },
  failed: { noun: 'agent failing', predicate: 'fails at once, as it may at a usage limit' },
};

export type Availability =
  | ({ kind: 'ready' } & Choice)
  | { kind: 'waiting'; since: number; until: number; cause: AgentLimit['cause'] }
  | { kind: 'stopped'; reason: 'agent' | 'usage-limit'; detail: string };

/** The first agent in the task's list that can work now, or else what stands in the way. */
export function availability(state: State, task: Task, now: number): Availability {
  const own = firstAvailable(state, task, choicesFor(state, task), now);
  const reviewers = reviewersFor(state, task);
  if (reviewers.length === 0) return own;
  // A reviewer that cannot work, or not for hours, must not hold up the night. The task's own agent stands in, and a
  // person then looks too.
  const reviewer = firstAvailable(state, task, reviewers, now);
  const isLongWait = reviewer.kind === 'waiting' && reviewer.until - reviewer.since > PATIENCE_FOR_REVIEWER_MS;
  return reviewer.kind === 'stopped' || (isLongWait && own.kind === 'ready') ? own : reviewer;
}

function firstAvailable(state: State, task: Task, choices: Choice[], now: number): Availability {
  const healths = choices.map((choice) => ({ choice, ...healthOf(state, agentName(choice.agent)) }));
  // A goal whose tasks were all marked as done is let in without an agent.
  if (healths.length === 0) {
    const detail = `${task.id} needs work, and the goal has no agent. Pass --agent NAME or --agent-command CMD.`;
    return { kind: 'stopped', reason: 'agent', detail };
  }
  const usable = healths.filter((health) => health.broken === undefined);
  const ready = usable.find(({ limit }) => !limit || limit.until <= now);
  if (ready) return { kind: 'ready', ...ready.choice };
  const { deadline } = state.run;
  const [soonest] = usable
    .flatMap(({ limit }) => (limit && limit.until <= (deadline ?? limit.since + patienceFor(limit)) ? limit : []))
    .sort((a, b) => a.until - b.until);
  if (soonest) return { kind: 'waiting', since: soonest.since, until: soonest.until, cause: soonest.cause };
  const details = healths.map(({ name, broken, limit }) => broken ?? (limit && whyNotWaited(name, limit, deadline)));
  const reason = usable.length === 0 ? 'agent' : 'usage-limit';
  return { kind: 'stopped', reason, detail: [...new Set(details)].join('\n') };
}

function patienceFor({ reported }: AgentLimit): number {
  return reported ? PATIENCE_FOR_RESET_MS : PATIENCE_MS;
}

function whyNotWaited(name: string, limit: AgentLimit, deadline: number | undefined): string {
  const { cause, message, since, until, reported } = limit;
  const bound = deadline
    ? 'the time of --until'
    : `the ${duration(patienceFor(limit))} that a run waits without --until`;
  const time = new Date(until).toISOString().slice(0, 16).replace('T', ' ');
  const why = reported
    ? ` until ${time} UTC. That is ${duration(until - since)} after it began, and past ${bound}.`
    : `, and the next try would be past ${bound}.`;
  return `The agent ${name} ${CAUSES[cause].predicate}${why}${message ? `\n${message}` : ''}`;
}

/** When a run that has nothing to do but wait for a limit to lift will try again. */
export function waitingUntil(state: State): number | undefined {
  return nextWait(state)?.until;
}

/** What such a run waits out, in a word or two. */
export function waitingFor(state: State): string | undefined {
  const wait = nextWait(state);
  return wait && CAUSES[wait.cause].noun;
}

function nextWait(state: State): Extract<Availability, { kind: 'waiting' }> | undefined {
  if (state.active.length > 0 || !state.run.agents.some(({ limit }) => limit)) return undefined;
  const repairs = state.final?.failures.flatMap(({ culprit }) => (culprit === null ? [] : taskOf(state, culprit)));
  // A limit stays on record until its agent works again, so only the limits of the next tasks' agents count.
  const next = [...readyTasks(state), ...(repairs ?? [])].map((task) => availability(state, task, 0));
  if (next.some(({ kind }) => kind === 'ready')) return undefined;
  return next.filter((one) => one.kind === 'waiting').sort((a, b) => a.until - b.until)[0];
}

/** Notes what a captured turn says about its agent, and whether the turn counts as an attempt. */
export function noteTurn(
  state: State,
  { turn, end }: Extract<Phase, { name: 'capturing' }>,
  { task, changed, seq, at }: EventOf<'captured'>,
): { state: State; counts: boolean } {
  const health = healthOf(state, turn.agent);
  const free = (change: Partial<AgentHealth>) => ({ state: setHealth(state, { ...health, ...change }), counts: false });
  const said = end.message ? `\n${end.message}` : '';

  if (end.outcome === 'interrupted') return { state, counts: false };
  if (end.outcome === 'unusable') return free({ broken: `The agent ${turn.agent} cannot work.${said}` });
  if (end.outcome === 'limited' || end.outcome === 'outage')
    return free({ strikes: 0, limit: nextLimit(health, Date.parse(at), end.outcome, end) });
  // The conversation is gone, which is no fault of the agent's or the task's. Only one turn resumes, so this cannot loop.
  if (turn.resume && end.outcome === 'failed' && !end.acted && !changed) return { state, counts: false };
  if (!failedAtOnce(end, changed)) {
    const limit = health.limit && health.limit.until > Date.parse(at) ? health.limit : undefined;
    return {
      state: setHealth(state, { ...health, strikes: 0, workedAt: Math.max(health.workedAt, turn.seq), limit }),
      counts: true,
    };
  }

  // The agent has done sound work since it first failed on this task, so the trouble is the task's own.
  const failedAt = quickFailureOn(state, task);
  if (failedAt !== undefined && health.workedAt > failedAt) return { state, counts: true };

  // So it is when the task names its own model, which may be misspelt.
  const ownModel = turn.role === 'reviewer' ? namedReviewer(state, task)?.model : taskOf(state, task).model;
  if (ownModel && ownModel === turn.model && health.workedAt > 0) return { state, counts: true };

  const strikes = health.strikes + 1;
  // Not every program's words for a usage limit are known. One that has worked in this run is taken to be at its limit.
  const isProgram = agentListsOf(state.goal)
    .flat()
    .some(
      (agent) =>
        agentName(agent) === turn.agent && (agent.kind === 'named' ? agent.name !== 'builtin' : agent.kind === 'acp'),
    );
  if (strikes >= STRIKES && isProgram && health.workedAt > 0) {
    const limited = free({ strikes, limit: nextLimit(health, Date.parse(at), 'failed', end) }).state;
    const quickFailures = state.run.quickFailures.map((failure) => ({ ...failure, seq }));
    return { state: updateRun(limited, { quickFailures }), counts: false };
  }
  const broken =
    strikes < STRIKES ? health.broken : `The agent ${turn.agent} failed at once, ${STRIKES} times in a row.${said}`;
  const quickFailures = [...state.run.quickFailures, ...(failedAt === undefined ? [{ task, seq }] : [])];
  return { state: updateRun(free({ strikes, broken }).state, { quickFailures }), counts: false };
}

export function failedAtOnce({ outcome, ms }: TurnEnd, changed: boolean): boolean {
  return outcome === 'failed' && ms < QUICK_FAILURE_MS && !changed;
}

function nextLimit(
  { limit }: AgentHealth,
  now: number,
  cause: AgentLimit['cause'],
  { message, resetsAt }: TurnEnd,
): AgentLimit {
  const next = { cause, message, since: limit?.since ?? now, count: limit?.count ?? 0 };
  if (resetsAt !== undefined && resetsAt > now && resetsAt < now + FURTHEST_RESET_MS)
    return { ...next, until: resetsAt, reported: true };
  // Workers that run into the same limit together lengthen the wait once.
  if (limit && limit.until > now) return limit;
  return { ...next, until: now + Math.min(FIRST_WAIT_MS * 2 ** next.count, LONGEST_WAIT_MS), count: next.count + 1 };
}

function healthOf(state: State, name: string): AgentHealth {
  return state.run.agents.find((health) => health.name === name) ?? { name, strikes: 0, workedAt: 0 };
}

function setHealth(state: State, health: AgentHealth): State {
  return updateRun(state, { agents: [...state.run.agents.filter(({ name }) => name !== health.name), health] });
}
