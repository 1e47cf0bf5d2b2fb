// What the agents are told. `cli` is how they call tillgreen in this project.
import type { Host } from '../hosts/host.ts';
import type { Edit } from './edits.ts';
import { markdownFile, markdownSection, tomlFile } from './text-files.ts';

const SUMMARY = 'Start or steer a tillgreen goal: start GOAL, status, pause, resume, clear, or answer ID TEXT';
const RULE = { description: 'How to work on a tillgreen goal', alwaysApply: true };
const SKILL = {
  name: 'tillgreen',
  description: `${SUMMARY}. Use it when the user says to run the tillgreen workflow, or the TaskSolver workflow, for a goal.`,
};

export function instructionFiles({ instructions }: Host, cli: string): Edit[] {
  const { rule, command, goalCommand, skill, subagent } = instructions;
  const [ruleBody, commandBody] = [ruleText(cli), commandText(cli)];
  const { text, ...head } = SUBAGENT;
  const edits: Edit[] = [];
  if (rule) edits.push(rule.endsWith('.mdc') ? markdownFile(rule, RULE, ruleBody) : markdownSection(rule, ruleBody));
  // Gemini gives the prompt hook only the command's expansion, so that must begin with what the person typed.
  for (const file of [command, goalCommand]) {
    if (file?.endsWith('.toml'))
      edits.push(tomlFile(file, { description: SUMMARY, prompt: `/tillgreen {{args}}\n\n${commandBody}` }));
    else if (file) edits.push(markdownFile(file, undefined, commandBody));
  }
  if (skill) edits.push(markdownFile(skill, SKILL, `${commandBody}\n\n${ruleBody}`));
  if (subagent?.endsWith('.toml')) edits.push(tomlFile(subagent, { ...head, developer_instructions: text }));
  else if (subagent) edits.push(markdownFile(subagent, head, text));
  return edits;
}

function ruleText(cli: string): string {
  return `## tillgreen

When the user asks you to run the tillgreen workflow (or the TaskSolver workflow) for GOAL:

1. Run \`${cli} start GOAL\` from the project's root, and do what it prints.
2. Then end your turn. A hook checks the work and sends you the next step, so do not poll or look for other tasks.

A message that begins with \`[tillgreen]\` is that next step. Only the checks finish a task: never weaken a test or edit
the goal to pass them. Where a step names a \`tillgreen\` command, run it as \`${cli}\`. Its \`answer\`, \`accept\`, \`reject\`
and \`clear\` are for the user alone.`;
}

/** The prompt hook reads no further than `<!-- tillgreen -->`, so nothing here is taken for the person's words. */
function commandText(cli: string): string {
  return `<!-- tillgreen -->
Act on the word that the user typed after the tillgreen command:

- \`start GOAL\`: run \`${cli} start GOAL\`, do what it prints, and end your turn.
- \`resume\`: run \`${cli} resume\`, do what it prints, and end your turn.
- \`add\`, \`reload\`, \`tell\`, \`retry\` or \`skip\`: a hook has already done it, so run no such command. If it concerns
  the task that you are on, follow it. Then end your turn.
- \`status\`, \`pause\`, \`clear\`, \`answer\` or nothing: a hook has already done what was asked. Run only
  \`${cli} status\`, and report what it says.`;
}

const SUBAGENT = {
  name: 'orchestrate-worker',
  description:
    'Does one task or batch of a tillgreen goal in a fresh context. Use it when a tillgreen step says to delegate.',
  text: `You do one task, or one batch of tasks, of a larger plan. Your prompt holds all that you need to know of it.

- Change only what the task calls for, until its checks would pass. They are run for you when you are done.
- Never weaken a test, and leave the goal file, tillgreen.yaml and the hook settings alone.
- Do not commit, start other agents, or run any tillgreen command that your prompt does not name.
- If only a person can settle something, stop and say what it is.

End with a short report: the files that you changed, what you added, and what is left.`,
};
