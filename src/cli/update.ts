import { isUpdated, restackOnHead, runAfterRestack } from '../commands/update.ts';
import { openReviews } from '../engine/state.ts';
import { readState } from '../journal/project.ts';
import { count } from '../text/text.ts';
import { findRunAsPerson } from './find-run.ts';
import { goalArgument } from './goal-argument.ts';
import { withProgress } from './progress.ts';
import { agentsOf, type RunFlags } from './run-flags.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { exitCodes, print, say, warn } from './terminal.ts';

type Flags = Pick<RunFlags, 'agent' | 'agentCommand' | 'model' | 'resume'>;

export async function update(name: string | undefined, { resume, ...flags }: Flags): Promise<void> {
  const { project, state: before } = await findRunAsPerson('update', name);
  // By its id, so that it keeps the flags of its run.
  const { goal, root } = await goalArgument(before.goal.id, { agents: agentsOf(flags), model: flags.model });
  let needsRun = false;
  await withProgress(project, async (options) => {
    const { text, state } = await restackOnHead(options, goal);
    for (const warning of state.run.warnings) if (!before.run.warnings.includes(warning)) warn(warning);
    needsRun = !isUpdated(state);
    if (needsRun) return say(text);
    const reviews = openReviews(state).length;
    const next = reviews > 0 ? `, after ${count(reviews, 'open review')}` : '';
    print(state.tip === before.tip ? text : `${text} It passes there.\n\`tillgreen accept\` takes it${next}.`);
  });
  if (!needsRun) return;
  const code = await runInTerminal(goal, { root, resume, ...runAfterRestack(before) });
  const isOver = code === exitCodes.workLeft && isUpdated(readState(project, goal.id));
  process.exitCode = isOver ? exitCodes.success : code;
}
