// The project's pre-commit hook, run as a check.

import { join } from 'node:path';
import type { Program } from '../conditions/command.ts';
import { type CheckResult, type Outcome, type Review, ruleResult } from '../engine/results.ts';
import type { Blob, Repository } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { isProgram } from '../process/environment.ts';
import { parseObject } from '../text/json.ts';
import { quoteForSh } from '../text/shell-words.ts';
import { some } from '../text/text.ts';
import type { Judging, Passing } from './judging.ts';

/** It runs from where the user has it, so no candidate can change it. Husky's scripts are found beside it. */
export function hookOf(repo: Repository, name: 'pre-commit' | 'commit-msg', argument = ''): Program | undefined {
  const file = join(repo.settingAsPath('core.hookspath', join(repo.commonDir, 'hooks')), name);
  const commands = [
    ...(repo.hookNames().length > 0 ? [`git -c core.hooksPath=/dev/null hook run --ignore-missing ${name} --`] : []),
    ...(isProgram(file) ? [quoteForSh(file.replaceAll('\\', '/'))] : []),
  ];
  // An alias runs as a hook does: in git's own shell, at the top of the worktree.
  const alias = `alias.${name}=!${commands.map((command) => `${command} ${argument}`.trim()).join(' && ')}`;
  return commands.length > 0 ? { name: `the ${name} hook`, argv: () => ['git', '-c', alias, name] } : undefined;
}

/** Runs the hook, if there is one, with the candidate staged. */
export async function checkCommitHook({ state, repo, site, onto, candidate }: Judging): Promise<CheckResult[]> {
  const hook = state.goal.commitHooks !== false && candidate !== onto && hookOf(repo, 'pre-commit');
  if (!hook || !site.stageOn) return [];
  const runOn = async (commit: string): Promise<Outcome> => {
    await site.show(commit);
    site.stageOn?.(onto);
    return site.run(hook, {});
  };
  const began = performance.now();
  const outcome = await runOn(candidate);
  const result = ruleResult('hook', outcome, Math.round(performance.now() - began));
  if (outcome.ok || outcome.rewrote) return [result];
  // One that fails in the same words with nothing staged, as for want of a program or a terminal, says nothing of the work.
  const words = ({ output = '' }: Outcome) => output.replace(/\d+/g, '');
  const beneath = await runOn(onto);
  return [
    words(beneath) === words(outcome) && beneath.output?.includes('\n') ? { ...result, tolerated: true } : result,
  ];
}

const HOOK_SETTINGS =
  /(?:^|\/)(?:\.?lefthook[\w-]*\.\w+|\.pre-commit-config\.ya?ml|\.lintstagedrc[\w.]*|lint-staged\.config\.\w+|package\.json)$/;

/** A hook manager reads its settings from the workspace. Work that passes the hook only with its edit to them is reviewed. */
export async function editedHookSettings(passing: Passing): Promise<Review | undefined> {
  const { repo, onto, candidate, changes, results } = passing;
  if (!results.some(({ key, ok }) => key === 'hook' && ok)) return undefined;
  const lintStaged = async (file: Blob | null) =>
    JSON.stringify(parseObject<{ 'lint-staged': unknown }>(await textOf(repo, file))?.['lint-staged']);
  const old = new Map<string, Blob | null>();
  for (const { path, before, after } of changes.filter((change) => HOOK_SETTINGS.test(change.path)))
    if (!path.endsWith('package.json') || (await lintStaged(before)) !== (await lintStaged(after)))
      old.set(path, before);
  if (old.size === 0) return undefined;
  const tree = await repo.editTree(await repo.treeOf(candidate), old);
  const [result] = await checkCommitHook({ ...passing, candidate: await repo.commit(tree, [onto], 'Put back\n') });
  const why = `passes the pre-commit hook only with its edit to ${some([...old.keys()])}`;
  return result && !result.ok && !result.tolerated ? { why, tests: [], tellFirst: true } : undefined;
}
