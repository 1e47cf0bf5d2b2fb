import { cpSync, existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createAgent, missingAgent } from '../agents/table.ts';
import { Refusal } from '../errors.ts';
import { git } from '../git/git.ts';
import { Repository } from '../git/repository.ts';
import { loadGoal } from '../goals/load-goal.ts';
import { packageRoot } from '../packages/manifest.ts';
import { cleanEnv } from '../process/environment.ts';
import { shellWord } from '../text/shell-words.ts';
import { agentsOf } from './run-flags.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { exitCodes, print, say } from './terminal.ts';

export async function demo(flags: { agent?: string; model?: string }): Promise<void> {
  if (flags.model !== undefined && flags.agent === undefined)
    throw new Refusal('The scripted agent has no model.', 'Give --agent too, or leave out --model.');
  const source = join(packageRoot(), 'demo');
  if (!existsSync(source))
    throw new Refusal('A vendored copy has no demo.', 'Run `npm run demo` in a clone of tillgreen.');
  const file = join(source, 'scripted-agent.js');
  const script = `node ${process.platform === 'win32' ? `"${file}"` : shellWord(file)}`;
  const agents = agentsOf(flags) ?? [{ kind: 'command', command: script }];
  const env = cleanEnv(process.env);
  // An unknown or missing agent is refused before the folder is made.
  for (const agent of agents) createAgent(agent);
  const missing = agents.map((agent) => missingAgent(agent, env, undefined, flags.model));
  if (missing.every(Boolean)) throw new Refusal(missing.join('\n'));

  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'tillgreen-demo-')));
  cpSync(join(source, 'project'), root, { recursive: true });
  // Where git is missing, opening the repository says so in better words.
  await git(['init', '--quiet', '--initial-branch=main'], { cwd: root, env }).catch(() => {});
  const repo = await Repository.open(root, env);
  await repo.git(['add', '--all']);
  await repo.git(['commit', '--quiet', '--message', 'Start with failing tests']);

  say(`A small project with failing tests is in ${root}`);
  say(
    flags.agent
      ? `${flags.agent} will do the work, at its usual cost.\n\n`
      : 'The agent is a script that replays prepared edits: no model, no key, no cost. The engine and the checks are real.\n\n',
  );
  const goal = loadGoal(join(root, 'goal.yaml'), { root, overrides: { agents, model: flags.model } });
  // The summary's paths, like its commands, are then for that folder.
  process.chdir(root);
  const code = await runInTerminal(goal, {
    root,
    env: { ...env, TILLGREEN_DEMO_PACE: process.stderr.isTTY ? '1' : '0' },
  });
  // Work that is left for a person is what the demo is there to show.
  process.exitCode = code === exitCodes.workLeft ? exitCodes.success : code;
  print(`\nTo try those, first: cd ${shellWord(root)}`);
}
