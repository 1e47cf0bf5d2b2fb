import fs from 'node:fs';
import path from 'node:path';
import { hosts } from '../../src/hosts/table.ts';
import { install, uninstall } from '../../src/install/install.ts';
import { Project } from '../../src/journal/project.ts';

export const settingsFiles = {
  cursor: '.cursor/hooks.json',
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
};
export const allHosts = Object.keys(settingsFiles);
export const everyHost = ['--host', allHosts.join(',')];

/** Every file and folder under `folder`, but git's own, with its bytes. */
export function contents(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  const read = (file) => (fs.lstatSync(file).isFile() ? fs.readFileSync(file, 'latin1') : null);
  return Object.fromEntries(names.map((name) => [name, read(path.join(folder, name))]));
}

export function stopHook(box, root = box.repo) {
  return JSON.parse(box.read(path.join(root, settingsFiles.cursor))).hooks.stop.at(-1);
}

/** What a clone lacks. */
export function forgetInstall(box) {
  fs.rmSync(box.path('.tillgreen'), { recursive: true });
}

const optionsFor = (box, names) => ({ hosts: hosts.filter(({ name }) => names.includes(name)), env: box.env });

/** What `init` does, in this process. */
export function init(box, names = ['cursor']) {
  return install(new Project(box.repo), { ...optionsFor(box, names), defaults: true });
}

/** What `init --remove` does, in this process. */
export function remove(box, names = allHosts) {
  return uninstall(new Project(box.repo), optionsFor(box, names));
}
