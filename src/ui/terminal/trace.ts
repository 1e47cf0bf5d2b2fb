import { join } from 'node:path';
import { readTurnLog } from '../../activity/turn-log.ts';
import type { Recorded } from '../../engine/events.ts';
import { describeCheck, failuresOf } from '../../engine/results.ts';
import { oneLine, shorten } from '../../text/text.ts';
import { quoted, type Style } from './style.ts';

/** One turn. All but `observation` is the agent's own word. */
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

export function traceOf(events: Iterable<Recorded>, folder: string, task: string | undefined): TraceStep[] {
  const steps: TraceStep[] = [];
  const latest = new Map<string, TraceStep>();
  const judged = new Map<string, TraceStep>();
  const wanted = new Set([task]);
  for (const event of events) {
    if (event.type === 'task-picked' && task !== undefined && event.tasks.includes(task)) wanted.add(event.task);
    if (!('task' in event) || (task !== undefined && !wanted.has(event.task))) continue;
    const step = (event.type === 'checked' ? judged : latest).get(event.task);
    if (event.type === 'turn-started') {
      const { attempt, role, at } = event;
      const begun = {
        task: event.task,
        attempt,
        step: event.step ?? null,
        role,
        at,
        ...partsOf(''),
        inner: [],
        observation: null,
      };
      steps.push(begun);
      latest.set(event.task, begun);
      // A reviewer changes nothing, so the checks after it are about the turn before.
      if (role !== 'reviewer') judged.set(event.task, begun);
    } else if (step && event.type === 'turn-ended') {
      Object.assign(step, partsOf(event.message ?? ''), {
        inner: event.log ? innerSteps(join(folder, event.log), event.message) : [],
      });
    } else if (step && event.type === 'checked') {
      const failures = failuresOf(event.verdict.results).map((result) => ({
        check: describeCheck(result, [event.task]),
        output: result.output ?? '',
      }));
      step.observation = { passed: event.verdict.outcome === 'passed', failures };
    }
  }
  return steps;
}

/** A reply that does not use the labels is all thought. */
export function partsOf(reply: string): Pick<TraceStep, 'reflection' | 'thought' | 'action'> {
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
