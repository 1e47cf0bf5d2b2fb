import { refuseUnpriced } from '../agents/choose.ts';
import { isUnfinishedChat, type State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { Journal } from '../journal/journal.ts';
import { isHeld, whyChatStalled } from '../journal/liveness.ts';
import { promptFileOf } from '../journal/project.ts';
import { handOver } from '../modes/chat/commands.ts';
import { editedSettings, IF_YOURS } from '../modes/chat/held-settings.ts';
import { currentPrompt } from '../modes/chat/reply.ts';
import { parseDuration } from '../parsing/times.ts';
import { carryOn, describeRun } from '../ui/terminal/summary.ts';
import { exitCodes } from './exit-codes.ts';
import { findRunAsPerson } from './find-run.ts';
import { follow } from './follow.ts';
import { goalArgument } from './goal-argument.ts';
import { agentsOf, type RunFlags } from './run.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { print, say } from './terminal.ts';

type WatchFlags = Pick<RunFlags, 'agent' | 'agentCommand' | 'model' | 'jobs'> & { stale?: string; once?: boolean };

export async function watch(name: string | undefined, flags: WatchFlags): Promise<void> {
  const patienceMs = flags.stale === undefined ? undefined : parseDuration(flags.stale);
  if (flags.stale !== undefined && patienceMs === undefined)
    throw new Refusal(`--stale ${flags.stale} is not a duration.`, 'Write it as 90s, 10m or 2h.');
  const { project, folder, state: first } = await findRunAsPerson('watch', name);
  const { id } = first.goal;
  const agents = agentsOf(flags);
  const { model, jobs } = flags;
  const { maxRounds, protection } = first.goal.flags ?? {};
  const edited = agents && isUnfinishedChat(first) && (await editedSettings(project, first.goal, true));
  if (edited) throw new Refusal(`${edited} has an agent's edit that nobody has approved.`, `Put it back. ${IF_YOURS}`);
  // Read now, so that a mistake shows before the user walks away, and an agent's later edit never counts.
  const headless = agents && (await goalArgument(id, { agents, model, jobs, maxRounds, protection }));
  if (headless && !first.run.ending && first.run.budgetUsd !== undefined) refuseUnpriced(headless.goal);

  const whyStale = (state: State) => {
    if (state.run.ending) return undefined;
    if (!state.chat) return isHeld(state) ? undefined : 'Its runner has gone.';
    // Someone who has pressed Stop is there, and wants no other agent to take over.
    return state.chat.aborted ? undefined : whyChatStalled(state, patienceMs);
  };
  if (!flags.once && !first.run.ending) say(`Watching ${id}.`);
  const state = await follow(new Journal(folder, 'read'), (now) => !flags.once && !now.run.ending && !whyStale(now));
  const why = whyStale(state);
  if (why === undefined) {
    print(describeRun(state));
    if (state.run.ending && state.run.ending.state !== 'done') process.exitCode = exitCodes.workLeft;
    return;
  }

  print(`The run of ${id} is stale. ${why}`);
  if (headless) {
    const from = state.chat ? await handOver(project, state) : undefined;
    say(`Carrying on headless${from ? ', from a snapshot of the working tree' : ''}.`);
    const { budgetUsd, deadline, wait } = state.run;
    process.exitCode = await runInTerminal(headless.goal, {
      root: project.root,
      from,
      allowRed: from !== undefined || state.run.allowRed,
      limits: state.chat ? undefined : { budgetUsd, deadline, wait, continues: true },
    });
    return;
  }
  const saved =
    state.chat && currentPrompt(project, state)
      ? ` The prompt to paste into a chat is in ${promptFileOf(project)}.`
      : '';
  print(`Carry on with \`${carryOn(state)}\`.${saved}`);
  process.exitCode = exitCodes.workLeft;
}
