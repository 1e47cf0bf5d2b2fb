import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type State, taskOf } from '../../engine/state.ts';
import { type HookReply, OUR_PROMPT } from '../../hosts/hook-event.ts';
import { isHeld } from '../../journal/liveness.ts';
import { type Project, promptFileOf } from '../../journal/project.ts';
import { Memory } from '../../memory/memory.ts';
import { recall } from '../../memory/recall.ts';
import { chatPrompt } from '../../prompts/chat.ts';
import { topicOf } from '../../prompts/notes.ts';
import { mask } from '../../secrets/mask.ts';
import { safeName } from '../../text/safe-name.ts';
import { describeRun } from '../../ui/terminal/summary.ts';
import { briefFileOf } from './reviewer.ts';

/** Much past this, Codex drops the middle of a follow-up, and Cursor the whole of a tool's added context. */
const SAFE_LENGTH = 8000;

/** The prompt for the tasks at hand, which is also saved to a file. */
export function currentPrompt(project: Project, state: State): string | undefined {
  const notesFor = (tasks: readonly string[]) =>
    recall(new Memory(project, { goal: state.goal.id, tasks }), topicOf(tasks.map((id) => taskOf(state, id))));
  const briefFile = (task: string) => relative(project.root, briefFileOf(project, state, task));
  const text = state.paused || state.run.ending || isHeld(state) ? undefined : chatPrompt(state, notesFor, briefFile);
  if (text === undefined) return undefined;
  const prompt = mask(text);
  const file = promptFileOf(project);
  // Pasted into a new chat, the phrase hands that chat the run.
  writeFileSync(file, `${startPhrase(state)}\n\n${prompt}\n`);
  keepPrompt(project, state, prompt);
  const pointer = prompt.length > SAFE_LENGTH ? ` (If this looks cut, read ${relative(project.root, file)}.)` : '';
  return `${OUR_PROMPT}${pointer} ${prompt}`;
}

/** Where a headless turn's prompt lies, for the dashboard. A turn keeps the first that it was given. */
function keepPrompt(project: Project, { goal, active }: State, prompt: string): void {
  for (const { task, phase } of active) {
    if (phase.name !== 'working') continue;
    const folder = join(project.goalFolder(goal.id), 'logs', safeName(task));
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `${phase.turn.seq}-prompt.md`), prompt, { flag: 'wx' });
    } catch {
      // It is there already. If it cannot be written, the agent must still get its task.
    }
  }
}

export function startPhrase({ goal }: Pick<State, 'goal'>): string {
  const name = goal.path ?? goal.id;
  return `Run the tillgreen workflow for ${/\s/.test(name) ? `"${name}"` : name}`;
}

/** What the agent is told when it has no task to do. */
export function whyNoTask(state: State): string {
  return isHeld(state) ? 'The checks are running. End your turn, and you will be sent the result.' : describeRun(state);
}

export function nextStepAsContext(project: Project, state: State): string {
  const prompt = currentPrompt(project, state);
  if (prompt === undefined) return `${whyNoTask(state)}\nTell the user.`;
  if (prompt.length <= SAFE_LENGTH) return prompt;
  return `${OUR_PROMPT} Your task is in ${relative(project.root, promptFileOf(project))}, below its first line.`;
}

export function replyToStop(project: Project, state: State): HookReply {
  return state.run.ending ? { notice: describeRun(state) } : { followUp: currentPrompt(project, state) };
}
