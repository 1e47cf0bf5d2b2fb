import { clearGoal } from '../../../commands/clear.ts';
import { record } from '../../../commands/record.ts';
import { answer } from '../../../commands/steering/answer.ts';
import { pause, resume } from '../../../commands/steering/pause.ts';
import { grantRetries } from '../../../commands/steering/task.ts';
import type { State } from '../../../engine/state.ts';
import type { HookEvent, HookReply } from '../../../hosts/hook-event.ts';
import { writeMark } from '../../../journal/marks.ts';
import type { Project } from '../../../journal/project.ts';
import { readState, runOf } from '../../../journal/project.ts';
import { sections } from '../../../text/markdown.ts';
import { shellWord } from '../../../text/shell-words.ts';
import { some } from '../../../text/text.ts';
import { describeRun } from '../../../ui/terminal/summary.ts';
import { claimOf, goalOfChat, stakeClaim } from '../owner.ts';
import { noteUserMessage } from '../user-edits.ts';
import { activeGoal } from '../visit.ts';
import type { Request } from './requests.ts';
import { noteOnEdits, steerFromChat } from './steering.ts';

/** Acts on what a person has typed into a chat. */
export async function prompted(project: Project, event: HookEvent, request: Request | undefined): Promise<HookReply> {
  const goal = activeGoal(project);
  const claim = (name?: string) => stakeClaim(project, event, 'person', name);
  // A later message replaces the one that asked for a start, which the person may have interrupted.
  if (!request && claimOf(project, event.chat)) writeMark(project, 'claim', undefined);
  const takesUp = ['start', 'resume', 'answer', 'reload'].includes(request?.command ?? '');
  const isOwner = goalOfChat(project, event) !== undefined;
  const edited = goal !== undefined && isOwner && !takesUp ? noteOnEdits(project, readState(project, goal)) : undefined;
  if (goal !== undefined && (takesUp || isOwner)) await noteUserMessage(project, goal);
  if (goal !== undefined && edited)
    record(project.goalFolder(goal), ({ run }) =>
      run.warnings.includes(edited) ? undefined : { type: 'warned', text: edited },
    );
  if (!request)
    return edited ? { context: `Tell the user: ${edited.replace('tillgreen reload', '/tillgreen reload')}` } : {};
  if (request.command === 'start') {
    claim(request.goal);
    return {
      context: `Run \`tillgreen start${request.goal ? ` ${shellWord(request.goal)}` : ''}\` and do what it prints, or just end your turn and you will be sent the first task.`,
    };
  }

  // The person's own words are acted on here, since the guard lets no agent do these for them.
  const id = goal ?? project.latest();
  if (id === undefined) return { context: 'No tillgreen goal is under way in this project. Tell the user.' };
  const found = runOf(project, id);
  const done = (what: string) => ({
    context: `tillgreen has ${what}, as the user asked. Run no command for that.\n\n${describeRun(readState(project, id))}`,
  });
  switch (request.command) {
    case 'status':
      return done('looked up its status');
    case 'pause':
      await pause(found, false);
      return done('paused');
    case 'resume':
      if (request.force) await grantRetries(found);
      await resume(found);
      if (goal === undefined) return done('resumed');
      claim(id);
      return {
        context:
          'Run `tillgreen resume` and do what it prints, or just end your turn and you will be sent the current task.',
      };
    case 'answer':
      await answer(found, request.question, request.text);
      if (goal !== undefined && hasWorkLeft(readState(project, id))) claim(id);
      return done('recorded the answer');
    case 'add':
    case 'reload':
    case 'tell':
    case 'retry':
    case 'skip': {
      const said = await steerFromChat(found, request, isOwner);
      const state = readState(project, id);
      const goesOnHere = state.chat && hasWorkLeft(state);
      if (goesOnHere) claim(id);
      // The agent has read the person's words itself.
      if (isOwner) writeMark(project, 'news', undefined);
      const isAtWork = isOwner && request.command === 'tell' && state.active.length > 0;
      const next = isAtWork
        ? 'If that is about your task, follow it now. Then end your turn.'
        : (goesOnHere || isOwner) && 'End your turn, and you will be sent the next step.';
      return {
        context: sections(`tillgreen has done as the user asked. Run no command for that. Tell them: ${said}`, next),
      };
    }
    case 'clear': {
      const { kept, warnings } = await clearGoal(project, id);
      const branches =
        kept.length > 0 ? [`These branches hold work that they have not taken, and stay: ${some(kept, 20)}.`] : [];
      const news = [...branches, ...warnings].join('\n');
      return {
        context: `tillgreen has cleared the run of ${id}, as the user asked. Run no command for that, and stop working on it.${news && `\n\nTell the user: ${news}`}`,
      };
    }
  }
}

/** The run has ended, and an answer may let it go on. */
function hasWorkLeft({ run: { ending } }: State): boolean {
  return ending !== null && ending.state !== 'done' && ending.state !== 'review';
}
