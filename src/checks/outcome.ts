// What a command's outcome means for the check that ran it.

import { type Outcome, unmet } from '../engine/results.ts';
import { describeFailing } from '../test-results/list.ts';
import { anyOf, count } from '../text/text.ts';
import type { Check } from './check.ts';

/** How package managers and build tools say that a registry turned them away. A missing package is the agent's to mend. */
const REGISTRY = anyOf(
  [
    /npm (?:error|ERR!) code (?:E40[137]|E429|E451|E5\d\d|ENOTFOUND|EAI_AGAIN|ECONNRE\w+|ETIMEDOUT)/,
    /ERR_PNPM_(?:FETCH_(?:40[137]|429|451|5\d\d)|META_FETCH_FAIL)|Request failed \\?"(?:40[13]|5\d\d) |YN00(?:35|41):.*(?:40[13]|5\d\d|authentication)/,
    /HTTP error (?:40[13]|5\d\d) while getting|Retrying \(Retry\(total=0.*connection broken|Failed to (?:fetch|download)[\s\S]{0,600}(?:\((?:40[13]|5\d\d) |dns error|error sending request)/,
    /^(?:go: |\S+\.go:\d+:\d+: ).*(?:reading https?:\S+: (?:40[13]|5\d\d) |Get "https?:\S+": dial tcp)/,
    /failed to (?:download|get `|load source|get successful HTTP)[\s\S]{0,900}(?:got (?:40[13]|5\d\d)|Couldn't (?:resolve host|connect)|Could not (?:resolve host|connect))/,
    /Could not transfer artifact |Could not (?:GET|HEAD) 'https?:/,
  ],
  'm',
);
const DISK = /No space left on device|\bENOSPC: no space|npm (?:error|ERR!) code ENOSPC|Disk quota exceeded/i;

/** Marks a failure that nothing in the project could mend. Where tests ran, such words may be a test's own. */
export function withObstacle<Result extends Outcome>(outcome: Result): Result {
  if (outcome.ok || outcome.tests?.ran) return outcome;
  const what = DISK.test(outcome.output) ? 'disk' : REGISTRY.test(outcome.output) ? 'registry' : undefined;
  return what ? { ...outcome, cause: { type: 'environment', what } } : outcome;
}

/** A condition must run a test if it is a test command, and a red gate may fail only as it did. */
export function judged(
  { kind, mayFail }: Pick<Check, 'kind' | 'mayFail'>,
  outcome: Outcome,
): Outcome & { tolerated?: true } {
  if (outcome.ok) {
    return kind === 'condition' && outcome.tests?.ran === 0
      ? { ...outcome, ...unmet('It exited with 0, but ran no test.') }
      : outcome;
  }
  if (mayFail === 'any') return { ...outcome, tolerated: true };
  if (!mayFail || !outcome.failing?.length || outcome.mayHideMore || outcome.cause.type !== 'exit')
    return withObstacle(outcome);
  const allowed = new Set(mayFail);
  const added = outcome.failing.filter(({ id }) => !allowed.has(id));
  if (added.length === 0) return { ...outcome, tolerated: true };
  const others = outcome.failing.length - added.length;
  const note = others > 0 ? `\n${count(others, 'other')} failed from the start, and may go on failing.` : '';
  return { ...outcome, failing: added, output: `${describeFailing(added)}${note}` };
}
