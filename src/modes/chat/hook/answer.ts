// All that is imported here loads on every tool call. What only some events need is imported where it is used.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type ChatEntry, denialEntry, entriesFor, isEcho, recordActivity } from '../../../activity/chat-record.ts';
import type { ChatSettings } from '../../../engine/goal.ts';
import { describeRefusal, messageOf, Refusal } from '../../../errors.ts';
import { realPath } from '../../../files/files.ts';
import { guard } from '../../../guard/guard.ts';
import { type HookEvent, type HookReply, OUR_PROMPT, type ToolCall } from '../../../hosts/hook-event.ts';
import { fields, isCrowded, pathIn, subjectOf } from '../../../hosts/payload.ts';
import { senderOf } from '../../../hosts/table.ts';
import { isTrusted, keepsAgentEvents, readMark, writeMark } from '../../../journal/marks.ts';
import { findProject, type Project } from '../../../journal/project.ts';
import { goalOfChat, noteOwnership } from '../owner.ts';
import { concernsLoop, isUsersMessage } from './concerns.ts';
import { foldersOf, projectOf, projectSettings } from './project.ts';

type Complain = (error: unknown) => void;

interface Delivery {
  event: HookEvent;
  project: Project;
  subject: string | undefined;
  editChannel: string | undefined;
  /** Reports an error and goes on. */
  complain: Complain;
}

/** What to print for a hook's input. `stopped` is called once a chat's stop has been dealt with. */
export async function answerHook(
  input: string,
  complain: Complain,
  stopped?: (project: Project) => Promise<void>,
): Promise<object> {
  // On Windows, Cursor sends one byte order mark, or two. They count as white space.
  const payload = fields(input.trimStart());
  const host = senderOf(payload);
  if (!host && isCrowded(input)) throw new Error('The input has over a million values, and was ignored.');
  if (!host) return {};
  const folders = foldersOf(host, payload);
  const event = host.parse(payload, pathIn(folders[0], payload.cwd)[0] ?? folders[0]);
  if (!event) return {};
  if (process.env.TILLGREEN_ROLE !== undefined) return host.format(await headless(event, folders[0]), event, payload);

  const project = projectOf(event, folders);
  if (isBareHome(project)) return {};
  const delivery = { event, project, complain, subject: subjectOf(payload), editChannel: host.editChannel?.(payload) };
  try {
    const reply = await inChat(delivery);
    if (event.type === 'stop') await stopped?.(project);
    if (event.type === 'stop' && keepsAgentEvents(project)) {
      const { writeAgentEvents } = await import('../../../activity/agent-events.ts');
      tryOrComplain(() => writeAgentEvents(project), complain);
    }
    return host.format(reply, event, payload);
  } catch (error) {
    record(delivery, [{ kind: 'error', text: error instanceof Refusal ? describeRefusal(error) : messageOf(error) }]);
    throw error;
  }
}

/** Under a headless run only the guard applies. A record written here would be committed as the agent's work. */
async function headless(event: HookEvent, folder: string): Promise<HookReply> {
  return event.type === 'before-tool' ? { deny: await guard(event.tool, { root: findProject(folder) }) } : {};
}

/** State in the home folder would make it the project of every folder beneath it that is in no repository. */
function isBareHome({ root, folder }: Project): boolean {
  const home = process.env.HOME ?? process.env.USERPROFILE;
  return !existsSync(folder) && !!home && realPath(home) === root && !existsSync(join(root, 'tillgreen.yaml'));
}

async function inChat(delivery: Delivery): Promise<HookReply> {
  const { event, project, complain } = delivery;
  const deny = event.type === 'before-tool' ? await refusal(delivery, event.tool) : undefined;
  // A refused `tillgreen start` must not make this chat the goal's owner.
  if (deny) return { deny };
  tryOrComplain(() => noteOwnership(project, event), complain);

  const edits = event.type === 'after-tool' && event.ok ? event.tool.edits : [];
  const channel = edits.length > 0 ? delivery.editChannel : undefined;
  if (channel && tryOrComplain(() => isEcho(project, event.chat, edits, channel), complain)) return {};
  record(delivery, entriesFor(event, project.root, delivery.subject));

  if (isUsersMessage(project, event))
    await (await import('../messages.ts')).noteMessage(project, event.chat).catch(complain);
  if (concernsLoop(project, event)) return (await import('./loop-events.ts')).onLoopEvent(project, event);
  if (edits.length > 0 && isTrusted(project)) {
    const { afterEdit: command } = await settingsOf(delivery);
    if (command) record(delivery, await (await import('./user-commands.ts')).afterEdit(project, event, command, edits));
  } else if (event.type === 'stop' && event.status === 'completed' && isTrusted(project)) {
    const command = readMark(project, 'active') ? undefined : (await settingsOf(delivery)).afterStop;
    if (command) record(delivery, await (await import('./user-commands.ts')).afterStop(project, command));
  }
  return event.type === 'after-tool' && !event.parent ? { context: takeNews(project, event.chat) } : {};
}

/** A host may drop this, so a message still counts as unheard, and comes again in the next prompt. */
function takeNews(project: Project, chat: string): string | undefined {
  const news = readMark(project, 'news');
  if (!Array.isArray(news) || readMark(project, 'active')?.chats[0] !== chat || !isTrusted(project)) return undefined;
  writeMark(project, 'news', undefined);
  return `${OUR_PROMPT} ${news.join('\n\n')}`;
}

/** Why the guard refuses a tool call, if it is on and does. */
async function refusal(delivery: Delivery, tool: ToolCall): Promise<string | undefined> {
  const { event, project, complain } = delivery;
  if (!tool.command && tool.edits.length === 0) return undefined;
  const active = goalOfChat(project, event);
  const { guard: rules } = active?.settings ?? (await projectSettings(project, complain));
  if (!active && !rules?.always) return undefined;
  const reason = await guard(tool, {
    root: project.root,
    goal: active?.path,
    deny: rules?.deny,
    allow: rules?.allow,
    tasks: active?.tasks,
    lossFault: async (risks) => (await import('./losses.ts')).lossFault(project, active, risks),
  });
  if (reason) record(delivery, [denialEntry(tool, project.root, reason)]);
  return reason;
}

/** A run keeps the settings that it started with. */
async function settingsOf({ event, project, complain }: Delivery): Promise<ChatSettings> {
  return goalOfChat(project, event)?.settings ?? projectSettings(project, complain);
}

/** A full disk must not switch off the guard or the loop. */
function record({ project, event, complain }: Delivery, entries: ChatEntry[]): void {
  tryOrComplain(() => recordActivity(project, event, entries), complain);
}

function tryOrComplain<T>(step: () => T, complain: Complain): T | undefined {
  try {
    return step();
  } catch (error) {
    complain(error);
    return undefined;
  }
}
