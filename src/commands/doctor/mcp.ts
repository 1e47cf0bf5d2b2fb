import { join } from 'node:path';
import { readExactly } from '../../install/edits.ts';
import { hostsInUse } from '../../install/hosts/table.ts';
import { HOW_TO_INSTALL } from '../../install/install.ts';
import { findsOurServer, isOurServer, SERVER_ON_PATH } from '../../install/launch.ts';
import type { Env } from '../../process/environment.ts';
import { type Finding, fine, note, orProblem, warning } from './finding.ts';

export async function checkMcp(root: string, env: Env): Promise<Finding[]> {
  const findings = hostsInUse(root, env).map(({ name, title, mcp }) =>
    orProblem(() => {
      const { file, entryIn } = mcp(SERVER_ON_PATH);
      const entry = entryIn(readExactly(join(root, file), file));
      if (entry === undefined) return [note(`${title}: not registered.`, `Run \`tillgreen init --host ${name}\`.`)];
      if (!isOurServer(entry)) return [note(`${title}: the entry in ${file} is your own, and was not checked.`)];
      return findsOurServer(entry, root, env)
        ? [fine(`${title}: registered in ${file}.`)]
        : [warning(`${title}: the command in ${file} cannot find tillgreen.`, HOW_TO_INSTALL)];
    }),
  );
  const all = (await Promise.all(findings)).flat();
  return all.length > 0 ? all : [note('It is not registered; agents can use the commands instead.')];
}
