import { join } from 'node:path';
import type { Goal } from '../../engine/goal.ts';
import { listOf, proposalsFor } from '../../goals/plans/proposals.ts';
import { typedName } from '../../parsing/read-text.ts';
import { shellWord } from '../../text/shell-words.ts';
import type { Finding } from './findings.ts';

const MOST_SHOWN = 20;

/** A plan's own verification commands. They are shown, and not tried: nobody has taken them. */
export function proposedChecks(goal: Goal, root: string): Finding[] {
  const all = listOf(proposalsFor(goal, root));
  if (all.length === 0) return [];
  const shown = [
    ...all.slice(0, MOST_SHOWN),
    ...(all.length > MOST_SHOWN ? [`and ${all.length - MOST_SHOWN} more`] : []),
  ];
  const flags = [
    ...(goal.flags?.gates ?? []).flatMap((gate) => ['--gate', gate]),
    ...(goal.tag ? ['--tag', goal.tag] : []),
  ];
  const plan = typedName(join(root, goal.path ?? ''));
  return [
    {
      level: 'note',
      text: [
        'The plan has commands that could be checks. None has run, and none will unless you take it.',
        ...shown,
      ].join('\n'),
      mend: `To take them: tillgreen import ${[plan, ...flags].map(shellWord).join(' ')} --take-checks > goal.yaml\nTo see which of them work here: tillgreen preflight goal.yaml`,
    },
  ];
}
