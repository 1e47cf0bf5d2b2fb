// The project's pre-commit hook, run as a check.

import { join } from 'node:path';
import type { Program } from '../conditions/command.ts';
import { type CheckResult, type Outcome, ruleResult } from '../engine/results.ts';
import type { Repository } from '../git/repository.ts';
import { isProgram } from '../process/environment.ts';
import { quoteForSh } from '../process/shell-words.ts';
import type { Judging } from './judging.ts';

/** It runs from where the user has it, so no candidate can change it. Husky's scripts are found beside it. */
function hookOf(repo: Repository): Program | undefined {
  const file = join(repo.settingAsPath('core.hookspath', join(repo.commonDir, 'hooks')), 'pre-commit');
  const commands = [
    ...(repo.hookNames().length > 0 ? ['git -c core.hooksPath=/dev/null hook run --ignore-missing pre-commit'] : []),
    ...(isProgram(file) ? [quoteForSh(file.replaceAll('\\', '/'))] : []),
  ];
  // An alias runs as a hook does: in git's own shell, at the top of the worktree.
  const alias = `alias.pre-commit=!${commands.join(' && ')}`;
  return commands.length > 0
    ? { name: 'the pre-commit hook', argv: () => ['git', '-c', alias, 'pre-commit'] }
    : undefined;
}

/** Runs the hook, if there is one, with the candidate staged. */
export async function checkCommitHook({ state, repo, site, onto, candidate }: Judging): Promise<CheckResult[]> {
  const hook = state.goal.commitHooks !== false && candidate !== onto && hookOf(repo);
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
