// Runs in Temporal's sandbox. It decides nothing: it only sees to it that some worker carries out one step.

import { ActivityCancellationType, defineQuery, proxyActivities, setHandler } from '@temporalio/workflow';
import { type Activities, PING, type PushedCommit, type WorkflowInput } from './protocol.ts';

/** A step that takes down every worker that tries it must not go round for ever. */
const MOST_TRIES = 10;

export function tillgreenStep(input: WorkflowInput): Promise<PushedCommit> {
  setHandler(defineQuery(PING), () => {});
  return proxyActivities<Activities>({
    // Turns and checks have time-outs of their own.
    startToCloseTimeout: '365 days',
    heartbeatTimeout: input.heartbeatMs,
    // A cancelled turn still hands in its work.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    // The worker that runs this workflow task may be the busiest.
    allowEagerDispatch: false,
    retry: { maximumAttempts: MOST_TRIES, initialInterval: '500 ms', maximumInterval: '30 s' },
  }).carryOut(input);
}
