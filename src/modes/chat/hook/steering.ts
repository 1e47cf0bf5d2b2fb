// `add`, `reload`, `tell`, `retry` and `skip`, as a person types them into a chat.

import { join } from 'node:path';
import { record } from '../../../commands/record.ts';
import { add, type NewTask } from '../../../commands/steering/add.ts';
import { reload } from '../../../commands/steering/reload.ts';
import { retry, skip, tell } from '../../../commands/steering/task.ts';
import { type State, stateOf, workOf } from '../../../engine/state.ts';
import { Refusal } from '../../../errors.ts';
import type { FoundRun, Project } from '../../../journal/project.ts';
import { noteOnEditedGoal } from '../../../run/goal-watch.ts';
import { refuseEditedSettings } from '../commands.ts';
import { settingsOf } from '../fixed-settings.ts';
import { changedAt } from '../messages.ts';
import type { Steering } from './requests.ts';

const FLAG = /(?<=^|\s)--([\w-]+)(?:[=\s]\s*("[^"]*"|'[^']*'|“[^”]*”|(?:(?!\s--\w).)+))?/gs;

const unquoted = (text: string) => text.trim().replace(/^"([^"]*)"$|^'([^']*)'$|^“([^”]*)”$/, '$1$2$3');

/** Gives what the command prints. `isOwner`: the words were typed to the very agent that does the work. */
export async function steerFromChat(found: FoundRun, { command, words }: Steering, isOwner: boolean): Promise<string> {
  if (command === 'add') return add(found, newTaskIn(words));
  if (command === 'reload') return reload(found, refuseEditedSettings);
  const [, task = '', text = ''] = /^(\S*)\s*([\s\S]*)$/.exec(words) ?? [];
  if (task === '') throw new Refusal(`/tillgreen ${command} needs a task's id.`, 'See them with /tillgreen status.');
  if (command !== 'tell') return (command === 'skip' ? skip : retry)(found, task);
  const said = await tell(found, task, unquoted(text));
  record(found.folder, (state) => {
    const { messages, heard } = stateOf(state, task);
    const phase = workOf(state, task)?.phase;
    const isAtWork = isOwner && phase?.name === 'working' && phase.turn.role !== 'reviewer';
    return isAtWork && heard === messages.length - 1
      ? { type: 'task-heard', task, messages: messages.length }
      : undefined;
  });
  return said;
}

/** No shell has read these words, so a flag's value needs no quotes: it runs to the next flag. */
function newTaskIn(words: string): NewTask {
  const title =
    /^(?:"[^"]*"|'[^']*'|“[^”]*”)(?=\s+--|$)|^(?:(?!(?:^|\s)--(?:id|check|depends-on)\b).)*/s.exec(words)?.[0] ?? '';
  const flags = [...words.slice(title.length).matchAll(FLAG)];
  const odd = flags.find(([, name = '', value]) => !value || !['id', 'check', 'depends-on'].includes(name));
  if (odd)
    throw new Refusal(`add does not take "${odd[0]}".`, 'It takes --id ID, --check "CMD" and --depends-on TASK.');
  const valuesOf = (wanted: string) =>
    flags.flatMap(([, name, value = '']) => (name === wanted ? unquoted(value) : []));
  const dependsOn = valuesOf('depends-on').flatMap((list) => list.split(/[\s,]+/));
  return { title: unquoted(title), id: valuesOf('id').at(-1), checks: valuesOf('check'), dependsOn };
}

/** A warning, if the goal's files have been edited since the working tree was last looked at. */
export function noteOnEdits({ root }: Project, state: State): string | undefined {
  const seenAt = Date.parse(state.chat?.seenAt ?? '');
  const changed = settingsOf(state.goal, root).find((path) => changedAt(join(root, path)) > seenAt);
  return changed && !state.run.ending ? noteOnEditedGoal(state, root, changed) : undefined;
}
