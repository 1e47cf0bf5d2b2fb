import { waitingUntil } from '../../engine/agent-choice.ts';
import type { EventOf, Recorded } from '../../engine/events.ts';
import { branchOf } from '../../engine/git-names.ts';
import { agentName } from '../../engine/goal.ts';
import { objectionsIn, takenOut } from '../../engine/reduce/rejection.ts';
import { type CheckResult, describeFailure, failuresOf } from '../../engine/results.ts';
import { hasTask, type State, stateOf, taskOf } from '../../engine/state.ts';
import { evidenceOf } from '../../engine/task-state.ts';
import { count, duration, oneLine, shorten, some } from '../../text/text.ts';
import { clock, evidenceLabels, money, turnEnds } from '../../views/wording.ts';
import type { Style } from './style.ts';

export interface Line {
  text: string;
  tone: 'good' | 'bad' | 'warning' | 'plain';
  /** Worth a line during a run, and not only in the log. */
  notable: boolean;
  /** Failed checks, whose output the log shows. */
  failures?: CheckResult[];
}

const tones = { good: ['✓', 'green'], bad: ['✗', 'red'], warning: ['!', 'yellow'], plain: ['·', 'dim'] } as const;

export function renderLine(event: Recorded, { text, tone }: Line, style: Style): string {
  const [sign, format] = tones[tone];
  return `${style('dim', clock(event.at))} ${style(format, sign)} ${'task' in event ? `${style('bold', event.task)} ` : ''}${oneLine(text)}`;
}

