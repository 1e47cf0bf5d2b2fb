// `tillgreen status --json` as a small program: loading this file runs it. Status bars and scripts call it in a loop,
// and the command line's parser alone takes as long as all of this.

import { isBranchAsLeft } from '../branch/as-left.ts';
import { currentStatus } from '../journal/liveness.ts';
import { findProject, Project } from '../journal/project.ts';
import { spellUnseen } from '../text/text.ts';
import { write } from './descriptors.ts';
import { lookIn } from './project-runs.ts';

const json = latestStatus();
if (json) write(1, json);
else void import('./main.ts');

/** Undefined where the whole command must search further, ask git, or say what is wrong. */
function latestStatus(): string | undefined {
  try {
    const run = lookIn(new Project(findProject(process.cwd())), undefined);
    if (!run || !isBranchAsLeft(run.project.root, run.state)) return undefined;
    return spellUnseen(`${JSON.stringify(currentStatus(run.state), null, 2)}\n`);
  } catch {
    return undefined;
  }
}
