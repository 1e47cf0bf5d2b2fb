// Where no one has a terminal, closing a pull request is how its work is rejected. One step of a night finds out, with
// the token, and the next takes the work off the branch, which runs checks.

import type { Offer } from '../../engine/events.ts';
import type { Goal } from '../../engine/goal.ts';
import { hasTask, type State, stateOf } from '../../engine/state.ts';
import { isDone } from '../../engine/task-state.ts';
import type { GitHub } from '../../github/gh.ts';
import { readTurnedDown } from '../../github/issues.ts';
import { visibleText } from '../../github/thread.ts';
import { findStrangers } from '../../github/writers.ts';
import { readState } from '../../journal/project.ts';
import { shorten } from '../../text/text.ts';
import type { CommandOptions } from '../between-runs.ts';
import { sendBack } from '../reject/reject.ts';

const MOST_REASON = 8000;

const landedOf = (state: State, { tasks }: Offer) =>
  tasks.filter(
    (id) => hasTask(state, id) && isDone(stateOf(state, id)) && state.landings.some((one) => one.tasks.includes(id)),
  );

/** The offers whose work is still on the run's branch, each as its pull request stands now. */
export async function readOffers(github: GitHub, state: State, trusts: readonly string[]): Promise<Offer[]> {
  const offers: Offer[] = [];
  for (const offer of state.offers) {
    // We close one ourselves when another takes it in.
    const isTakenIn = state.offers.some(
      (other) => other !== offer && other.tasks.some((id) => offer.tasks.includes(id)),
    );
    if (!offer.url || isTakenIn || landedOf(state, offer).length === 0) continue;
    const remarks = await readTurnedDown(github, Number(offer.url.split('/').at(-1)));
    const strangerIn = await findStrangers(github, remarks ?? [], trusts, () => {});
    const said = remarks?.flatMap((one) => (!strangerIn(one) && !one.isMinimized && visibleText(one.body)) || []);
    offers.push({ ...offer, turnedDown: said && { reason: shorten(said.join('\n\n'), MOST_REASON) } });
  }
  return offers;
}

/** A task that is turned down is done again only if its issue is still listed. */
export function withUnwantedSkipped(goal: Goal, offers: readonly Offer[], unlisted: readonly string[]): Goal {
  const isUnwanted = (id: string) =>
    unlisted.includes(id) && offers.some((one) => one.turnedDown && one.tasks.includes(id));
  return { ...goal, tasks: goal.tasks.map((task) => (isUnwanted(task.id) ? { ...task, status: 'skipped' } : task)) };
}

/** Gives what to tell the person, if there was any. */
export async function rejectTurnedDown(options: CommandOptions, goal: string): Promise<string | undefined> {
  const state = readState(options.project, goal);
  const objections = state.offers.flatMap((offer) =>
    offer.turnedDown ? landedOf(state, offer).map((task) => ({ task, reason: offer.turnedDown?.reason || null })) : [],
  );
  return objections.length > 0 ? sendBack(options, state, objections) : undefined;
}
