import { diffOf } from '../../commands/review/diff.ts';
import { stateOf } from '../../engine/state.ts';
import { exactPatch, patchLines } from '../../ui/terminal/diff.ts';
import { unstyled } from '../../ui/terminal/style.ts';
import type { TaskPatch } from '../../views/diff-lines.ts';
import { findRunAsPerson } from '../find-run.ts';
import { say } from '../terminal.ts';
import { diffStyle, page } from './pager.ts';

export async function diff(task: string, flags: { goal?: string }): Promise<void> {
  const found = await findRunAsPerson('diff', flags.goal);
  const patches = await diffOf(found, task);
  if (patches.length > 0) return showPatches(found.project.root, patches);
  const rejected = stateOf(found.state, task).rejections.at(-1)?.commit;
  say(
    `${task} has no change.${rejected ? ` \`git show ${rejected.slice(0, 8)}\` shows the one that you rejected.` : ''}`,
  );
}

export async function showPatches(root: string, patches: readonly TaskPatch[]): Promise<void> {
  const style = await diffStyle(root);
  await page(root, function* () {
    if (!process.stdout.isTTY && style === unstyled) return yield* exactPatch(patches);
    for (const line of patchLines(patches, style)) yield `${line}\n`;
  });
}
