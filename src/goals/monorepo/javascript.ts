import { join, posix } from 'node:path';
import { load } from 'js-yaml';
import picomatch from 'picomatch';
import { quietly, readIfThere } from '../../files/files.ts';
import { foldersUp } from '../../journal/project.ts';
import { workspacesOf } from '../../packages/manifest.ts';
import { scriptRunner } from '../../packages/package-managers.ts';
import { asObject, parseObject } from '../../text/json.ts';
import { shellWord } from '../../text/shell-words.ts';
import { kindOfGate, scriptNames } from '../find-gates.ts';
import type { MonorepoReader, Split } from './monorepo.ts';

interface Member {
  folder: string;
  name: string;
  scripts: Record<string, unknown>;
  needs: [name: string, version: unknown][];
}

interface Manager {
  /** The words of a command that runs one script in every package, once `options` are taken out. */
  everywhere: RegExp;
  /** Those that change neither which packages are run nor what passes. */
  options: RegExp;
  runIn(member: Member, run: string): string;
}

const managers: Record<string, Manager> = {
  npm: {
    everywhere:
      /^npm(?=.* (?:--workspaces|--?ws)\b)(?: --workspaces| --?ws)?(?: run(?:-script)?)?(?: --workspaces| --?ws)? (\w[\w:.-]*)(?: --workspaces| --?ws)?$/,
    options: /^(?:--if-present|--silent|-s)$/,
    runIn: ({ folder }, run) => `npm ${run} -w ${shellWord(folder)}`,
  },
  pnpm: {
    everywhere: /^pnpm(?=.* (?:-r|--recursive)\b)(?: -r| --recursive)?(?: run)?(?: -r| --recursive)? (\w[\w:.-]*)$/,
    options: /^--(?:if-present|color|parallel|stream|no-bail|sequential|aggregate-output|workspace-concurrency=\d+)$/,
    // With --filter, it would pass once the package has another name.
    runIn: ({ folder }, run) => `pnpm --dir ${shellWord(folder)} ${run}`,
  },
  yarn: {
    everywhere: /^yarn workspaces (?:run|foreach(?: run)?) (\w[\w:.-]*)$/,
    options: /^(?:-[Aptvi]+|--(?:all|parallel|topological(?:-dev)?|verbose|interlaced))$/,
    runIn: ({ name }, run) => `yarn workspace ${shellWord(name)} ${run}`,
  },
};

/** A script that may leave files for the packages that use this one. */
const MAY_BUILD = /&&|\b(?:build|compile)\b|\btsc\b(?!.*--noEmit)/;

/** Each package's gate repeats the root's `pretest`, which may build them all. */
const MOST_REPEATS = 3;

export const javascript: MonorepoReader = (root, files, gates) => {
  const runner = scriptRunner(foldersUp(root));
  const manager = managers[runner];
  const members = membersOf(root, files, runner);
  if (!manager || members.length === 0) return undefined;
  const top = memberAt(root, '.');
  const usedBy = ({ folder, needs }: Member) =>
    members.filter((other) => needs.some((need) => isOn(need, folder, other))).map((other) => other.folder);
  // What the root depends on is within every package's reach.
  const packages = members.map((one) => ({ folder: one.folder, uses: [...usedBy(one), ...usedBy(top)] }));
  const isUsed = ({ folder }: Member) => packages.some(({ uses }) => uses.includes(folder));

  const split = (scriptOf: (member: Member) => string | undefined, wrap = (command: string) => command) => {
    const commands = new Map<string, string>();
    for (const member of members) {
      const name = scriptOf(member);
      if (name === undefined) continue;
      const { scripts } = member;
      if (isUsed(member) && (scripts[`pre${name}`] || MAY_BUILD.test(String(scripts[name])))) return undefined;
      commands.set(member.folder, wrap(manager.runIn(member, name === 'test' ? name : `run ${name}`)));
    }
    return commands;
  };

  const splits = scriptNames(root).flatMap((name, kind): Split | [] => {
    if (name === undefined) {
      const isFree = !gates.some((gate) => kindOfGate(gate) === kind);
      const commands = isFree && split(({ folder }) => scriptNames(join(root, folder))[kind]);
      return commands ? { commands } : [];
    }
    const words = String(top.scripts[name]).trim().split(/\s+/);
    const [, each = ''] = manager.everywhere.exec(words.filter((word) => !manager.options.test(word)).join(' ')) ?? [];
    const [before, after] = [`pre${name}`, `post${name}`].map((hook) =>
      top.scripts[hook] ? [`${runner} run ${hook}`] : [],
    );
    const commands = split(
      ({ scripts }) => (each && typeof scripts[each] === 'string' ? each : undefined),
      (command) => [before, command, after].flat().join(' && '),
    );
    const whole = gates.find((gate) => [`${runner} ${name}`, `${runner} run ${name}`].includes(gate));
    const hasHooks = [before, after].flat().length > 0;
    if (!commands || !whole || (hasHooks && commands.size > MOST_REPEATS)) return [];
    return { whole, commands, readsOthers: hasHooks };
  });
  return { manifest: 'package.json', packages, splits };
};

function membersOf(root: string, files: readonly string[], runner: string): Member[] {
  const listed =
    runner === 'pnpm'
      ? { workspaces: quietly(() => load(readIfThere(join(root, 'pnpm-workspace.yaml')))) }
      : parseObject(readIfThere(join(root, 'package.json')));
  const globs = workspacesOf(listed ?? {}).map((glob) => glob.replace(/^(!?)\.\//, '$1').replace(/\/+$/, ''));
  const isIn = (folder: string, sign: string) =>
    globs.some((glob) => glob.startsWith('!') === !!sign && picomatch(glob.slice(sign.length) || '.')(folder));
  const members = files
    .filter((file) => file.endsWith('/package.json'))
    .map((file) => posix.dirname(file))
    .filter((folder) => isIn(folder, '') && !isIn(folder, '!'))
    .map((folder) => memberAt(root, folder));
  // Only Yarn's commands need a name.
  return runner === 'yarn' && members.some(({ name }) => !name) ? [] : members;
}

function memberAt(root: string, folder: string): Member {
  const manifest = parseObject(readIfThere(join(root, folder, 'package.json'))) ?? {};
  const needs = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'].flatMap((key) =>
    Object.entries(asObject(manifest[key]) ?? {}),
  );
  return { folder, name: String(manifest.name ?? ''), scripts: asObject(manifest.scripts) ?? {}, needs };
}

/** A dependency may name a package under an alias, or by its path from `folder`. */
function isOn([name, version]: Member['needs'][number], folder: string, other: Member): boolean {
  const target = String(version).replace(/^(?:workspace|file|link|portal|npm):/, '');
  return (
    name === other.name || target.startsWith(`${other.name}@`) || posix.join(folder, target, '/') === `${other.folder}/`
  );
}
