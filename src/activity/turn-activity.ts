import type { AgentEvent } from '../engine/agent.ts';
import { shorten } from '../text/text.ts';
import type { ActivityItem } from '../views/activity.ts';

/** A line of a turn's log. */
export type LoggedEvent = AgentEvent & { at?: string };

const TEXT_LENGTH = 2000;

// Each agent has its own names for the same tools.
const EDITS =
  /^(?:(?:multi|notebook|search)?_?(?:edit|replace)|write|create|delete|move|(?:apply_?)?patch|str_?replace\w*|(?:write|edit|create|delete)_?file|file_change)$/i;
const SHELLS = /^(?:bash|(?:power)?shell|execute|command_execution|run_shell_command|run_terminal_cmd)$/i;

/** A tool call and its result make one item. `turn.at` is the time of events that have none of their own. */
export function turnActivity(
  events: Iterable<LoggedEvent>,
  turn: { task: string; attempt: number; at: string },
): ActivityItem[] {
  const { task, attempt } = turn;
  const items: ActivityItem[] = [];
  const open = new Map<string | undefined, ActivityItem>();
  for (const event of events) {
    const add = (kind: ActivityItem['kind'], text: string, failed = false) => {
      const item: ActivityItem = {
        at: event.at ?? turn.at,
        kind,
        text: shorten(text, TEXT_LENGTH),
        failed,
        task,
        attempt,
      };
      items.push(item);
      return item;
    };
    if (event.type === 'text' || event.type === 'output') {
      if (event.text.trim()) add(event.type === 'text' ? 'reply' : 'output', event.text);
    } else if (event.type === 'tool-call') {
      const { id, name, detail = '' } = event;
      const item = add(EDITS.test(name) ? 'edit' : SHELLS.test(name) ? 'shell' : 'tool', detail);
      item.tool = name;
      if (item.kind === 'edit') item.files = filesIn(detail);
      open.set(id, item);
    } else if (event.type === 'tool-result') {
      const call = open.get(event.id);
      open.delete(event.id);
      if (!call) continue;
      call.failed = !event.ok;
      if (event.output) call.output = shorten(event.output, TEXT_LENGTH);
    } else if (event.type === 'end') {
      add('stop', event.outcome, event.outcome !== 'finished');
    }
  }
  return items;
}

/** An edit's detail is a list of paths, or a patch that names them. */
function filesIn(detail: string): string[] {
  if (!detail.includes('\n')) return detail.split(', ').filter(Boolean);
  return [...detail.matchAll(/^\*{3} (?:Add|Update|Delete) File: (.+)$/gm)].flatMap(([, path]) => path ?? []);
}
