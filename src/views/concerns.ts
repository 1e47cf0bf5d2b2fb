import type { ProtectedEdit } from '../engine/results.ts';
import { hasTask, type State, stateOf, tasksInReview } from '../engine/state.ts';
import { isDone } from '../engine/task-state.ts';
import { some } from '../text/text.ts';
import type { History } from './history.ts';
import type { Status } from './status.ts';
import { warningsOf } from './status.ts';

/** In the order in which they deserve a look. */
const KINDS = [
  'snapshot',
  'flagged-edit',
  'protected-edit',
  'suppression',
  'unproven',
  'weak',
  'flaky',
  'warning',
] as const;

/** Something that passed, and yet needs a careful look. */
export interface Concern {
  kind: (typeof KINDS)[number];
  tasks: string[];
  path: string | null;
  line: number | null;
  text: string;
}

export function concernsOf(state: State, status: Status, history: History): Concern[] {
  const concern = (kind: Concern['kind'], tasks: string[], text: string, path?: string, line?: number): Concern => ({
    kind,
    tasks,
    path: path ?? null,
    line: line ?? null,
    text,
  });
  const withEvidence = (wanted: string) =>
    status.tasks.flatMap(({ id, evidence }) => (evidence === wanted ? [id] : []));
  const isOnBranch = (id: string) =>
    !hasTask(state, id) || isDone(stateOf(state, id)) || stateOf(state, id).commit !== null;
  const inReview = tasksInReview(state);
  const weak = withEvidence('checked');

  const flaky = new Map<string, string[]>();
  for (const { tasks, flaky: names } of state.landings)
    for (const name of names) flaky.set(name, [...(flaky.get(name) ?? []), ...tasks]);
  for (const name of state.run.flaky) flaky.set(name, flaky.get(name) ?? []);
  return [
    ...state.edits.flatMap((edit) => {
      const tasks = history.editors.get(edit.digest) ?? [];
      const [kind, text] = describeEdit(
        edit,
        state,
        tasks.some((id) => inReview.has(id)),
      );
      const tests = edit.tests ? `. Tests: ${some(edit.tests, 20)}` : '';
      return tasks.length === 0 || tasks.some(isOnBranch) ? [concern(kind, tasks, text + tests, edit.path)] : [];
    }),
    ...state.landings.flatMap(({ tasks, suppressions }) =>
      suppressions.map(({ path, line, text }) => concern('suppression', tasks, text.trim(), path, line)),
    ),
    ...withEvidence('unproven')
      .filter((id) => !inReview.has(id))
      .map((id) => concern('unproven', [id], 'passes only thanks to a protected edit that nobody approved')),
    ...(weak.length > 0 ? [concern('weak', weak, 'only reading the change can tell whether it is right')] : []),
    ...[...flaky].map(([name, tasks]) => concern('flaky', [...new Set(tasks)], name)),
    ...warningsOf(state).map((text) => concern('warning', [], text)),
  ].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function describeEdit(
  { kind, change, approved }: ProtectedEdit,
  { goal }: State,
  inReview: boolean,
): [Concern['kind'], string] {
  if (kind === 'snapshot') return ['snapshot', change];
  if (approved) return ['protected-edit', `${change}, with approval`];
  if (inReview) return ['flagged-edit', `${change}, and waits for your review`];
  return goal.protection === 'flag'
    ? ['flagged-edit', `${change}, and nobody approved it`]
    : ['protected-edit', `${change}; the checks also pass without it`];
}
