import { describeCondition } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { matches } from '../files/globs.ts';
import { Excerpt } from '../process/excerpt.ts';
import { runProcess } from '../process/run-process.ts';
import type { ConditionType } from './condition.ts';
import { probe } from './probe/job.ts';

const LAUNCH_MS = 120_000;

export const pageShows: ConditionType<'page_shows'> = {
  check: (page, { root, run }) => run(probe(describeCondition(page), { kind: 'page', page, root }), page.timeoutMs),
  // Any file may end up on a page, so only the goal can say that one does not.
  isTouchedBy: ({ inputs }, changed) => !inputs?.length || matches(changed, inputs),
  // Finding a browser is not enough: it may lack a library, or be a stub that only says how to install one.
  async admit(_, root, env) {
    const said = new Excerpt();
    const end = await runProcess({
      command: probe('browser', { kind: 'browser', root }).argv({}),
      cwd: root,
      env,
      timeoutMs: LAUNCH_MS,
      onOutput: (text) => said.write(text),
    });
    if (end.how === 'exited' && end.code === 0) return;
    const lines = said.text().trim().split('\n');
    // The probe's last line is the next step.
    const hint = lines.length > 1 ? lines.pop() : undefined;
    throw new Refusal(lines.join('\n') || 'page_shows needs a browser, and it did not start.', hint);
  },
  runsCode: true,
};
