import { Refusal } from '../errors.ts';
import { readIfThere } from '../files/files.ts';
import { loadChatGoal } from '../goals/carry-on.ts';
import { isSandboxed } from '../hosts/sandbox.ts';
import { type Beginning, writeMark } from '../journal/marks.ts';
import { Project, promptFileOf } from '../journal/project.ts';
import { beginInChat } from '../modes/chat/begin.ts';
import { freshClaim } from '../modes/chat/owner.ts';
import { currentPrompt, startPhrase, whyNoTask } from '../modes/chat/reply.ts';
import { exitCodes } from './exit-codes.ts';
import { goalArgument, type PlanFlags, planOverrides } from './goal-argument.ts';
import { print, say } from './terminal.ts';

export async function start(
  name: string | undefined,
  flags: PlanFlags & { id?: string; maxRounds?: string; protection?: string; allowRed?: boolean },
): Promise<void> {
  const { id, maxRounds, protection, allowRed } = flags;
  const { goal, root } = await goalArgument(name, { ...planOverrides(flags), id, maxRounds, protection }, loadChatGoal);
  await beginAndShow(new Project(root), { goal, how: 'start', allowRed });
}

/** Begins a goal in a chat or takes it up, and prints what the agent is to do now. */
export async function beginAndShow(project: Project, beginning: Beginning): Promise<void> {
  const claim = freshClaim(project);
  if (isSandboxed(claim?.namespaces)) {
    if (!claim) {
      throw new Refusal(
        "This command runs in an agent's sandbox, and no hook has seen it, so nothing would check the work.",
        'The user must install the hooks with `tillgreen init`, and approve them in the host.',
      );
    }
    writeMark(project, 'claim', { ...claim, deferred: beginning });
    print('A hook takes it from here, outside this sandbox. If no task follows, change nothing and end your turn.');
    return;
  }

  const state = await beginInChat(project, beginning);
  const { ending, rounds, warnings } = state.run;
  if (ending?.state === 'stopped' && ending.reason === 'gate' && rounds === 0) {
    // The second try, with the flag, is still the same chat's.
    if (claim) writeMark(project, 'claim', { ...claim, by: 'resume' });
    throw new Refusal(
      ending.detail,
      'Mend it first. If mending it is part of the goal, run `tillgreen start --allow-red`.',
    );
  }
  const prompt = currentPrompt(project, state);
  if (prompt === undefined) {
    print(whyNoTask(state));
    if (ending && ending.state !== 'done') process.exitCode = exitCodes.workLeft;
    return;
  }

  for (const warning of warnings) say(`Warning: ${warning}`);
  if (beginning.how === 'resume' && !claim) {
    // The saved prompt begins with the words that hand a chat the run.
    print(readIfThere(promptFileOf(project)));
    say(`\nThat prompt is also in ${promptFileOf(project)}. Paste it into a chat to carry on there.`);
    return;
  }
  print(prompt);
  if (!state.chat?.owner) {
    say(
      `\nNo chat owns this run, so no hook will carry it on. With the hooks of \`tillgreen init\` in place, type into one: ${startPhrase(state)}`,
    );
  }
}