/** An event in words. `state` is the state after it. */
export function lineOf(event: Recorded, state: State): Line {
  const detail = (text: string): Line => ({ text, tone: 'plain', notable: false });
  const news = (text: string, tone: Line['tone'] = 'plain'): Line => ({ text, tone, notable: true });
  switch (event.type) {
    case 'goal-loaded':
      if (event.corrected) {
        const ids = some(event.corrected.map(([, id]) => id));
        return news(`only the spelling of the title has changed in ${ids}: checked again, and not worked on again`);
      }
      if (event.reloaded) return news(`reloaded ${event.goal.path}: ${count(event.goal.tasks.length, 'task')}`);
      return detail(`read the goal ${event.goal.id}: ${count(event.goal.tasks.length, 'task')}`);
    case 'task-added':
      return news(`is added: ${shorten(event.added.title, 80)}`);
    case 'task-skipped':
      return news('is skipped');
    case 'task-unskipped':
      return news('is no longer skipped');
    case 'task-told':
      return news(`is told: ${shorten(event.text, 200)}`);
    case 'task-heard':
      return news('has heard that, in the middle of its turn');
    case 'run-started':
      return event.accounts?.length
        ? news(`run started. ${event.accounts.join(' ')}`)
        : detail(`run started in process ${event.runner.pid}`);
    case 'branch-adopted': {
      if (event.update && event.carried.length === 0)
        return news(`${branchOf(state.goal.id)} is restacked on ${short(event.base)}`);
      const carried =
        event.carried.length > 0 ? `, carrying over ${some(event.carried.flatMap(({ tasks }) => tasks))}` : '';
      return news(
        `${branchOf(state.goal.id)} ${event.base === event.tip ? 'begins at' : event.fetched ? `is taken up from ${event.fetched}, at` : 'is taken as it stands, at'} ${short(event.tip)}${carried}`,
      );
    }
    case 'work-found':
      return news(`carries on from ${short(event.commit)}`);
    case 'tip-checked':
      return checksLine(event.results, `before any work, on ${short(event.commit)}`, false);
    case 'task-picked':
      return detail(
        `goes to ${state.branch ? `worker ${event.worker}` : 'the chat'}${event.tasks.length > 1 ? `, with ${some(event.tasks.slice(1))}` : ''}`,
      );
    case 'prepared':
      if (event.conflict)
        return news(
          `conflicts with ${some(event.conflict.others) || 'the branch'} in ${some(event.conflict.files)}`,
          'warning',
        );
      return {
        ...detail(`ready${event.results ? `; ${count(failuresOf(event.results).length, 'condition')} failing` : ''}`),
        failures: failuresOf(event.results ?? []),
      };
    case 'turn-started': {
      const title = hasTask(state, event.task) ? shorten(taskOf(state, event.task).title, 80) : '';
      const how = [
        event.role !== 'worker' && event.role,
        event.step !== undefined && `step ${event.step}`,
        event.attempt > 1 && `attempt ${event.attempt}`,
        isUsualAgent(event, state) ? '' : event.agent,
        event.model,
      ]
        .filter(Boolean)
        .join(', ');
      return news(`started${how && ` (${how})`}: ${title}`);
    }
    case 'turn-ended':
      return turnLine(event);
    case 'captured': {
      const saved = event.changed ? `work saved as ${short(event.commit)}` : 'changed nothing';
      const until = waitingUntil(state);
      return until ? news(`${saved}; waiting until ${clock(until)}`, 'warning') : detail(saved);
    }
    case 'stacked':
      return detail(`candidate ${short(event.candidate)} on ${short(event.onto)}`);
    case 'conflicted':
      return detail(`does not apply to ${short(event.onto)}: ${some(event.files)}`);
    case 'conditions-passed':
      return detail('passes its own conditions');
    case 'check-deferred':
      return detail('fails a check, which is tried again once the work ahead has landed');
    case 'gates-grouped':
      return detail(`the gates run on ${short(event.commit)} for ${some(event.tasks)}`);
    case 'gates-checked':
      return detail(event.passed ? 'the gates pass for its group' : 'its group is split, to find what the gates show');
    case 'final-prechecked':
      return detail(`ran the final check ahead, on ${short(event.commit)}`);
    case 'checked':
      return verdictLine(event);
    case 'landed': {
      const landing = state.landings.at(-1);
      const others = landing && landing.tasks.length > 1 ? `, with ${some(landing.tasks.slice(1))}` : '';
      const what = !state.branch
        ? 'passed'
        : landing?.commit
          ? `${landing.repair ? 'repair ' : ''}landed as ${short(event.commit)}`
          : 'passed with no change';
      const evidence = hasTask(state, event.task) && evidenceOf(stateOf(state, event.task));
      return news(`${what}${others}${evidence ? ` (${evidenceLabels[evidence]})` : ''}`, 'good');
    }
    case 'task-released':
      if (event.why === 'told') return news('goes back to its agent once, before a person is asked');
      if (event.why === 'split') return news('is in a batch that keeps failing, which is now split up');
      return event.why === 'gate-broken'
        ? news('is not to blame: the gate fails without its work too', 'warning')
        : detail(`is put back (${event.why})`);
    case 'task-blocked':
      return news(`is blocked: ${event.reason}`, 'bad');
    case 'question-asked':
      return news(
        `${event.kind === 'review' ? 'is in review' : 'needs you'}, ${event.question}: ${event.kind === 'agent' ? event.text : event.text.split('\n', 1)[0]}`,
        'warning',
      );
    case 'question-answered':
      return news(`${event.question} answered: ${shorten(event.answer, 200)}`);
    case 'final-checked':
      return checksLine(
        event.results,
        `${event.confirmed ? 'check between repairs' : 'final check'} of ${short(event.commit)}`,
        true,
      );
    case 'retries-granted':
      if (event.only !== undefined) return news(`${event.only} gets its retries back`);
      return detail(`blocked tasks get ${event.how === 'one' ? 'one more attempt' : 'their retries back'}`);
    case 'paused':
      return news(
        `paused${event.now ? '' : ': running turns finish, and no new one begins'}. \`tillgreen resume\` carries on`,
        'warning',
      );
    case 'resumed':
      return news('resumed');
    case 'warned':
      return news(event.text, 'warning');
    case 'stalled':
      return event.why ? news(event.why, 'warning') : news('no longer waiting for the cluster');
    case 'chat-owned':
      return detail(`owned by the ${event.host} chat ${event.chat}`);
    case 'chat-began':
      return detail('begins with the working tree as it is');
    case 'chat-looked':
      return detail('looked at the working tree');
    case 'chat-entered':
      return detail(event.stop === undefined ? 'taken up' : 'the agent stopped');
    case 'chat-left':
      return event.cut ? news(event.cut, 'warning') : detail('handed back to the chat');
    case 'chat-spoke':
      return detail('the user wrote a message');
    case 'goal-held':
      return detail(`held by \`${event.command}\` in process ${event.runner.pid}`);
    case 'goal-released':
      return detail('no longer held');
    case 'pushing':
      return detail(`pushing ${short(event.commit)} to ${event.remote}`);
    case 'offered': {
      const { tasks, url, onto, turnedDown } = event.offer;
      if (turnedDown) return detail(`${url} has been closed`);
      return url
        ? news(`${some(tasks)} offered as ${url}`, 'good')
        : detail(`${some(tasks)} passed alone on ${short(onto)}`);
    }
    case 'offer-withdrawn':
      return detail(`the pull request of ${event.branch} is closed`);
    case 'accepted':
      return news(
        `${short(event.commit)} ${event.url ? `offered as ${event.url}` : `accepted into ${event.into}`}`,
        'good',
      );
    case 'rejected': {
      const others = takenOut(event).filter((id) => id !== event.task);
      return news(
        `${objectionsIn(event)[0]?.amend ? 'is to be amended' : 'rejected'}${others.length > 0 ? `, taking out ${some(others)} too` : ''}${event.reason ? `: ${shorten(event.reason, 200)}` : ''}`,
        'warning',
      );
    }
    case 'reordered':
      return detail('the tasks to accept now come first on the branch');
    case 'rewound':
      return detail('the branch has followed');
    case 'work-approved':
      return news('approved');
    case 'reworded':
      return detail(`the commit-msg hook ${event.wording.refusal ? 'refuses its message' : 'took another message'}`);
    case 'signed':
      return detail(`signed ${count(event.commits.length, 'commit')}`);
    case 'step-cancelled':
      return detail(`its ${event.step} step was cancelled`);
    case 'events-lost':
      return news(`the journal is damaged here, and has lost ${count(event.seq - event.from + 1, 'event')}`, 'warning');
    case 'run-stopping':
      return event.ending.state === 'interrupted'
        ? news('stopping, and saving the work so far. Ctrl-C again stops at once', 'warning')
        : detail('stopping');
    case 'run-ended':
      return detail(`run ended: ${event.ending.state}${'reason' in event.ending ? ` (${event.ending.reason})` : ''}`);
    default:
      return detail(String((event satisfies never as Recorded).type));
  }
}

