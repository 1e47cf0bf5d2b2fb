// Holds a commit's message to the project's commit-msg hook, and rewords it until the hook takes it.

import { join } from 'node:path';
import { wantedBy } from '../branch/message/convention.ts';
import { type Draft, draftOf, mergeDraft, mergeMessage, type Tasks, workMessage } from '../branch/message/message.ts';
import { personOf } from '../branch/message/read-convention.ts';
import type { Program } from '../conditions/command.ts';
import { wordingOf } from '../engine/reduce/wording.ts';
import { type State, taskOf } from '../engine/state.ts';
import type { Convention, Wording } from '../engine/wording.ts';
import { readIfThere, statsOf, writeAnew } from '../files/files.ts';
import { currentBranch } from '../git/checkout.ts';
import type { Repository } from '../git/repository.ts';
import { isNotStarted } from '../process/not-found.ts';
import { mask } from '../secrets/mask.ts';
import { oneLine, shorten } from '../text/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { hookOf } from './commit-hook.ts';

/** Where git has it, and where some tools look for it whatever they are given. */
const MESSAGE_FILE = '.git/COMMIT_EDITMSG';
const MOST_TRIES = 16;
const CANNOT_RUN =
  /: (?:command )?not found|cannot find (?:module|package)|could not determine executable|missing packages|No module named|ENOENT|EROFS|ENOTFOUND|\/dev\/tty|read-only file system/i;
const TICKET = /\b(?!(?:UTF|SHA|ISO|RFC)-)[A-Z][A-Z\d]+-\d+\b|(?<!\w)#\d+\b/;

/** What a hook that gives no reason may want. Each is tried on top of what is known. */
const GUESSES: Convention[] = [
  { form: 'conventional', case: 'no capital', fullStop: false },
  { longest: 50 },
  { form: 'conventional', case: 'all lower', fullStop: false, longest: 50, scope: 'never' },
  { form: 'conventional', case: 'all lower', fullStop: false, longest: 50, scope: 'always' },
  { form: 'conventional', case: 'capital', fullStop: false, types: ['chore'] },
  { form: 'area', case: 'lower', scope: 'always' },
  { form: undefined, case: 'capital', fullStop: false, longest: 50 },
];

export function messageHookOf(repo: Repository, { goal }: State): Program | undefined {
  return goal.commitHooks === false ? undefined : hookOf(repo, 'commit-msg', MESSAGE_FILE);
}

export interface Trial {
  state: State;
  repo: Repository;
  site: Workspace;
  work: Tasks;
  candidate: string;
  onto: string;
}

type Place = Omit<Trial, 'work'>;

type Answer = { added: string[] } | { refusal: string } | { fault: string };

/** What a run has found out. */
interface Known {
  answers: Map<string, Answer>;
  /** What the hook took last, where that was not the project's convention as it was read. */
  convention?: Convention;
}

const knownOf = new WeakMap<Repository, Known>();

/**
 * Gives the `wording` that the work should have instead, which may say that the hook takes none; or the `fault` of a hook
 * that cannot run here; or neither, if the message is fine.
 */
export async function holdToHook(hook: Program, trial: Trial): Promise<{ wording?: Wording; fault?: string }> {
  const { state, work } = trial;
  const wording = wordingOf(state, work);
  if (wording.refusal) return {};
  const { id, title, description } = taskOf(state, work.task);
  const first = wording.taken ?? draftOf(state, work, wording);
  const { taken, isReworded, refusal, fault } = await findTaken(hook, trial, {
    first,
    draftIn: (convention, byTitle) =>
      draftOf(state, work, byTitle ? { ...wording, written: undefined } : wording, convention),
    messageOf: (draft) => workMessage(state, work, { taken: draft }),
    about: [title, description, id],
  });
  if (refusal !== undefined) return { wording: { ...wording, taken: undefined, refusal } };
  if (fault !== undefined) return { fault };
  return taken && (isReworded || !wording.taken) ? { wording: { ...wording, taken } } : {};
}

/** The same for the merge of the run's branch `into` the user's. */
export function holdMergeToHook(hook: Program, place: Place, into: string): Promise<Held> {
  const { state } = place;
  return findTaken(hook, place, {
    first: mergeDraft(state, into, state.run.convention),
    draftIn: (convention) => mergeDraft(state, into, convention),
    messageOf: mergeMessage,
    about: [state.goal.title, ...state.goal.tasks.map(({ title }) => title)],
  });
}

