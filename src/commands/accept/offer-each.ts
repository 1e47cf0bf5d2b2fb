// For `--each`: pushes the offers that have been checked, and opens their pull requests. It runs none of their code.

import type { Offer } from '../../engine/events.ts';
import { offerBranchOf } from '../../engine/git-names.ts';
import { hasTask, type State, taskOf } from '../../engine/state.ts';
import { describeRefusal } from '../../errors.ts';
import { log } from '../../git/history.ts';
import { Declined } from '../../github/gh.ts';
import { closePullRequest, openPullRequest } from '../../github/pull-requests.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { some } from '../../text/text.ts';
import { loadReport } from '../../ui/report/report.ts';
import { digestOfChanges } from './check-each.ts';
import type { Destination } from './destination.ts';
import { pullRequestText } from './pull-request-text.ts';
import { fetchRef, type Line, NotPushed, pushBranch, remoteTips } from './push.ts';
import { reviewsIn } from './ready.ts';

const VERBS = { opened: 'Opened', updated: 'Updated', closed: 'Left closed' };

/** Gives what went wrong with single ones. Trouble that all would meet, as a rate limit, is thrown. */
export async function offerEach(
  held: HeldGoal,
  { github, base, remote, owner }: Destination,
  offers: readonly Offer[],
  { signal, say }: { signal: AbortSignal; say(text: string): void },
): Promise<string[]> {
  const { repo, journal, project } = held;
  const line = { repo, remote, signal };
  const reviewsOf = ({ tasks }: Offer) => reviewsIn(journal, tasks).length;
  const due = offers.filter((offer) => !offer.url || offer.reviews !== reviewsOf(offer));
  if (due.length === 0) return [];
  const tips = await remoteTips(line, `refs/heads/${offerBranchOf(journal.state.goal.id)}*`);
  const report = await loadReport(project, journal.state.goal.id);
  const faults: string[] = [];
  for (const offer of due) {
    const { branch, tasks } = offer;
    try {
      const commit = offer.url ? offer.commit : await push(held, line, offer, tips.get(`refs/heads/${branch}`));
      const reviews = reviewsOf(offer);
      const { how, url } = await openPullRequest(github, {
        head: `${owner}:${branch}`,
        commit,
        base,
        title: titleOf(journal.state, tasks),
        body: pullRequestText(report, journal.state, { github, only: tasks, isRestacked: true }),
        draft: reviews > 0,
      });
      for (const other of journal.state.offers)
        if (other.branch !== branch && other.tasks.some((id) => tasks.includes(id)))
          await closePullRequest(github, `${owner}:${other.branch}`, `Its work is now part of ${url}.`);
      journal.append({ type: 'offered', offer: { ...offer, commit, url, reviews } });
      say(`${VERBS[how]} ${url} for ${some(tasks, 8)}${reviews > 0 ? ', as a draft' : ''}`);
    } catch (error) {
      if (!(error instanceof Declined || error instanceof NotPushed)) throw error;
      faults.push(`${some(tasks, 10)}: ${describeRefusal(error)}`);
    }
  }
  return faults;
}

/** Closes each pull request whose work a rejection has taken off the branch, so that nobody merges it. */
export async function withdrawRejected(
  { journal }: HeldGoal,
  { github, owner }: Destination,
  say: (text: string) => void,
): Promise<void> {
  const { offers, tasks: states } = journal.state;
  const landed = new Set(states.flatMap(({ id, commit }) => (commit ? id : [])));
  for (const { branch, url, tasks, isRejected } of offers) {
    if (!url || !isRejected || tasks.some((id) => landed.has(id))) continue;
    const wasOpen = await closePullRequest(github, `${owner}:${branch}`, 'Its work was rejected.');
    journal.append({ type: 'offer-withdrawn', branch });
    if (wasOpen) say(`Closed ${url}, since you rejected ${some(tasks, 8)}`);
  }
}

/** Gives the commit that the branch is then at. */
async function push(held: HeldGoal, line: Line, offer: Offer, theirs: string | undefined): Promise<string> {
  const { repo, journal } = held;
  const { branch, commit, onto } = offer;
  // The journal may have been lost, or left on another machine, after this very work was pushed.
  if (theirs && !journal.state.pushed.includes(theirs)) {
    const tip = await fetchRef(line, `refs/heads/${branch}`);
    const digestAt = async (last: string) => digestOfChanges(repo, await log(repo, `${onto}..${last}`));
    if ((await digestAt(tip)) === (await digestAt(commit))) {
      journal.append({ type: 'pushing', remote: line.remote, commit: tip });
      return tip;
    }
  }
  if (theirs !== commit) await pushBranch(held, line, { branch, commit, theirs });
  return commit;
}

/** A group is named for the last of its tasks, which the others lead up to. */
function titleOf(state: State, tasks: readonly string[]): string {
  const last = tasks.findLast((id) => hasTask(state, id));
  const title = last === undefined ? state.goal.title : taskOf(state, last).title;
  return tasks.length > 1 ? `${title} (and ${tasks.length - 1} more)` : title;
}
