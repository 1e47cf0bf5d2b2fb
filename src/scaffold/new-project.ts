import { mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isFolder, listIfThere } from '../files/files.ts';
import { git, tryGit } from '../git/git.ts';
import { Repository } from '../git/repository.ts';
import type { Host } from '../hosts/host.ts';
import { install } from '../install/install.ts';
import { chooseLaunch, findsUs, type Launch, vendoredLaunch, withoutHookRoot } from '../install/launch.ts';
import { vendor } from '../install/vendor.ts';
import { Project } from '../journal/project.ts';
import { type Env, findProgram } from '../process/environment.ts';
import { inline } from '../text/markdown.ts';
import { oneLine } from '../text/text.ts';
import { type Conventions, componentFiles } from './component-files.ts';
import { TEST_BUILT } from './gates.ts';
import { kebab, packageName } from './names.ts';
import { fill, inHtml, inScript, inYaml, templatesIn } from './templates.ts';
import { type Files, nearestThere, writeNew } from './write-new.ts';

interface ProjectOptions {
  name: string;
  title?: string;
  hosts: readonly Host[];
  env: Env;
}

const VENDORED = 'tools/tillgreen';

/** The conventions of templates/project. */
const conventions: Conventions = {
  folder: 'src/components',
  layout: 'file',
  kebabCase: false,
  extension: 'tsx',
  importsReact: false,
  importEnding: '',
  tests: { place: 'beside', suffix: 'test' },
  runner: 'vitest',
  globalsFrom: 'vitest',
  dom: 'jsdom',
  testingLibrary: true,
};

/** Makes a project at an absolute path. If anything fails, the path is left as it was. */
export async function newProject(target: string, options: ProjectOptions) {
  const { hosts, env } = options;
  const [name, title] = [oneLine(options.name), oneLine(options.title ?? options.name)];
  if (kebab(name) === '')
    throw new Refusal(`The name ${JSON.stringify(options.name)} has no letter or digit.`, 'Give one such as MyApp.');
  if (title === '') throw new Refusal('The title is empty.', 'Give --title some text, or leave it out.');
  refuseOccupied(target);
  if (!findProgram('git', env)) throw new Refusal('git was not found on the PATH.', 'Install it, and try again.');

  const before = listIfThere(target);
  const made = mkdirSync(target, { recursive: true });
  try {
    const root = realpathSync.native(target);
    // 1 means that a repository holds the folder and does not ignore it.
    const isInRepository = (await tryGit(['check-ignore', '--quiet', 'package.json'], { cwd: root, env })).code === 1;
    if (!isInRepository) await initRepository(root, env);
    const repo = await Repository.open(root, env);

    const launch = lastingLaunch(root, env);
    const goal = `goals/${kebab(name)}.yaml`;
    writeNew(root, projectFiles({ name, title, goal, cli: launch.cli }));
    await install(new Project(root), { hosts, env, launch });
    // The history of a repository that was there already is the user's to write.
    if (!isInRepository) {
      await repo.git(['add', '--all']);
      await repo.git(['commit', '--quiet', '--message', `Start ${name}`]);
    }
    return { root, goal, launch, committed: !isInRepository };
  } catch (error) {
    const ours = made ? [made] : listIfThere(target).filter((path) => !before.includes(path));
    for (const path of ours) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

/** A fresh clone of an empty repository is as good as an empty folder. */
function refuseOccupied(target: string): void {
  const nearest = nearestThere(target);
  const hint = 'Name a new or empty folder.';
  if (!isFolder(nearest))
    throw new Refusal(`${nearest} is there already, and is no folder. Nothing was written.`, hint);
  if (nearest === target && readdirSync(target).some((name) => name !== '.git' && name !== '.DS_Store'))
    throw new Refusal(`${target} is not empty. Nothing was written.`, hint);
}

async function initRepository(cwd: string, env: Env): Promise<void> {
  const preferred = await tryGit(['config', 'init.defaultBranch'], { cwd, env });
  await git(['init', '--quiet', `--initial-branch=${preferred.stdout.trim() || 'main'}`], { cwd, env });
}

/** The project does not depend on the package, so where its hooks would not find tillgreen it gets a copy. */
function lastingLaunch(root: string, env: Env): Launch {
  const lasting = withoutHookRoot(env);
  const launch = chooseLaunch(root, [], lasting);
  if (launch.vendored === undefined && findsUs(launch.hook, root, lasting)) return launch;
  vendor(join(root, VENDORED));
  return vendoredLaunch(VENDORED);
}

function projectFiles({ name, title, goal, cli }: Record<'name' | 'title' | 'goal' | 'cli', string>): Files {
  const values = {
    packageName: JSON.stringify(packageName(name)),
    titleInScript: inScript(title),
    titleInHtml: inHtml(title),
    titleInMarkdown: inline(title),
    goal,
    cli,
  };
  return new Map([
    ...templatesIn('project').map((file) => [file, fill(`project/${file}`, values)] as const),
    ...componentFiles('Welcome', conventions).texts,
    [TEST_BUILT, fill('test-built.mjs')],
    [goal, fill('first-goal.yaml', { title: inYaml(title) })],
  ]);
}
