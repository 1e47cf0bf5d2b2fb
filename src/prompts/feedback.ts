// What an agent is told of its last attempt.

import { type CheckResult, describeCheck, type Review, type Topic, topicsOf } from '../engine/results.ts';
import { describeChangedTests } from '../engine/reviews.ts';
import { type State, stateOf, type Work } from '../engine/state.ts';
import type { SavedWork } from '../engine/task-state.ts';
import { code, fenced, sections } from '../text/markdown.ts';
import { firstBytes } from '../text/plain-text.ts';
import { some } from '../text/text.ts';

const MOST_OUTPUTS = 4;

/** What a prompt says differently, by where the agent works. */
export interface Place {
  /** The agent still has its earlier attempts in its conversation. */
  remembers: boolean;
  finalCheck: string;
  puttingBack: string;
  /** Where a reviewer finds the work. */
  change: string;
}

export const IN_WORKSPACE: Place = {
  remembers: false,
  finalCheck: ', in a fresh worktree where no ignored files are left over',
  puttingBack: ' (`git checkout HEAD~ -- FILE`, or delete a file that you added)',
  change: 'the commit at HEAD in this folder',
};

export const IN_CHAT: Place = {
  remembers: true,
  finalCheck: '',
  puttingBack: '',
  change: 'in the working tree, uncommitted',
};

const CUT_SHORT: Record<NonNullable<SavedWork['cutShort']>, string> = {
  timeout: 'It ran out of time and was stopped. Carry on from where it got to.',
  idle: 'It went silent and was stopped. Avoid commands that wait for input or never end.',
  failed: 'It ended with an error. Carry on from where it got to.',
  interrupted: 'The work on it was interrupted. Carry on from where it got to.',
};

const ADVICE: Record<Topic, string> = {
  edit: 'If the task does not need that edit, undo it, and make the checks pass by changing the code.',
  undoes: 'That work is done and must stay. Bring it back (`git checkout HEAD~ -- FILE`), and build on it.',
  comments: 'If the task asks for more than comments, do it.',
  ignored:
    'If those files are part of the work, move them to where git sees them, or add them with `git add --force`. If not, delete them.',
  installed: 'To undo that, delete those packages and install them again.',
  leak: 'Take that out. Code should read a secret from the environment, and an environment file or a huge file should be deleted or ignored.',
  message: 'Change no file. End your reply with a line `Commit: SUBJECT` that the hook takes, and the body under it.',
  submodule: 'Undo that (`git checkout . && git clean -fd` in the submodule), and do the task outside it.',
};

const adviceOn = (review: Review) =>
  topicsOf(review)
    .map((topic) => ADVICE[topic])
    .join(' ');

export function feedbackSection(state: State, work: Work, place: Place): string | false {
  const {
    progress: { feedback, denied },
    saved,
  } = stateOf(state, work.task);
  const refused =
    !!denied?.length &&
    `Your permissions refused ${some(denied.map(code), 10)}, and will again. If the task cannot be done without that, say so with \`tillgreen ask\`.`;
  switch (feedback?.kind) {
    case undefined:
    case 'conflict':
      return false;
    case 'observed':
      return sections('## Observation after the last step', failureList(feedback.failures, work), refused);
    case 'review':
      return sections(
        '## A reviewer sent it back',
        'The checks passed. Mend what is right in these remarks, and keep them passing:',
        feedback.remarks,
      );
    case 'first-look':
      return feedback.failures.length > 0 && sections('## What fails now', failureList(feedback.failures, work));
    case 'failed':
      return sections(
        '## The last attempt failed',
        saved?.cutShort && CUT_SHORT[saved.cutShort],
        failureList(feedback.failures, work),
        refused,
        feedback.edited.length > 0 && `It also edited protected files: ${some(feedback.edited.map(code), 20)}.`,
        saved?.patched &&
          `Edits to installed files do not count, and were undone: ${some(saved.patched.map(code), 5)}.`,
        !!saved?.leftOut?.ignored.length &&
          `Git ignores ${some(saved.leftOut.ignored.map(code), 20)}, so the checks ran without that. ${ADVICE.ignored}`,
      );
    case 'told':
      return sections(
        topicsOf(feedback.review).includes('edit')
          ? '## The last attempt changed what the tests expect'
          : '## The last attempt is not enough as it stands',
        `Its checks pass, but it ${feedback.review.why}.`,
        changedTestsSection(feedback.review),
        `${adviceOn(feedback.review)} If it is right as it is, keep it and say why: it will land, and the user will review it.`,
      );
    case 'needs-approval':
      if (feedback.review?.topics)
        return sections(
          '## The last attempt cannot land',
          `It ${feedback.review.why}.`,
          `${adviceOn(feedback.review)} If the task really needs it, keep it and say why: the user will be asked.`,
        );
      return sections(
        '## The last attempt edited protected files',
        `It cannot land with its edit to ${some(feedback.edited.map(code), 20)}. Put ${feedback.edited.length > 1 ? 'them' : 'it'} back${place.puttingBack}, and make the checks pass by changing the code. If the task really needs that edit, keep it and say why: the user will be asked.`,
        changedTestsSection(feedback.review),
        feedback.failures.length > 0 &&
          `With the approved versions put back:\n\n${failureList(feedback.failures, work)}`,
      );
  }
}

function changedTestsSection(review: Review | undefined): string | false {
  return !!review?.tests.length && fenced(firstBytes(describeChangedTests(review.tests), 8000));
}

export function failureList(failures: readonly CheckResult[], work: Work): string {
  const names = failures.map((failure) => describeCheck(failure, work.tasks));
  return sections(
    ...failures
      .slice(0, MOST_OUTPUTS)
      .map(({ output }, at) => `Failed: ${names[at]}${output ? `\n${fenced(output)}` : ''}`),
    failures.length > MOST_OUTPUTS && `Also failed: ${some(names.slice(MOST_OUTPUTS), 10)}`,
  );
}
