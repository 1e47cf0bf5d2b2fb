import { code, fenced, list, sections } from '../text/markdown.ts';

export const DRAFT_FILE = 'goal.yaml';

export const EXAMPLE_DESCRIPTION = 'What to build, where, and how it must behave';

const EXAMPLE = `id: export-orders           # short; it names the branch
title: Export orders as CSV
jobs: 3                     # tasks at once
gates: [npm run lint]       # must pass now, and after every task
tasks:
  - id: writer
    title: Write rows as CSV
    description: ${EXAMPLE_DESCRIPTION}. Markdown.
    depends_on: []          # ids of the tasks that it builds on
    files: [src/export/**]  # where to look
    may_change: []          # existing tests or their settings, only if it must edit them
    done_when:              # all must hold; at least one must fail today
      - command_passes: npm test -- export
      - file_exists: src/export/writer.ts
      - file_contains: {path: README.md, text: Export}   # or pattern:
      - exports_symbol: {file: src/export/index.ts, symbol: writeRows}
      - component_test_passes: ExportButton   # its Vitest or Jest file alone
acceptance:                 # must pass at the end
  - command: npm run build
human_gates:                # only for what cannot be undone
  - {before: writer, question: May the orders table be migrated?}`;

/** For the agent that drafts a goal. `last` is its previous draft, if that was refused. */
export function plannerPrompt(
  wish: string,
  gates: readonly string[],
  last: { text: string; problems?: string },
): string {
  return `${sections(
    `Plan the work below for other coding agents. Read this repository first. Then write the plan to ${code(DRAFT_FILE)} in the current folder, and change nothing else.`,
    `# What the user wants\n\n${wish.trim()}`,
    `# The format\n\nThese are the only keys.\n\n${fenced(EXAMPLE, 'yaml')}`,
    `# What makes a good plan\n\n${list([
      'Each task is one commit, done by a fresh agent that sees only that task. Say in its description all that it must know.',
      "Only the checks decide whether a task is done. Give each one a check of its behaviour that fails today, with this project's own test runner. If that test does not exist yet, the task writes it: say what it must cover.",
      'Use only commands that exist here, that end by themselves and need no input. None may deploy, publish or delete anything.',
      'The gates must pass after every single task, so keep a failing test and the code that mends it in one task.',
      'Depend only on what a task really needs. Tasks that could run side by side should edit different files.',
      gates.length > 0 && `The project already has these gates, so leave that key out: ${gates.map(code).join(', ')}.`,
    ])}`,
    last.problems && `# The last draft was refused\n\n${fenced(last.problems)}`,
    last.problems && last.text && `Write it again, mended. It was:\n\n${fenced(last.text, 'yaml')}`,
  )}\n`;
}
