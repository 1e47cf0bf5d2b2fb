import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hosts as allHosts } from '../hosts/table.ts';
import type { Change } from '../install/edits.ts';
import { defaultHosts, hostsNamed } from '../install/hosts/table.ts';
import { type Installed, install, uninstall } from '../install/install.ts';
import { findProject, Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { refuseAgent } from './find-run.ts';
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
  report(`${installed.changes.length > 0 ? 'Set up' : 'Already set up'} for ${titles} in ${project.root}`, installed);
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

export function report(heading: string, { changes, gates, notes, warnings }: Installed): void {
  print(changes.length > 0 ? `${heading}:\n${list(changes)}` : `${heading}.`);
  if (gates) print(`\nGates: ${gates.join(', ') || 'none found. Add your test command to tillgreen.yaml.'}`);
  for (const note of notes) print(note);
  for (const warning of warnings) warn(warning);
}

function list(changes: readonly Change[]): string {
  return changes.map(({ action, file }) => `  ${action}  ${file}`).join('\n');
}
