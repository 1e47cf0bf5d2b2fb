import type { EventOf } from '../events.ts';
import { branchOf } from '../git-names.ts';
import { type Chat, isUnfinishedChat, type State, updateRun, updateTasks } from '../state.ts';
import type { TaskState } from '../task-state.ts';
import { toRecheck } from '../task-state.ts';

// In a chat nothing is committed. Where a headless run has commits, it has snapshots of the user's working tree.

const uncut = { cut: null, aborted: false };
const unowned: Chat = {
  ...uncut,
  owner: null,
  afterHeadless: false,
  seen: '',
  seenAt: '',
  spoke: false,
  lastStop: null,
  leftAt: '',
  idleStops: 0,
};

/**
 * A goal that moves between a chat and headless has a new base: nothing that was true of the old one is kept. The same goes
 * for one that was finished in a chat and is started again, since the working tree may have changed in any way.
 */
export function chooseMode(state: State, inChat: boolean): State {
  const keepsBase = state.chat ? inChat && isUnfinishedChat(state) : !inChat;
  if (keepsBase) return updateChat(state, uncut);
  const { tasks } = updateTasks(state, 'all', (task) => ({
    ...toRecheck(task),
    commit: null,
    saved: null,
    progress: { feedback: null },
  }));
  return {
    ...state,
    chat: inChat ? { ...unowned, afterHeadless: state.chat?.afterHeadless ?? state.run.startedAt !== '' } : null,
    tasks,
    branch: inChat ? null : branchOf(state.goal.id),
    base: '',
    tip: '',
    landings: [],
    edits: [],
    active: [],
    redGates: [],
    gateTests: [],
    final: null,
    rewinding: null,
  };
}

export function reduceChat(
  state: State,
  event: EventOf<`chat-${'owned' | 'began' | 'looked' | 'entered' | 'left' | 'spoke'}`>,
): State {
  switch (event.type) {
    case 'chat-owned':
      return updateChat(state, { owner: { id: event.chat, host: event.host, activity: event.activity }, idleStops: 0 });
    case 'chat-began':
      return {
        ...updateChat(state, { seen: event.snapshot, seenAt: event.at }),
        base: event.snapshot,
        tip: event.snapshot,
      };
    case 'chat-looked':
      return updateChat(state, { ...seenBy(event), strays: event.strays });
    case 'chat-entered':
      return updateRun(updateChat(state, { ...uncut, lastStop: event.stop ?? state.chat?.lastStop ?? null }), {
        runner: event.runner,
      });
    case 'chat-left': {
      const { snapshot, cut = null, aborted = false, idleStops = 0, at } = event;
      const seen = snapshot === undefined ? {} : { seen: snapshot, seenAt: at };
      return updateRun(updateChat(state, { ...seen, cut, aborted, idleStops, leftAt: at, spoke: false }), {
        runner: null,
      });
    }
    case 'chat-spoke':
      return spoke(state, event);
  }
}

/** The user's own edits become part of what each task began with, and so are neither its work nor its fault. */
function spoke(state: State, event: EventOf<'chat-spoke'>): State {
  const { bases } = event;
  const baseOf = new Map(bases.map(({ task, base }) => [task, base]));
  const commitOf = new Map(bases.map(({ task, commit }) => [task, commit]));
  const rebased = ({ id, saved }: TaskState) => ({
    saved: saved && { ...saved, base: baseOf.get(id) ?? saved.base, commit: commitOf.get(id) ?? saved.commit },
  });
  const retired = state.retired.map((entry) => ({ ...entry, state: { ...entry.state, ...rebased(entry.state) } }));
  const next = { ...updateTasks(state, [...baseOf.keys()], rebased), retired };
  const active = state.active.map((work) => {
    const { phase } = work;
    return phase.name === 'working'
      ? { ...work, phase: { ...phase, turn: { ...phase.turn, base: baseOf.get(work.task) ?? phase.turn.base } } }
      : work;
  });
  return updateChat({ ...next, active }, { ...seenBy(event), spoke: true, idleStops: 0 });
}

/** What a partial snapshot passed over is still the agent's, and must not seem to have come after its last tool call. */
const seenBy = ({ snapshot, at, partial }: EventOf<'chat-looked' | 'chat-spoke'>) => ({
  seen: snapshot,
  ...(!partial && { seenAt: at }),
});

function updateChat(state: State, change: Partial<Chat>): State {
  return state.chat ? { ...state, chat: { ...state.chat, ...change } } : state;
}
