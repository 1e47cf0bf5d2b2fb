import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { refuseAgent } from '../commands/person.ts';
import { portablePath } from '../files/files.ts';
import { tryGit } from '../git/git.ts';
import { defaultHosts, hostsNamed } from '../install/choose-hosts.ts';
import { launchOf } from '../install/install.ts';
import { findsUs, withoutHookRoot } from '../install/launch.ts';
import { findProject, foldersUp } from '../journal/project.ts';
import { packageRoot } from '../packages/manifest.ts';
import { cleanEnv, type Env } from '../process/environment.ts';
import { newComponents } from '../scaffold/new-component.ts';
import { newProject } from '../scaffold/new-project.ts';
import { shellWord } from '../text/shell-words.ts';
import { note, print } from './terminal.ts';

export async function project(folder: string, name: string, flags: { title?: string; host?: string }): Promise<void> {
  refuseAgent('new project');
  const env = cleanEnv(process.env);
  const hosts = flags.host === undefined ? defaultHosts(resolve(folder), env) : hostsNamed(flags.host);
  const { root, goal, launch, committed } = await newProject(resolve(folder), { name, title: flags.title, hosts, env });

  const titles = new Intl.ListFormat('en-GB').format(hosts.map(({ title }) => title));
  print(`Made a React project in ${root}, with hooks for ${titles} and a first goal.`);
  if (!committed) print('It lies in a repository that you already have, so nothing was committed.');
  if (launch.vendored) print(`tillgreen is not on your PATH, so the project has a copy in ${launch.vendored}.`);
  for (const { trustStep } of hosts) if (trustStep) print(trustStep);
  const message = committed ? 'Add the lockfile' : 'Add a React project';
  printSteps(root, ['npm install', ...(await commitSteps(root, ['.'], message, env)), runStep(launch.cli, goal)]);
}

export async function component(names: string[]): Promise<void> {
  const env = cleanEnv(process.env);
  const home = foldersUp(process.cwd()).find((folder) => existsSync(join(folder, 'package.json'))) ?? process.cwd();
  const root = findProject(home);
  const cli = commandIn(root, env);
  const { goal, files, redGates } = newComponents(root, names, home);
  print(`Wrote in ${root}:\n${files.map((file) => `  ${file}`).join('\n')}`);
  if (redGates.length > 0)
    note(`Until this goal lands, ${redGates.join(' and ')} will fail, and so stop your other goals.`);
  print(`\nEdit ${names.length > 1 ? 'each' : 'the'} test to say what you want: an agent is done when it passes.`);
  const manifest = portablePath(root, join(home, 'package.json'));
  printSteps(root, [...(await commitSteps(root, files, `Add the goal ${goal}`, env, manifest)), runStep(cli, goal)]);
}

const runStep = (cli: string, goal: string) => `${cli} run ${shellWord(goal)}`;

function printSteps(root: string, steps: readonly string[]): void {
  const way = relative(realpathSync.native(process.cwd()), root).replace(/^-/, './-');
  print(`\nNext:\n${[...(way ? [`cd ${shellWord(way)}`] : []), ...steps].map((step) => `  ${step}`).join('\n')}`);
}

/** The commands that commit the new files, which a run needs since it starts from the last commit. */
async function commitSteps(
  root: string,
  paths: readonly string[],
  message: string,
  env: Env,
  manifest = 'package.json',
): Promise<string[]> {
  const ask = async (...args: string[]) => (await tryGit(args, { cwd: root, env }).catch(() => undefined))?.code === 0;
  const [isRepository, isCommitted, hasIdentity] = await Promise.all([
    ask('rev-parse', '--git-dir'),
    ask('cat-file', '-e', `HEAD:./${manifest}`),
    ask('-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'),
  ]);
  if (!hasIdentity) note('git does not know your name. Set user.name and user.email with `git config --global`.');
  return [
    ...(isRepository ? [] : ['git init']),
    `git add ${isCommitted ? paths.map(shellWord).join(' ') : '.'}`,
    `git ${hasIdentity ? '' : '-c user.name=tillgreen -c user.email=tillgreen@localhost '}commit -m "${message}"`,
  ];
}

/** How tillgreen is typed in a project. */
function commandIn(root: string, env: Env): string {
  const { cli, hook } = launchOf(root, env);
  return findsUs(hook, root, withoutHookRoot(env))
    ? cli
    : `node ${shellWord(join(packageRoot(), 'dist/tillgreen.cjs'))}`;
}
