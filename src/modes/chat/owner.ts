// Which chat owns the run, and which has asked for it. The hook reads this from marks, without opening a journal.

import type { HookEvent } from '../../hosts/hook-event.ts';
import { namespaces } from '../../hosts/sandbox.ts';
import { type ActiveGoal, type Claim, readMark, writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';

/** A claim waits this long for the command that it announces. */
const CLAIM_MS = 10 * 60_000;
const CLAIMING_COMMAND =
  /\btillgreen(?:\.c?js|\.cmd|@[\w.]+)?["']?\s+(start|resume)\b|\btask:(?:goal\s+(?:--\s+)?)?(start|resume)\b/;

/** The unfinished goal, if the event comes from the chat that owns it or from one of that chat's subagents. */
export function goalOfChat(
  project: Project,
  { chat, parent }: Pick<HookEvent, 'chat' | 'parent'>,
): ActiveGoal | undefined {
  const active = readMark(project, 'active');
  return active?.chats.some((id) => id === chat || id === parent) ? active : undefined;
}

export function freshClaim(project: Project): Claim | undefined {
  const claim = readMark(project, 'claim');
  return claim && Date.now() - claim.at < CLAIM_MS ? claim : undefined;
}

export function claimOf(project: Project, chat: string): Claim | undefined {
  const claim = freshClaim(project);
  return claim?.chat === chat ? claim : undefined;
}

export function stakeClaim(project: Project, { chat, host }: HookEvent, by: Claim['by'], goal?: string): void {
  if (chat !== '') writeMark(project, 'claim', { chat, host, by, goal, at: Date.now(), namespaces: namespaces() });
}

/** Notes what a tool call or a subagent's start says about who owns the run. It is cheap enough for every event. */
export function noteOwnership(project: Project, event: HookEvent): void {
  if (event.type === 'subagent-start') {
    const active = goalOfChat(project, event);
    if (active) writeMark(project, 'active', { ...active, chats: [...new Set([...active.chats, event.subagent])] });
  } else if (event.type === 'before-tool') {
    const [, command, script] = CLAIMING_COMMAND.exec(event.tool.command ?? '') ?? [];
    const by = command ?? script;
    if ((by === 'start' || by === 'resume') && freshClaim(project)?.by !== 'person') stakeClaim(project, event, by);
  }
}