function isUsualAgent({ agent }: EventOf<'turn-started'>, { goal }: State): boolean {
  return goal.agents[0] !== undefined && agentName(goal.agents[0]) === agent;
}

function turnLine({ outcome, ms, usage, message, machine }: EventOf<'turn-ended'>): Line {
  const spent = [
    duration(ms),
    usage?.costUsd !== undefined && money(usage.costUsd, usage.estimated ? 'estimated' : null),
  ]
    .filter(Boolean)
    .join(', ');
  const said = message ? `: ${shorten(oneLine(message), 200)}` : '';
  const isFine = outcome === 'finished' || outcome === 'interrupted';
  return {
    text: `agent ${turnEnds[outcome]}${on(machine)} (${spent})${said}`,
    tone: isFine ? 'plain' : 'warning',
    notable: !isFine,
  };
}

function verdictLine({ task, candidate, verdict, machine }: EventOf<'checked'>): Line {
  const failures = failuresOf(verdict.results);
  if (verdict.outcome !== 'needs-approval')
    return checksLine(verdict.results, `checked ${short(candidate)}${on(machine)}`, false, task);
  const paths = verdict.edits.filter(({ approved }) => !approved).map(({ path }) => path);
  return {
    text: verdict.review?.topics
      ? `cannot land, since it ${verdict.review.why}`
      : `cannot land with its edit to ${some(paths)}`,
    tone: 'bad',
    notable: true,
    failures,
  };
}

function checksLine(results: readonly CheckResult[], what: string, alwaysNotable: boolean, task = ''): Line {
  const names = (wanted: readonly CheckResult[]) =>
    some([...new Set(wanted.map((result) => describeFailure(result, [task])))], 3);
  const failures = failuresOf(results);
  if (failures.length > 0) return { text: `${what}, failed: ${names(failures)}`, tone: 'bad', notable: true, failures };
  const [flaky, red] = [results.filter((result) => result.flaky), results.filter((result) => result.tolerated)];
  const notes = `${flaky.length > 0 ? `; flaky: ${names(flaky)}` : ''}${red.length > 0 ? `; red from the start: ${names(red)}` : ''}`;
  return {
    text: `${what}: ${count(results.length - red.length, 'check')} passed${notes}`,
    tone: notes ? 'warning' : 'good',
    notable: alwaysNotable || flaky.length > 0 || (red.length > 0 && task === ''),
    failures: red,
  };
}

const short = (commit: string) => commit.slice(0, 8);
const on = (machine: string | undefined) => (machine ? ` on ${machine}` : '');
