import { dirname, join, sep } from 'node:path';
import type { LoggedEvent } from '../activity/turn-activity.ts';
import { oversee } from '../agents/oversee.ts';
import type { Agent, AgentEvent } from '../engine/agent.ts';
import { priced } from '../engine/cost.ts';
import type { Event } from '../engine/events.ts';
import { stateOf, taskOf } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import { makeFolders, writeAnew } from '../files/files.ts';
import { readablePatch } from '../git/readable-patch.ts';
import { lessonsIn } from '../memory/lessons.ts';
import { Memory } from '../memory/memory.ts';
import { recall } from '../memory/recall.ts';
import { supervised } from '../process/ledger.ts';
import { Output } from '../process/output.ts';
import { notesSection, topicOf } from '../prompts/notes.ts';
import { followUpFor, MOST_REVIEWED_BYTES, promptFor, reviewPrompt } from '../prompts/task.ts';
import { mask } from '../secrets/mask.ts';
import { code, sections } from '../text/markdown.ts';
import { some } from '../text/text.ts';
import type { Context } from '../workspace/context.ts';
import { giveBack } from '../workspace/left-out.ts';
import { withNoteDelivery } from '../workspace/note-delivery.ts';
import { collect, OUTBOX } from '../workspace/outbox.ts';
import { Workspace } from '../workspace/workspace.ts';
import { noteOpenTurn } from './capture.ts';
import { messagesFor } from './messages.ts';
import { regenerate } from './prepare.ts';

/** By the names that the journal knows them by. */
export type Agents = ReadonlyMap<string, Agent>;

/** One agent turn. It reports an end whatever the agent does, also when it is cancelled. */
export async function takeTurn(
  context: Context,
  agents: Agents,
  { work, turn }: StepOf<'turn'>,
  signal: AbortSignal,
): Promise<Event> {
  const { state, project, folder, pool, warn } = context;
  const { task, tasks, worker } = work;
  const agent = agents.get(turn.agent);
  if (!agent) throw new Error(`The run has no agent ${turn.agent}`);
  if (signal.aborted) return { type: 'turn-ended', task, outcome: 'interrupted', ms: 0 };

  const workspace = new Workspace(context, work, signal);
  const session = turn.resume ? stateOf(state, task).progress.session : null;
  const resume = session ? { session: session.id, usage: session.usage } : undefined;
  const isReview = turn.role === 'reviewer';
  const owner = { goal: state.goal.id, tasks };
  // A reviewer judges the work, not what its author thought.
  const notes = recall(
    new Memory(project, isReview ? undefined : owner),
    topicOf(tasks.map((id) => taskOf(state, id))),
  );
  const prompt = mask(
    isReview
      ? sections(
          notesSection(notes),
          reviewPrompt(
            state,
            work,
            await readablePatch(context.repo, turn.base, turn.commit, { maxBytes: MOST_REVIEWED_BYTES }),
          ),
        )
      : resume
        ? followUpFor(state, work, notes)
        : promptFor(state, work, turn.role, notes),
  );
  for (const file of [workspace.promptFile, join(folder, workspace.logName('prompt.md'))]) {
    makeFolders(dirname(file));
    writeAnew(file, prompt);
  }
  if (!isReview) noteOpenTurn(workspace.slot.worktree, state, { work, turn });
  const outbox = join(workspace.folder, OUTBOX);
  const { leftOut } = stateOf(state, task).saved ?? {};
  if (leftOut && !isReview) await giveBack(context.repo, workspace.slot.worktree, leftOut);
  // A worktree that was prepared beside the first check has none of what that built.
  await pool.cargo.give(workspace.slot.worktree.folder);
  workspace.slot.dirty = 'anything';
  workspace.slot.ignored = undefined;

  const log = workspace.logName('agent.jsonl');
  const output = new Output(join(folder, log));
  const env = {
    ...(await workspace.env()),
    TILLGREEN_ATTEMPT: String(turn.attempt),
    TILLGREEN_ROLE: turn.role,
    TILLGREEN_MODEL: turn.model ?? '',
    TILLGREEN_OUTBOX: outbox,
  };
  const limits = {
    timeoutMs: Math.max(...tasks.map((id) => taskOf(state, id).timeoutMs ?? state.goal.timeoutMs)),
    idleMs: state.goal.idleTimeoutMs,
  };
  const emit = (event: AgentEvent) => {
    output.write(`${JSON.stringify(logged(event, workspace.folder))}\n`);
    context.onActivity({ ...event, worker, task });
  };
  const { attempt, role, model } = turn;
  const lessons = lessonsIn(new Memory(project), tasks.map((id) => taskOf(state, id).title).join('; '));
  const over = new AbortController();
  const onMessage = isReview ? undefined : messagesFor(context, tasks, over.signal);
  const runAgent = () =>
    supervised(
      pool.root.ledger,
      (marks) =>
        oversee(
          agent,
          {
            goal: state.goal.id,
            tasks,
            attempt,
            role,
            model,
            resume,
            prompt,
            lessons,
            cwd: workspace.folder,
            env: { ...env, ...marks },
            signal,
            emit,
            onMessage,
          },
          limits,
        ),
      workspace.slot.worktree.folder,
    );
  const address = { ...owner, root: project.root, folder: workspace.folder, outbox, ...context.remote };
  const end = await withNoteDelivery(workspace.slot.worktree.notes, address, runAgent, warn)
    .then((ended) => {
      emit({ type: 'end', outcome: ended.outcome });
      return ended;
    })
    .finally(() => {
      over.abort();
      output.close();
    });

  if (end.denied?.length) {
    warn(
      `In ${task}, the permissions of ${agent.name} refused it: ${some(end.denied.map(code), 5)}. If the task needs that, allow it in the agent's own settings or \`args\`.`,
    );
  }
  const questions = collect(outbox, warn).map(({ task: _task, ...question }) => question);
  if (role === 'resolver')
    await regenerate(workspace, stateOf(state, task).saved?.conflict?.lockfiles ?? []).catch(() => false);
  return {
    type: 'turn-ended',
    task,
    ...end,
    usage: priced(end.usage, state.goal.prices, [model, agent.name]),
    questions: questions.length > 0 ? questions : undefined,
    log,
  };
}

/** With its time, and with paths from the project's root, so that a file has one name in every worktree. */
function logged(event: AgentEvent, folder: string): LoggedEvent {
  const at = new Date().toISOString();
  if (event.type !== 'tool-call') return { ...event, at };
  return { ...event, detail: event.detail?.replaceAll(folder + sep, ''), at };
}
