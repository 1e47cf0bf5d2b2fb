import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { refuseAgent } from '../commands/person.ts';
import { portablePath } from '../files/files.ts';
import { cursor } from '../hosts/cursor.ts';
import { stopHookLimits } from '../hosts/hook-limits.ts';
import { hosts as allHosts } from '../hosts/table.ts';
import { defaultHosts, hostsNamed } from '../install/choose-hosts.ts';
import { stopSecondsFor } from '../install/defaults-file.ts';
import type { Change } from '../install/edits.ts';
import { type Installed, install, uninstall } from '../install/install.ts';
import { vendoredProgram } from '../install/launch.ts';
import { vendor as copyPackage, vendorInto } from '../install/vendor.ts';
import { findProject, Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { goalArgument } from './goal-argument.ts';
import { print, warn } from './terminal.ts';

export interface InitFlags {
  host?: string;
  remove?: boolean;
  scripts?: boolean;
}

export async function init({ host, remove, scripts }: InitFlags): Promise<void> {
  refuseAgent('init');
  const named = host === undefined ? undefined : hostsNamed(host);
  const project = new Project(findProject(process.cwd()));
  const env = cleanEnv(process.env);
  if (remove) {
    const changes = uninstall(project, { hosts: named ?? allHosts, env, scripts });
    print(
      changes.length > 0 ? `Removed from ${project.root}:\n${list(changes)}` : `Nothing to remove in ${project.root}.`,
    );
    return;
  }

  const hosts = named ?? defaultHosts(project.root, env);
  const installed = await install(project, { hosts, env, scripts, defaults: true });
  const titles = new Intl.ListFormat('en-GB').format(hosts.map(({ title }) => title));
  printInstalled(
    `${installed.changes.length > 0 ? 'Set up' : 'Already set up'} for ${titles} in ${project.root}`,
    installed,
  );
  const steps = [
    ...(installed.changes.length > 0 ? ['Commit these files, so that your team has them too.'] : []),
    ...hosts.flatMap(({ trustStep }) => trustStep ?? []),
    ...(existsSync(join(project.root, 'goal.yaml'))
      ? []
      : ['Write goal.yaml, or have it drafted: tillgreen plan "TEXT" --out goal.yaml']),
    'In a new chat, say: Run the tillgreen workflow for goal.yaml',
  ];
  print(`\nNext:\n${steps.map((step) => `  ${step}`).join('\n')}`);
}

function printInstalled(heading: string, { changes, gates, notes, warnings }: Installed): void {
  print(changes.length > 0 ? `${heading}:\n${list(changes)}` : `${heading}.`);
  if (gates) print(`\nGates: ${gates.join(', ') || 'none found. Add your test command to tillgreen.yaml.'}`);
  for (const note of notes) print(note);
  for (const warning of warnings) warn(warning);
}

function list(changes: readonly Change[]): string {
  return changes.map(({ action, file }) => `  ${action}  ${file}`).join('\n');
}

/** Fits Cursor's hooks to a goal, and those of any other host that has ours. */
export async function syncHooks(name: string | undefined): Promise<void> {
  refuseAgent('sync-hooks');
  const { goal, root } = await goalArgument(name, {});
  const hosts = allHosts.filter((host) => host === cursor || stopHookLimits(root, host));
  const options = { hosts, env: cleanEnv(process.env), stopSeconds: stopSecondsFor(goal) };
  const installed = await install(new Project(root), options);
  const seconds = stopHookLimits(root, cursor)?.timeoutSeconds;
  printInstalled(`The hooks fit ${goal.id}, with no loop limit and ${seconds} s for its checks`, installed);
}

export function vendor(folder: string): void {
  const target = resolve(folder);
  printVendored(copyPackage(target), target, process.cwd());
}

export function syncVendor(folder: string): void {
  const project = resolve(folder);
  const { target, moved, ...copy } = vendorInto(project);
  if (moved) print(`TaskSolver's own copy is now ${moved}. Take out what is yours, and delete it.`);
  printVendored(copy, target, project);
}

function printVendored({ version, updated }: ReturnType<typeof copyPackage>, target: string, project: string): void {
  const program = vendoredProgram(portablePath(project, target) || '.', 'tillgreen');
  print(`${updated ? `Updated ${target} to tillgreen ${version}` : `Copied tillgreen ${version} to ${target}`}.
To have the hooks use it, run this in the project: ${program} init`);
}