/** The ways to word one commit. */
interface Wordings {
  first: Draft;
  /** `byTitle`: without what an agent wrote. */
  draftIn(convention: Convention, byTitle?: boolean): Draft;
  messageOf(draft: Draft): string;
  /** Texts that may name its ticket. */
  about: (string | undefined)[];
}

/** Empty if the first wording is fine as it is. */
interface Held {
  taken?: Draft;
  isReworded?: boolean;
  refusal?: string;
  fault?: string;
}

async function findTaken(hook: Program, place: Place, wordings: Wordings): Promise<Held> {
  const { state, repo, site, candidate } = place;
  // The checks say what is wrong with a set-up that fails.
  if (await site.show(candidate)) return {};
  const known = knownOf.get(repo) ?? { answers: new Map<string, Answer>() };
  knownOf.set(repo, known);
  const ask = async (draft: Draft) => {
    const message = wordings.messageOf(draft);
    const answer = known.answers.get(message) ?? (await run(hook, place, message));
    known.answers.set(message, answer);
    return answer;
  };
  const adding = ({ text, trailers }: Draft, added: string[]) => ({ text, trailers: [...trailers, ...added] });

  const { first, about } = wordings;
  const answer = await ask(first);
  if ('fault' in answer) return answer;
  if ('added' in answer) return answer.added.length > 0 ? { taken: adding(first, answer.added) } : {};

  const person = personOf(repo);
  // One from the history would be another change's.
  const ticket = TICKET.exec([...about, state.goal.title, await currentBranch(repo)].join('\n'))?.[0];
  let learnt: Convention = { ...state.run.convention, ...known.convention, ...wantedBy(answer.refusal, person) };
  const tried = new Set([JSON.stringify(first)]);
  while (tried.size < MOST_TRIES) {
    const next = rewordings(wordings, learnt, ticket).find(({ draft }) => !tried.has(JSON.stringify(draft)));
    if (!next) break;
    tried.add(JSON.stringify(next.draft));
    const again = await ask(next.draft);
    if ('added' in again) {
      known.convention = next.convention;
      return { taken: adding(next.draft, again.added), isReworded: true };
    }
    if ('refusal' in again) learnt = { ...learnt, ...wantedBy(again.refusal, person) };
  }
  return answer;
}

/** The best first. */
function rewordings({ draftIn }: Wordings, learnt: Convention, ticket: string | undefined) {
  const as = (convention: Convention, byTitle = false) => ({ convention, draft: draftIn(convention, byTitle) });
  const edited = ({ convention, draft }: ReturnType<typeof as>, edit: (text: string) => string) => ({
    convention,
    draft: { ...draft, text: edit(draft.text) },
  });
  const best = as(learnt);
  const byTitle = as(learnt, true);
  const withTicket = [`${ticket}: $&`, `[${ticket}] $&`, `$& (${ticket})`, `${ticket} $&`];
  return [
    best,
    ...(ticket ? withTicket.map((form) => edited(best, (text) => text.replace(/.*/, form))) : []),
    ...GUESSES.map((guess) => as({ ...learnt, ...guess })),
    byTitle,
    edited(byTitle, (text) => text.split('\n', 1)[0] ?? ''),
  ];
}

async function run(hook: Program, { site, candidate, onto }: Place, message: string): Promise<Answer> {
  // That writes its `.git` anew, whatever the last try did there.
  await site.show(candidate);
  site.stageOn(onto);
  const file = join(site.slot.worktree.folder, MESSAGE_FILE);
  writeAnew(file, message);
  const { ok, cause, output } = await site.run(hook, {});
  if (ok) return { added: statsOf(file)?.isFile() ? addedTrailers(message, readIfThere(file)) : [] };
  const said = shorten(output.replace(message.trim(), message.split('\n', 1)[0] ?? '').trim(), 1200);
  // A hook may quote the message, whose words say nothing of the hook.
  const own = message.split('\n').reduce((rest, line) => rest.replace(line, ''), output);
  const cannotRun = cause.type !== 'exit' || isNotStarted(cause.code, own) || CANNOT_RUN.test(own);
  return cannotRun ? { fault: said } : { refusal: said };
}

/** As Gerrit's hook adds its Change-Id. */
function addedTrailers(before: string, after: string): string[] {
  const lines = after.split('\n').map((line) => oneLine(mask(line)));
  return lines
    .filter((line) => /^(?!Tillgreen-)\w+(?:-\w+)+: .{1,200}$/i.test(line) && !before.includes(line))
    .slice(0, 5);
}
