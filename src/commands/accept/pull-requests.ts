// `accept --pr`: one pull request for the run's branch, or with `--each` one for every group of tasks.

import { branchOf } from '../../engine/git-names.ts';
import { issueUrlOf } from '../../engine/goal.ts';
import type { State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { currentBranch } from '../../git/checkout.ts';
import { notTaken } from '../../git/history.ts';
import { AGAIN } from '../../github/gh.ts';
import { openPullRequest } from '../../github/pull-requests.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { count } from '../../text/text.ts';
import { loadReport } from '../../ui/report/report.ts';
import { currentHistory, headOf } from '../held-branch.ts';
import { checkEach } from './check-each.ts';
import { type Destination, destinationOf } from './destination.ts';
import { offerEach, withdrawRejected } from './offer-each.ts';
import type { Accepted } from './outcome.ts';
import { pullRequestText } from './pull-request-text.ts';
import { fetchRef, pushBranch, remoteTips } from './push.ts';
import { approveAll, refuseEmpty, reviewsIn } from './ready.ts';
import { signed } from './sign.ts';
import { bringForward, partFor, passChecks, withAllTheyNeed } from './some-tasks.ts';

const BASE_MOVED = 'If the base has moved, pull it, run `tillgreen update`, and accept again.';

interface Offering {
  named: readonly string[];
  approve: boolean;
  signal: AbortSignal;
  say(text: string): void;
}

export async function offerAsOne(held: HeldGoal, { named, approve, signal }: Offering): Promise<Accepted> {
  const { repo, journal, project } = held;
  const { id, title } = journal.state.goal;
  const destination = await destinationOf(repo, id, signal);
  const head = await headOf(repo);
  const history = await currentHistory(held, head);
  const wanted = withAllTheyNeed(journal.state, named);
  refuseEmpty(journal.state, history);
  const left = named.length > 0 ? await notTaken(repo, history.commits, head) : [];
  const part = await partFor(held, wanted, { history, left });
  if (part?.tasks.length === 0)
    return { how: 'already', into: (await currentBranch(repo)) ?? 'HEAD', named, state: journal.state };
  const tasks = part?.state.landings.flatMap((landing) => landing.tasks);
  const seen = reviewsIn(journal, tasks);
  await passChecks(held, part, signal);
  if (part) await bringForward(held, part);
  const commit = await signed(held, { head, target: (part ?? journal).state.tip }, signal);
  if (approve) approveAll(journal, seen);
  const reviews = reviewsIn(journal, tasks).length;

  const { github, base, remote, owner } = destination;
  const [line, branch] = [{ repo, remote, signal }, branchOf(id)];
  const theirs = (await remoteTips(line, `refs/heads/${branch}`)).get(`refs/heads/${branch}`);
  await pushBranch(held, line, { branch, commit, theirs });
  const body = pullRequestText(await loadReport(project, id), journal.state, { github, only: tasks });
  const request = { head: `${owner}:${branch}`, commit, base, title, body, draft: reviews > 0 };
  const { how, url } = await openPullRequest(github, request);
  journal.append({ type: 'accepted', commit, url });
  const { state } = journal;
  const warnings = noteOnClosing(state, destination);
  return { how, url, remote, reviews, tasks: tasks ?? [], isPart: part !== undefined, state, warnings };
}

export async function offerByGroup(held: HeldGoal, { named, approve, signal, say }: Offering): Promise<Accepted> {
  const { repo, journal } = held;
  const destination = await destinationOf(repo, journal.state.goal.id, signal);
  const { base, baseRemote } = destination;
  const history = await currentHistory(held, await headOf(repo));
  withAllTheyNeed(journal.state, named);
  await withdrawRejected(held, destination, say);
  refuseEmpty(journal.state, history);
  const onto = await fetchRef({ repo, remote: baseRemote, signal }, `refs/heads/${base}`);
  const seen = reviewsIn(journal);
  const checked = await checkEach(held, { history, onto, named, signal });
  const offered = checked.offers.flatMap(({ tasks }) => tasks);
  const approved = seen.filter(({ task }) => offered.includes(task));
  if (approve) approveAll(journal, approved);
  const faults = await offerEach(held, destination, checked.offers, { signal, say });
  const unpushed = `The run began on commits that ${base} on ${baseRemote} lacks. Get them there, and accept again.`;
  refuseFaults(checked.faults, faults, (await repo.isAncestor(history.base, onto)) ? undefined : unpushed);
  const { state } = journal;
  return { how: 'each', offers: checked.offers.length, state, warnings: noteOnClosing(state, destination) };
}

/** `unfit` are the groups that did not pass, and `unsent` those that did not reach GitHub. */
export function refuseFaults(unfit: readonly string[], unsent: readonly string[], mendUnfit = BASE_MOVED): void {
  const all = [...unfit, ...unsent];
  if (all.length === 0) return;
  throw new Refusal(
    [`${count(all.length, 'pull request')} could not be made. Any others are open.`, ...all.slice(0, 10)].join('\n'),
    unfit.length > 0 ? mendUnfit : AGAIN,
  );
}

function noteOnClosing({ goal }: State, { base, github }: Destination): string[] {
  return goal.tasks.some((task) => issueUrlOf(goal, task)) && base !== github.defaultBranch
    ? [`Merging into ${base} closes no issue: GitHub does that only for ${github.defaultBranch}.`]
    : [];
}
