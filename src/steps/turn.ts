import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { LoggedEvent } from '../activity/turn-activity.ts';
import { oversee } from '../agents/oversee.ts';
import type { AgentEvent } from '../engine/agent.ts';
import { priced } from '../engine/cost.ts';
import type { Event } from '../engine/events.ts';
import { stateOf, taskOf } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import { readablePatch } from '../git/readable-patch.ts';
import { Project, rootOfGoalFolder } from '../journal/project.ts';
import { lessonsIn } from '../memory/lessons.ts';
import { Memory } from '../memory/memory.ts';
import { recall } from '../memory/recall.ts';
import { supervised } from '../process/ledger.ts';
import { Output } from '../process/output.ts';
import { notesSection, topicOf } from '../prompts/notes.ts';
import { reviewPrompt } from '../prompts/review.ts';
import { followUpFor, promptFor } from '../prompts/task.ts';
import { sections } from '../text/markdown.ts';
import type { Context } from '../workspace/context.ts';
import { withNotePost } from '../workspace/note-delivery.ts';
import { collect, OUTBOX } from '../workspace/outbox.ts';
import { Workspace } from '../workspace/workspace.ts';
import { markOpenTurn } from './capture.ts';
import { regenerate } from './prepare.ts';

const MOST_REVIEWED_BYTES = 60_000;

/** One agent turn. It reports an end whatever the agent does, also when it is cancelled. */
export async function takeTurn(context: Context, { work, turn }: StepOf<'turn'>, signal: AbortSignal): Promise<Event> {
  const { journal, pool } = context;
  const { state } = journal;
  const { task, tasks, worker } = work;
  const agent = context.agents.get(turn.agent);
  if (!agent) throw new Error(`The run has no agent ${turn.agent}`);
  if (signal.aborted) return { type: 'turn-ended', task, outcome: 'interrupted', ms: 0 };

  const place = new Workspace(context, work, signal);
  const session = turn.resume ? stateOf(state, task).session : null;
  const resume = session ? { session: session.id, usage: session.usage } : undefined;
  const isReview = turn.role === 'reviewer';
  const project = new Project(rootOfGoalFolder(journal.folder));
  const owner = { goal: state.goal.id, tasks };
  // A reviewer judges the work, not what its author thought.
  const notes = recall(
    new Memory(project, isReview ? undefined : owner),
    topicOf(tasks.map((id) => taskOf(state, id))),
  );
  const prompt = isReview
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
      : promptFor(state, work, turn.role, notes);
  for (const file of [place.promptFile, join(journal.folder, place.logName('prompt.md'))]) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, prompt);
  }
  if (!isReview) markOpenTurn(place.slot.worktree, state, { work, turn });
  const outbox = join(place.folder, OUTBOX);
  place.slot.stray = 'anything';

  const log = place.logName('agent.jsonl');
  const output = new Output(join(journal.folder, log));
  const env = {
    ...(await place.env()),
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
    output.write(`${JSON.stringify(logged(event, place.folder))}\n`);
    context.onActivity({ ...event, worker, task });
  };
  const { attempt, role, model } = turn;
  const lessons = lessonsIn(new Memory(project), tasks.map((id) => taskOf(state, id).title).join('; '));
  const runAgent = () =>
    supervised(pool.home.ledger, (marks) =>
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
          cwd: place.folder,
          env: { ...env, ...marks },
          signal,
          emit,
        },
        limits,
      ),
    );
  const address = { ...owner, root: project.root, folder: place.folder, outbox };
  const warn = (text: string) => journal.append({ type: 'warned', text });
  const end = await withNotePost(place.slot.worktree.notes, address, runAgent, warn)
    .then((ended) => {
      emit({ type: 'end', outcome: ended.outcome });
      return ended;
    })
    .finally(() => output.close());

  const questions = collect(outbox, warn).map(({ task: _task, ...question }) => question);
  if (role === 'resolver')
    await regenerate(place, stateOf(state, task).work?.conflict?.lockfiles ?? []).catch(() => false);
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
