import { dump } from 'js-yaml';
import { commandOf } from '../conditions/table.ts';
import { type Gate, type Goal, timeoutOf } from '../engine/goal.ts';
import { digestOf } from '../files/files.ts';
import { oneTaskGoal } from '../goals/load-goal.ts';
import type { Edit } from './edits.ts';

export const DEFAULTS_FILE = 'tillgreen.yaml';

const EXAMPLES = `
# agent: claude                    # for headless runs; default: the first that is installed
# jobs: 4                          # tasks at once
# check_timeout: 15m               # for each check; after raising it, run \`tillgreen init\` again

# In a chat:
# auto_resume_on_session: true     # tell a new chat about the unfinished goal
# delegate: true                   # hand each task to a worker subagent
# guard: {deny: [npm publish]}     # commands that the agent may not run
# after_edit: npx prettier --write # run on each file that the agent edits
`;

/** A first tillgreen.yaml. Its first line holds a hash of the rest, so that any clone can tell whether it was edited. */
export function defaultsFile(gates: readonly Gate[]): Edit {
  const list = gates.length > 0 ? `gates:\n${gates.map(entryOf).join('')}` : '# gates: [npm test]\n';
  const body = `# Defaults for every goal of this project. A goal file takes the same keys, and wins.

# Commands that must pass before any task counts as done.
${list}${EXAMPLES}`;
  return {
    file: DEFAULTS_FILE,
    apply: (text) => text ?? heading(body) + body,
    undo(text) {
      const [, first, rest = ''] = /^(.*\n)([\s\S]*)$/.exec(text?.replaceAll('\r\n', '\n') ?? '') ?? [];
      return first === heading(rest) ? undefined : text;
    },
  };
}

function entryOf({ run, inputs, dormant }: Gate): string {
  if (!inputs) return `  - ${run}\n`;
  const text = dump({ run, inputs, ...(dormant && { dormant }) }, { flowLevel: 1, lineWidth: -1 }).replace(
    /\n(?=.)/g,
    '\n    ',
  );
  return `${dormant ? '  # For packages that have no gate of their own, such as a new one.\n' : ''}  - ${text}`;
}

function heading(body: string): string {
  return `# Begun by \`tillgreen init\` (${digestOf(body, 8)}), and yours to edit.\n`;
}

export const LEAST_STOP_SECONDS = 3600;
const MOST_STOP_SECONDS = 24 * 3600;

/** Time for every command of the goal to reach its own time-out, as they may in the final check. */
export function stopSecondsFor({ gates, acceptance, tasks, checkTimeoutMs }: Goal): number {
  const limits = new Map([...gates, ...acceptance].map((command) => [command, checkTimeoutMs]));
  for (const condition of tasks.flatMap((task) => task.conditions)) {
    const command = commandOf(condition);
    if (command) limits.set(command, Math.max(limits.get(command) ?? 0, timeoutOf(condition, { checkTimeoutMs })));
  }
  const seconds = Math.ceil([...limits.values()].reduce((sum, ms) => sum + ms, 0) / 1000) + 60;
  return Math.min(Math.max(seconds, LEAST_STOP_SECONDS), MOST_STOP_SECONDS);
}

/** A goal that has nothing but what tillgreen.yaml gives it. */
export function defaultGoal(root: string): Goal {
  return oneTaskGoal({ text: 'defaults', checks: [] }, { root });
}
