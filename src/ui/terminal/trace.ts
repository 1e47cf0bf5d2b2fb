import { join } from 'node:path';
import { readTurnLog } from '../../activity/turn-activity.ts';
import { describeCheck, failuresOf, type Verdict } from '../../engine/results.ts';
import { oneLine, shorten } from '../../text/text.ts';
import type { History } from '../../views/history.ts';
import { quoted, type Style } from './style.ts';

/** One turn, as `trace --json` prints it. Only `observation` is measured; the rest is what the agent says. */
export interface TraceStep {
  task: string;
  attempt: number;
  /** Null for a task without `rea_ct`, whose attempt is one turn. */
  step: number | null;
  role: string;
  at: string;
  reflection: string | null;
  thought: string | null;
  action: string | null;
  /** What went on within the turn, where the agent streams that. */
  inner: { type: 'thought' | 'action' | 'observation'; text: string }[];
  /** What our checks said after it. Null while they have not run. */
  observation: { passed: boolean; failures: { check: string; output: string }[] } | null;
}

const MOST_INNER = 500;

/** The turns of one task, or of all. `folder` is the goal's state folder. */
export function traceOf(history: History, folder: string, only: string | undefined): TraceStep[] {
  const turns = only === undefined ? history.turns : (history.tasks.get(only)?.records ?? []);
  return turns.map(({ task, step, summary, ended, verdict }) => ({
    task,
    attempt: summary.attempt,
    step: step ?? null,
    role: summary.role,
    at: summary.started_at,
    ...splitReply(ended?.message ?? ''),
    inner: ended?.log ? innerSteps(join(folder, ended.log), ended.message) : [],
    observation: verdict ? observationOf(verdict, task) : null,
  }));
}

function observationOf({ outcome, results }: Verdict, task: string): TraceStep['observation'] {
  const failures = failuresOf(results).map((result) => ({
    check: describeCheck(result, [task]),
    output: result.output ?? '',
  }));
  return { passed: outcome === 'passed', failures };
}

/** A reply that does not use the labels is all thought. */
export function splitReply(reply: string): Pick<TraceStep, 'reflection' | 'thought' | 'action'> {
  const [unlabelled = '', ...parts] = reply.split(/^[\s>*_#-]*(reflection|thought|action)[*_]*:[*_]*/im);
  const part = (label: string) =>
    parts.find((_, at) => at % 2 === 1 && parts[at - 1]?.toLowerCase() === label)?.trim() || null;
  return {
    reflection: part('reflection'),
    thought: part('thought') ?? (unlabelled.trim() || null),
    action: part('action'),
  };
}

function innerSteps(log: string, reply: string | null | undefined): TraceStep['inner'] {
  const inner = readTurnLog(log).flatMap((event): TraceStep['inner'] => {
    if (event.type === 'text') return [{ type: 'thought', text: event.text }];
    if (event.type === 'tool-call') return [{ type: 'action', text: `${event.name} ${event.detail ?? ''}`.trim() }];
    return event.type === 'tool-result'
      ? [{ type: 'observation', text: `${event.ok ? '' : 'failed: '}${event.output ?? ''}` }]
      : [];
  });
  // The reply is streamed too, and is shown under its own labels.
  const last = inner.at(-1);
  if (last?.type === 'thought' && last.text.trim() === reply?.trim()) inner.pop();
  return inner.slice(-MOST_INNER).map(({ type, text }) => ({ type, text: shorten(text, 2000) }));
}

export function renderTrace(steps: readonly TraceStep[], style: Style): string {
  const labelled = (label: string, text: string | null) =>
    text && `  ${style('cyan', `${label}:`)} ${quoted(text).trimStart()}`;
  return steps
    .map(({ task, attempt, step, role, reflection, thought, action, inner, observation }) =>
      [
        style(
          'bold',
          [task, role === 'worker' ? `attempt ${attempt}` : role, step && `step ${step}`].filter(Boolean).join(' · '),
        ),
        ...inner.map(({ type, text }) =>
          style('dim', `  ${{ thought: '·', action: '→', observation: '←' }[type]} ${shorten(oneLine(text), 140)}`),
        ),
        labelled('Reflection', reflection),
        labelled('Thought', thought),
        labelled('Action', action),
        observation &&
          labelled(
            'Observation',
            observation.passed
              ? 'the checks pass'
              : observation.failures
                  .map(({ check, output }) => `failed ${check}\n${output.split('\n').slice(-6).join('\n')}`)
                  .join('\n') || 'its edit to a protected file needs approval',
          ),
      ]
        .filter(Boolean)
        .join('\n'),
    )
    .join('\n\n');
}
