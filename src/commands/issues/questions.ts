// Questions go to their issues as comments, and the replies come back as answers.

import type { State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { Declined, GitHub } from '../../github/gh.ts';
import { readIssue } from '../../github/issues.ts';
import { askingsOf } from '../../github/question-comments.ts';
import { threadOf } from '../../github/thread.ts';
import { findStrangers } from '../../github/writers.ts';
import { type Project, runOf } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { oneLine, shorten, some } from '../../text/text.ts';
import { answer } from '../steering/answer.ts';
import { tell } from '../steering/task.ts';
import type { Reading } from './read.ts';

export function refuseCommentWithoutIssues({ id, issues }: State['goal']): void {
  if (!issues) throw new Refusal(`--comment is for a goal of issues, and ${id} is none.`, 'Leave it out.');
}

/** Asks on each blocked task's issue, unless that has been done. An issue that takes no comment holds up no other. */
export async function postQuestions({ root }: Project, state: State, say: (text: string) => void): Promise<void> {
  const { goal } = state;
  const env = cleanEnv(process.env);
  learnSecrets({ root, env, goal });
  const askings = askingsOf(state);
  if (!goal.issues || askings.length === 0) return;
  const github = await GitHub.open({ cwd: root, env }, goal.issues.repository);
  const failures = new Map<string, Refusal>();
  for (const { issue: number, key, comment } of askings) {
    try {
      const issue = await readIssue(github, number);
      const strangerIn = await findStrangers(github, [issue], goal.issues.trusts, () => {});
      if (issue.state === 'CLOSED' || threadOf(issue, strangerIn).replies.has(key)) continue;
      await github.rest('POST', `issues/${number}/comments`, { body: comment });
      say(`Asked on ${issue.url}`);
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      failures.set(`#${number}`, error);
    }
  }
  const [first] = failures.values();
  if (first) throw new Refusal(`Could not ask on ${some([...failures.keys()])}. ${first.message}`, first.hint);
}

/** Records the replies to what is still being asked. */
export async function takeReplies(
  project: Project,
  { goal, threads }: Pick<Reading, 'goal' | 'threads'>,
  say: (text: string) => void,
) {
  for (const { task, issue, question, key } of askingsOf(runOf(project, goal.id).state)) {
    const reply = threads.get(issue)?.replies.get(key)?.join('\n\n');
    if (!reply) continue;
    const found = runOf(project, goal.id);
    try {
      await (question ? answer(found, question, reply) : tell(found, task, reply));
      say(`Took the reply on #${issue}: ${shorten(oneLine(reply), 100)}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(`The reply on #${issue} was not taken. ${error.message}`);
    }
  }
}
