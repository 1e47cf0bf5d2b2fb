import { Refusal } from '../errors.ts';
import type { Order } from '../modes/cluster/order.ts';
import { type News, runWorker } from '../modes/cluster/worker.ts';
import { cleanEnv } from '../process/environment.ts';
import { count, oneLine } from '../text/text.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { clock } from '../views/wording.ts';
import { onInterrupt } from './interrupt.ts';
import { type ClusterFlags, clusterOf } from './run-flags.ts';
import { say, warn } from './terminal.ts';

export async function worker(flags: ClusterFlags & { jobs?: string }): Promise<void> {
  const cluster = clusterOf(flags);
  const jobs = Number(flags.jobs ?? 1);
  if (!/^\d{1,4}$/.test(flags.jobs ?? '1') || jobs === 0)
    throw new Refusal(
      `--jobs ${flags.jobs} is not a whole number above zero.`,
      'Say how many steps this machine may take at once.',
    );

  const style = styleFor(process.stderr);
  const line = (text: string) => say(`${style('dim', clock(Date.now()))} ${oneLine(text)}`);
  const tell = (news: News) => {
    if (news.type === 'trouble') return warn(news.text);
    if (news.type === 'orphans')
      return warn(`Ended ${count(news.count, 'orphaned process', 'orphaned processes')} of the last worker.`);
    if (news.type !== 'ready') return line(`${nameOf(news.order)} ${news.type}`);
    const { taskQueue, namespace, connection } = news.settings;
    line(
      `Polling the task queue "${taskQueue}" of "${namespace}" at ${connection.address}, for ${count(jobs, 'step')} at a time in ${news.folder}`,
    );
  };

  const { signal, release } = onInterrupt(() => say('Stopped. Other workers will do its steps again.'));
  signal.addEventListener('abort', () => line('Stopping, and handing in the work so far. Ctrl-C again stops at once'));
  try {
    await runWorker({ ...cluster, jobs, cwd: process.cwd(), env: cleanEnv(process.env), signal, tell });
  } finally {
    release();
  }
}

function nameOf({ state, step }: Order): string {
  return [state.goal.id, 'work' in step && step.work.task, step.name].filter(Boolean).join(' ');
}
