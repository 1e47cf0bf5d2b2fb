import { cursor } from '../hosts/cursor.ts';
import { stopHookLimits } from '../hosts/hook-limits.ts';
import { hosts as allHosts } from '../hosts/table.ts';
import { install } from '../install/install.ts';
import { stopSecondsFor } from '../install/stop-timeout.ts';
import { Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { refuseAgent } from './find-run.ts';
import { goalArgument } from './goal-argument.ts';
import { report } from './init.ts';

/** Fits Cursor's hooks to a goal, and those of any other host that has ours. */
export async function syncHooks(name: string | undefined): Promise<void> {
  refuseAgent('sync-hooks');
  const { goal, root } = await goalArgument(name, {});
  const hosts = allHosts.filter((host) => host === cursor || stopHookLimits(root, host));
  const options = { hosts, env: cleanEnv(process.env), stopSeconds: stopSecondsFor(goal) };
  const installed = await install(new Project(root), options);
  const seconds = stopHookLimits(root, cursor)?.timeoutSeconds;
  report(`The hooks fit ${goal.id}, with no loop limit and ${seconds} s for its checks`, installed);
}
