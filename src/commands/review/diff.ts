import { maskedDiff, storeOf } from '../../branch/changed-files.ts';
import { leakyFiles } from '../../engine/reviews.ts';
import { hasTask, refuseUnknownTask } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { type GitOptions, tryGit } from '../../git/git.ts';
import { filesOf, readablePatch } from '../../git/readable-patch.ts';
import { patchIn, type Repository } from '../../git/repository.ts';
import { readEvents } from '../../journal/journal.ts';
import type { FoundRun } from '../../journal/project.ts';
import { isTest } from '../../protection/patterns.ts';
import { learnSecrets } from '../../secrets/known.ts';
import type { TaskPatch } from '../../views/diff-lines.ts';
import { type History, historyOf } from '../../views/history.ts';
import { type Change, changesOf } from '../../views/report.ts';
import { refuseAgent } from '../person.ts';

/** Half of the longest string that Node can hold. */
const MOST_BYTES = 1 << 28;

/** All that a task has changed, with secrets masked: its commit, its repairs, and then what has not landed. */
export async function diffOf(
  found: FoundRun,
  task: string,
  history = historyOf(readEvents(found.folder)),
): Promise<TaskPatch[]> {
  refuseUnknownTask(found.state, task);
  return patchesOf(found, task, changesOf(found.state, history).get(task) ?? []);
}

/** A question can outlive its task in the goal, or the task's commit in git. It has kept a change of its own. */
export async function patchesToReview(
  found: FoundRun,
  task: string,
  question: string | undefined,
  history?: History,
): Promise<TaskPatch[]> {
  const { diff, shown, kind: asked } = found.state.questions.find((one) => one.question === question) ?? {};
  const kind = asked === 'review' ? 'landed' : 'unlanded';
  try {
    const patches = hasTask(found.state, task) ? await diffOf(found, task, history) : [];
    if (patches.length > 0) return testsFirst(patches, diff);
    if (shown) return testsFirst(await patchesOf(found, task, [{ kind, from: shown.onto, to: shown.candidate }]), diff);
  } catch (error) {
    if (!(error instanceof Refusal) || !diff) throw error;
  }
  return diff ? [{ kind, commit: null, files: filesOf(diff) }] : [];
}

/** The files of the diff that a person is `asked` about, in its order, then other tests, then the rest. */
function testsFirst(patches: readonly TaskPatch[], asked = ''): TaskPatch[] {
  const named = new Map(filesOf(asked).map(({ path }, at) => [path, at]));
  const last = Math.max(0, ...named.values()) + 1;
  const rank = ({ path }: { path: string }) => named.get(path) ?? (isTest(path) ? last : last + 1);
  return patches.map((patch) => ({ ...patch, files: patch.files.toSorted((a, b) => rank(a) - rank(b)) }));
}

/** Some of a task's changes, whole, with secrets masked. */
export async function patchesOf(
  { project, folder, state }: FoundRun,
  task: string,
  changes: readonly Omit<Change, 'files'>[],
): Promise<TaskPatch[]> {
  refuseAgent('diff', state);
  learnSecrets({ root: project.root, goal: state.goal });
  const store = storeOf(project.root, folder, state.chat !== null);
  const leaky = leakyFiles(state, task);
  const patches: TaskPatch[] = [];
  for (const { kind, from, to } of changes) {
    const base = from ?? `${to}~`;
    const pointer = `\`git diff ${base.replace(/(?<=^\w{12})\w+/, '')} ${to.slice(0, 12)}\``;
    const patch = await wholePatch(store, task, base, to);
    const files = filesOf(patch).map(({ path, diff }) => {
      if (!leaky.some((leak) => `/${path}`.endsWith(`/${leak}`))) return { path, diff: maskedDiff(path, diff) };
      return {
        path,
        diff: `${diff.split('\n', 1)[0]}\n\\ Left out, since it may hold a secret. ${pointer} shows it.\n`,
      };
    });
    if (Buffer.byteLength(patch) >= MOST_BYTES - 4)
      files.push({ path: '', diff: `\n\\ The rest is left out. ${pointer} shows the whole change.\n` });
    patches.push({ kind, commit: state.branch && to, files });
  }
  return patches;
}

async function wholePatch(store: GitOptions, task: string, from: string, to: string): Promise<string> {
  const patch: Repository['patch'] = (...range) => patchIn(store, ...range);
  try {
    return await readablePatch({ patch }, from, to, { maxBytes: MOST_BYTES });
  } catch (error) {
    if ((await tryGit(['cat-file', '-e', to], store)).code === 0) throw error;
    throw new Refusal(
      `Git no longer has ${to.slice(0, 8)}, which held the change of ${task}.`,
      'If you squashed or rebased it, `git log -p` shows it in your own commits.',
    );
  }
}
