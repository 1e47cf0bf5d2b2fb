import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quietly, removeFolder } from '../files/files.ts';
import type { Argv } from '../process/confinement.ts';
import { type Env, findProgram } from '../process/environment.ts';
import { runProcess } from '../process/run-process.ts';
import { oneLine, shorten } from '../text/text.ts';
import { bubblewrap } from './bubblewrap.ts';
import { type Rule, settle } from './rules.ts';
import { seatbelt } from './seatbelt.ts';
import { enclosed, type Installed, type Lack, type System } from './system.ts';

const systems: Partial<Record<NodeJS.Platform, System>> = { linux: bubblewrap, darwin: seatbelt };

const TIMEOUT_MS = 30_000;

/** This system's sandbox, once it has allowed one write and refused another. `rules` are tried along with those two. */
export async function findSandbox(env: Env, rules: readonly Rule[] = []): Promise<Installed | Lack> {
  const system = systems[process.platform];
  if (!system) return { reason: 'tillgreen knows of none for this system', mend: 'Run it in WSL 2 or a container.' };
  const file = findProgram(system.program, env);
  if (!file) return system.missing;
  const fault = await faultOf({ system, file }, rules);
  return fault
    ? { reason: `${system.title} does not work here (${fault})`, mend: system.advise(fault) }
    : { system, file };
}

/** Whether a second sandbox can start inside the first. */
export const canNest = async (installed: Installed) => !(await faultOf(installed, [], 'nested'));

async function faultOf(installed: Installed, others: readonly Rule[], nested?: 'nested'): Promise<string | undefined> {
  const makeIn = (parent: string) => quietly(() => realpathSync(mkdtempSync(join(parent, 'tillgreen-sandbox-'))));
  const folder = makeIn(tmpdir()) ?? makeIn('/tmp');
  if (!folder) return 'there is no temporary folder to try it in';
  try {
    const closed = join(folder, 'closed');
    mkdirSync(closed);
    const rules = settle([...others, { path: folder, writable: true }, { path: closed, writable: false }]);
    let command: Argv = ['/bin/sh', '-c', 'echo >allowed; echo 2>&- >closed/refused; exit 0'];
    const { file, system } = installed;
    if (nested) command = [file, ...system.agentArgs, ...system.args(rules, folder), ...command];
    command = enclosed(installed, command, rules, folder);
    let output = '';
    const onOutput = (text: string) => {
      output += text;
    };
    const end = await runProcess({ command, cwd: folder, env: {}, timeoutMs: TIMEOUT_MS, onOutput });
    if (existsSync(join(closed, 'refused'))) return 'it allowed a write that it should refuse';
    if (end.how === 'exited' && end.code === 0 && existsSync(join(folder, 'allowed'))) return undefined;
    return end.how === 'missing' ? end.message : shorten(oneLine(output), 200) || 'it ran no command';
  } finally {
    await removeFolder(folder);
  }
}
