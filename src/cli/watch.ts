import { refuseUnpriced } from '../agents/choose.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { Journal } from '../journal/journal.ts';
import { isHeld, whyChatStalled } from '../journal/liveness.ts';
import { handOver, refuseEditedSettings, savePrompt } from '../modes/chat/commands.ts';
import { parseDuration } from '../parsing/times.ts';
import { some } from '../text/text.ts';
import { describeRun } from '../ui/terminal/summary.ts';
import { carryOn } from '../views/next-commands.ts';
import { findRunAsPerson } from './find-run.ts';
import { follow } from './follow.ts';
import { goalArgument } from './goal-argument.ts';
import { agentsOf, type RunFlags } from './run-flags.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { exitCodes, print, say } from './terminal.ts';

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
  if (agents) await refuseEditedSettings(project, first);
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
    const { from, untracked = [] } = state.chat ? await handOver(project, state) : {};
    say(`Carrying on headless${from ? ', from a snapshot of the working tree' : ''}.`);
    if (untracked.length > 0) say(`It can read your untracked files, and commits none of them: ${some(untracked)}.`);
    const { budgetUsd, deadline, wait, onlyCarried } = state.run;
    process.exitCode = await runInTerminal(
      { ...headless.goal, ...(untracked.length > 0 && { untracked }) },
      {
        root: project.root,
        from,
        allowRed: from !== undefined || state.run.allowRed,
        limits: from ? undefined : { budgetUsd, deadline, wait, onlyCarried, continues: true },
      },
    );
    return;
  }
  const file = state.chat && savePrompt(project, state);
  const saved = file ? ` The prompt to paste into a chat is in ${file}.` : '';
  print(`Carry on with \`${carryOn(state)}\`.${saved}`);
  process.exitCode = exitCodes.workLeft;
}
