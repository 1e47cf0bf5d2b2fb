// A night in a fresh clone, in three steps. The first and the last have GitHub's token and run none of the project's
// code. The one between them runs agents and checks, and has no token.

import { goalLoaded } from '../../engine/corrections.ts';
import type { Goal } from '../../engine/goal.ts';
import { isCurrentGoal } from '../../engine/steering.ts';
import { describeRefusal, Refusal } from '../../errors.ts';
import { Repository } from '../../git/repository.ts';
import { goalIdOf, parseSelection } from '../../github/selection.ts';
import { readState } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { some } from '../../text/text.ts';
import { checkEach } from '../accept/check-each.ts';
import { destinationOf } from '../accept/destination.ts';
import { offerEach } from '../accept/offer-each.ts';
import { refuseFaults } from '../accept/pull-requests.ts';
import { betweenRuns, type CommandOptions } from '../between-runs.ts';
import { currentHistory, headOf } from '../held-branch.ts';
import { postQuestions, takeReplies } from '../issues/questions.ts';
import { readGoal } from '../issues/read.ts';
import { restoreGoal, saveGoal } from './carry.ts';
import { readOffers, withUnwantedSkipped } from './turned-down.ts';

const REMOTE = 'origin';

type Options = CommandOptions & { say(text: string): void };

/** Brings back the last night's state, and records the issues, replies and pull requests as they stand. */
export async function beginNight(
  options: Options,
  { selection, trusts, gates }: { selection: string; trusts: string[]; gates: string[] },
): Promise<Goal> {
  const { project, signal, say } = options;
  const { root } = project;
  const repo = await Repository.open(root, cleanEnv(process.env));
  await refuseCheckout(repo);
  await restoreGoal({ repo, remote: REMOTE, signal }, project, goalIdOf(parseSelection(selection)));
  const reading = await readGoal({ selection, trusts }, { root, overrides: { gates }, onNote: say });
  await takeReplies(project, reading, say);
  const offers = await readOffers(reading.github, readState(project, reading.goal.id), trusts);
  const goal = withUnwantedSkipped(reading.goal, offers, reading.unlisted);
  await betweenRuns(options, { goal, command: 'action' }, async ({ journal }) => {
    if (!isCurrentGoal(journal.state, goal)) journal.append(goalLoaded(journal.state, goal));
    for (const offer of offers) {
      const wasTurnedDown = journal.state.offers.some(({ url, turnedDown }) => turnedDown && url === offer.url);
      if (offer.turnedDown || wasTurnedDown) journal.append({ type: 'offered', offer });
      if (offer.turnedDown) say(`${offer.url} was closed, which rejects ${some(offer.tasks, 10)}.`);
    }
  });
  return goal;
}

async function refuseCheckout(repo: Repository): Promise<void> {
  const headers = await repo.tryGit(['config', '--local', '--includes', '--get-regexp', '^http\\..*extraheader$']);
  if (headers.code === 0) {
    throw new Refusal(
      'The checkout has kept its token, where agents and checks could read it.',
      'Give actions/checkout `persist-credentials: false`.',
    );
  }
  if ((await repo.git(['rev-parse', '--is-shallow-repository'])).trim() === 'true') {
    throw new Refusal(
      'The checkout has no history, so nothing shows which work has been merged.',
      'Give actions/checkout `fetch-depth: 0`.',
    );
  }
}

/** Checks each group of landed tasks on HEAD, for `endNight` to offer. */
export async function checkNight(options: CommandOptions, goal: Goal): Promise<void> {
  await betweenRuns(options, { goal, command: 'action' }, async (held) => {
    const onto = await headOf(held.repo);
    const history = await currentHistory(held, onto);
    if (history) refuseFaults((await checkEach(held, { history, onto, signal: options.signal })).faults, []);
  });
}

/** Saves the state, opens the pull requests that were checked, and asks the questions. One failure stops no other part. */
export async function endNight(options: Options, goal: Goal, { comment }: { comment: boolean }): Promise<void> {
  const { project, signal, say } = options;
  const refusals = new Set<string>();
  const failures: unknown[] = [];
  const attempt = (part: () => Promise<void>) =>
    part().catch((error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof Refusal) refusals.add(describeRefusal(error));
      else failures.push(error);
    });
  await betweenRuns(options, { goal, command: 'action' }, async (held) => {
    const { repo, journal } = held;
    const head = await headOf(repo);
    const save = () => saveGoal(held, { repo, remote: REMOTE, signal }, head);
    // First, since the job may be cancelled at any moment.
    await attempt(async () => {
      const withheld = await save();
      if (withheld.length > 0) say(`Not kept, for a secret or a huge file that it holds: ${some(withheld)}.`);
    });
    const before = journal.state.seq;
    await attempt(async () => {
      const landed = new Set(journal.state.landings.flatMap(({ tasks }) => tasks));
      const offers = journal.state.offers.filter(
        ({ tasks, onto, url }) => (url || onto === head) && tasks.every((id) => landed.has(id)),
      );
      refuseFaults([], await offerEach(held, await destinationOf(repo, goal.id, signal), offers, options));
    });
    if (journal.state.seq !== before) await attempt(async () => void (await save()));
    if (comment) await attempt(() => postQuestions(project, journal.state, say));
  });
  if (failures.length > 0) throw failures[0];
  if (refusals.size > 0) throw new Refusal([...refusals].join('\n'));
}
