import type { TaskRow } from '../../src/views/overview.ts';
import type { Status } from '../../src/views/status.ts';
import { stateText } from '../../src/views/wording.ts';
import { href } from '../address.ts';
import { Icon, type IconName } from './icon.tsx';

/** A task's state. A blocked task looks different when it only waits for an answer. */
export type Look = TaskRow['state'] | 'question';

/** In the order of the progress bar. */
export const lookLabels: Record<Look, string> = {
  done: 'Done',
  review: 'In review',
  checking: 'Checking',
  running: 'Running',
  question: 'Needs an answer',
  blocked: 'Blocked',
  pending: 'Pending',
  skipped: 'Skipped',
};

export function lookOf({ state, question }: TaskRow): Look {
  return question !== null && (state === 'blocked' || state === 'done') ? 'question' : state;
}

/** The looks that occur, each with its number of tasks. */
export function countLooks(tasks: readonly TaskRow[]): [Look, number][] {
  const counts = new Map((Object.keys(lookLabels) as Look[]).map((look) => [look, 0]));
  for (const look of tasks.map(lookOf)) counts.set(look, (counts.get(look) ?? 0) + 1);
  return [...counts].filter(([, count]) => count > 0);
}

export function StateIcon({ look }: { look: Look }) {
  return (
    <span className={`ink ${look}`}>
      <Icon name={look} label={lookLabels[look]} />
    </span>
  );
}

export function StateTag({ look }: { look: Look }) {
  return (
    <span className={`tag ${look}`}>
      <Icon name={look} />
      {lookLabels[look]}
    </span>
  );
}

const runLooks: Record<Status['state'], [tone: string, IconName]> = {
  'not-started': ['pending', 'pending'],
  running: ['running', 'running'],
  waiting: ['warning', 'clock'],
  paused: ['warning', 'paused'],
  interrupted: ['warning', 'warning'],
  stopped: ['warning', 'warning'],
  blocked: ['blocked', 'blocked'],
  review: ['warning', 'question'],
  done: ['done', 'done'],
};

export function RunTag({ status }: { status: Pick<Status, 'state' | 'reason'> }) {
  const [tone, icon] = runLooks[status.state];
  return (
    <span className={`tag ${tone}`}>
      <Icon name={icon} />
      <span className="sentence">{stateText(status).replace('-', ' ')}</span>
    </span>
  );
}

export function TaskLink({ id }: { id: string }) {
  return (
    <a className="id" href={href('task', { id })}>
      {id}
    </a>
  );
}
