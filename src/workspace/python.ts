// A workspace's Python. Its layer is a virtual environment that borrows the user's packages, and takes every install.

import { existsSync, lutimesSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  foldersUpTo,
  isInside,
  listIfThere,
  portablePath,
  quietly,
  readIfThere,
  realPath,
  removeFolder,
} from '../files/files.ts';
import { packageRoot } from '../packages/manifest.ts';
import { type Command, isManifest } from '../packages/package-managers.ts';
import {
  dependenciesOf,
  neededByTests,
  packagesOf,
  projectName,
  requirementFiles,
} from '../packages/python-project.ts';
import { type Env, findProgram } from '../process/environment.ts';
import { runProcess } from '../process/run-process.ts';
import { parseObject } from '../text/json.ts';
import { shellWord } from '../text/shell-words.ts';
import { counterpart, type Move } from './moved-paths.ts';
import type { Place } from './place.ts';
import { isVirtualEnvironment, LAYER, MANAGED, sitesOf } from './python-folders.ts';
import { isCompiled } from './tool-made.ts';

const BIN = process.platform === 'win32' ? 'Scripts' : 'bin';
const USUAL_NAMES = ['.venv', 'venv'];
const PROJECT_FILE = /^(?:pyproject\.toml|setup\.(?:py|cfg))$/;
const PYTHON_FILE = /\.(?:py|ipynb)$|^(?:pyproject\.toml|setup\.cfg|Pipfile|requirements.*\.txt|(?:tox|pytest)\.ini)$/;
/** Each of these would send an install, or a command, to an environment of the user's. */
const LEADS_ELSEWHERE =
  /^(?:VIRTUAL_ENV(?:_PROMPT)?|CONDA_(?:PREFIX|DEFAULT_ENV)|UV_(?:PROJECT_ENVIRONMENT|SYSTEM_PYTHON)|PIP_(?:PYTHON|PREFIX|TARGET)|POETRY_ACTIVE|PIPENV_(?:ACTIVE|IGNORE_VIRTUALENVS|CUSTOM_VENV_NAME))$/;
const LAYER_TIMEOUT_MS = 120_000;

const interpreterOf = (folder: string) =>
  ['python3', 'python'].map((name) => findProgram(name, { PATH: join(folder, BIN) })).find(Boolean);

/** A project with no manifest yet is taken for Python if the user has a virtual environment active. */
export function usesPython({ names }: Place, env: Env): boolean {
  return [...names].some((name) => PYTHON_FILE.test(name)) || (!!env.VIRTUAL_ENV && ![...names].some(isManifest));
}

/** The folders of the workspace that hold a Python project. */
export function pythonProjects({ files }: Place): string[] {
  return [...new Set(files.filter((file) => PROJECT_FILE.test(basename(file))).map((file) => dirname(file)))];
}

interface Layer {
  folder: string;
  /** The interpreter that lends its packages. */
  lender: string;
}

export class Python {
  readonly #place: Place;
  /** The first is the one that is active. */
  readonly #layers: Layer[];
  readonly #managesInProject: boolean;
  #unbuilt: string[] = [];
  #compiles = false;
  /** The user's Python has never had this project installed, so it may lack its dependencies too. */
  #isAbsent = false;

  /**
   * `copied` are the checkout's virtual environments that were to be copied. `mayMakeOne` says that set-up may make its
   * own, which a layer in the same place would stand in the way of.
   */
  constructor(place: Place, env: Env, { copied, mayMakeOne }: { copied: readonly string[]; mayMakeOne: boolean }) {
    this.#place = place;
    const inCheckout = [...usualIn(place.root, place.from), ...copied];
    const onPath = findProgram('python3', env) ?? findProgram('python', env);
    const isChosen = onPath && (isVirtualEnvironment(dirname(dirname(onPath))) || isCondaActive(env));
    const lender =
      (env.VIRTUAL_ENV && interpreterOf(env.VIRTUAL_ENV)) ||
      (isChosen ? onPath : (inCheckout.map(interpreterOf).find(Boolean) ?? onPath));
    // Where the user has it in the checkout, their commands may name it by its path.
    const home = lender && dirname(dirname(lender));
    const mirrored = [...new Set([...(home && !mayMakeOne && isVirtualEnvironment(home) ? [home] : []), ...copied])];
    const mirrors = mirrored.flatMap((theirs) => {
      const [folder, python] = [counterpart(theirs, place), interpreterOf(theirs)];
      return folder && python ? [{ folder, lender: python }] : [];
    });
    const isMirrored = !lender || mirrors.some((layer) => layer.lender === lender);
    this.#layers = [...(isMirrored ? [] : [{ folder: join(place.to, LAYER), lender }]), ...mirrors];
    const locks = ['poetry.lock', 'Pipfile.lock'].map((name) => readIfThere(join(place.folder, name)));
    this.#managesInProject = existsSync(join(place.root, '.venv')) || !locks.some((lock) => lock.includes('"flake8"'));
  }

  /** What must stay out of commits, from the workspace's top. */
  get folders(): string[] {
    const { folder, to } = this.#place;
    const usual = foldersUpTo(folder, to).map((above) => join(above, '.venv'));
    return [...usual, join(to, MANAGED), ...this.#layers.map((layer) => layer.folder)].map((path) =>
      portablePath(to, path),
    );
  }

  /** From each virtual environment of the user's to the layer that stands in for it. */
  get moves(): Move[] {
    return this.#layers
      .map(({ lender, folder }) => ({ from: dirname(dirname(lender)), to: folder }))
      .filter(({ from }) => isVirtualEnvironment(from));
  }

  /** Makes the layers that are missing. Gives the reason if an environment of the user's cannot be borrowed. */
  async makeLayers(env: Env, signal: AbortSignal): Promise<string | undefined> {
    const { from, to, root } = this.#place;
    for (const layer of [...this.#layers]) {
      const { folder, lender } = layer;
      if (isVirtualEnvironment(folder)) continue;
      // A commit may have put a link in its way.
      if (!isInside(realPath(folder), to)) return `${portablePath(to, folder)} leads out of the worktree.`;
      const named = pythonProjects(this.#place).map((project) => [projectName(project), project]);
      const given = { folder, checkout: from, workspace: to, projects: Object.fromEntries(named.reverse()) };
      const said = { stdout: '', stderr: '' };
      const end = await runProcess({
        command: [lender, '-B', join(packageRoot(), 'python', 'layer.py'), JSON.stringify(given)],
        // A version manager chooses the interpreter by the folder.
        cwd: existsSync(root) ? root : from,
        env: { ...env, PYTHONPATH: '' },
        timeoutMs: LAYER_TIMEOUT_MS,
        signal,
        onOutput(text, stream) {
          said[stream] += text;
        },
      });
      const made =
        end.how === 'exited' &&
        parseObject<Record<'unbuilt' | 'absent', string[]>>(said.stdout.trim().split('\n').at(-1) ?? '');
      if (made) {
        this.#unbuilt = [...new Set([...this.#unbuilt, ...made.unbuilt])];
        if (layer === this.#layers[0]) this.#isAbsent = made.absent.includes(this.#place.folder);
        continue;
      }
      await removeFolder(folder);
      signal.throwIfAborted();
      if (isVirtualEnvironment(dirname(dirname(lender))) || isCondaActive(env))
        return `${said.stderr.trim()}\nThe packages of ${lender} cannot be borrowed. Mend or deactivate that environment.`;
      // The system's may be a stub, or a shim for a version that is not installed.
      this.#layers.splice(this.#layers.indexOf(layer), 1);
    }
    return undefined;
  }

  /** The environment that set-up or an agent has made. */
  get #made(): string | undefined {
    const { folder, to } = this.#place;
    const candidates = [...usualIn(folder, to), ...listIfThere(join(to, MANAGED)).filter(isVirtualEnvironment)];
    return candidates.find((candidate) => !this.#layers.some((layer) => layer.folder === candidate));
  }

  /** Leaves only the layer, after an install that failed halfway. */
  async fallBack(): Promise<void> {
    const made = this.#made;
    if (made) await removeFolder(made);
  }

  /** `setup` is the set-up command that will get them. */
  variables(env: Env, setup?: string): Env {
    const [made, layer] = [this.#made, this.#layers[0]?.folder];
    // Poetry, Pipenv and `uv venv && uv pip install` would fill an active layer, and not an environment of their own.
    const active = made ?? (setup === undefined || /maturin|VIRTUAL_ENV/.test(setup) ? layer : undefined);
    const isUsers = (entry: string) => isVirtualEnvironment(dirname(entry)) && !isInside(entry, this.#place.to);
    const lent = this.#layers.map(({ lender }) => realPath(dirname(lender)));
    const rest = (env.PATH ?? '')
      .split(delimiter)
      .filter((entry) => !(lent.includes(realPath(entry)) && isUsers(entry)));
    // A command that makes .venv goes on to use it.
    const first = [made ?? join(this.#place.folder, '.venv'), layer].flatMap((folder) =>
      folder ? join(folder, BIN) : [],
    );
    const inProject = String(this.#managesInProject);
    const managed = join(this.#place.to, MANAGED);
    const kept = Object.entries(env).filter(
      ([name, value]) =>
        !LEADS_ELSEWHERE.test(name) && !(name === 'UV_PYTHON' && isAbsolute(value) && isInEnvironment(value)),
    );
    return {
      ...Object.fromEntries(kept),
      ...(active && { VIRTUAL_ENV: active }),
      PATH: [...new Set([...first, ...rest])].join(delimiter),
      PIP_USER: '0',
      POETRY_VIRTUALENVS_CREATE: 'true',
      POETRY_VIRTUALENVS_IN_PROJECT: inProject,
      POETRY_VIRTUALENVS_PATH: managed,
      PIPENV_VENV_IN_PROJECT: inProject,
      PIPENV_VERBOSITY: '-1',
      WORKON_HOME: managed,
    };
  }

  /** What the layer cannot borrow. pip asks no index for what the lender has, so these pass offline where it has all. */
  installs(): Command[] {
    const { folder, root } = this.#place;
    const layer = this.#layers[0]?.folder;
    if (!layer) return [];
    const files = requirementFiles(folder);
    const lacking = this.#isAbsent ? neededByTests(folder) : [];
    const known = dependenciesOf(root).filter((dependency) => !lacking.includes(dependency));
    const added = dependenciesOf(folder).filter((dependency) => !known.includes(dependency));
    if (added.length > 0) {
      writeFileSync(join(layer, 'added-dependencies.txt'), added.join('\n'));
      files.push(portablePath(folder, join(layer, 'added-dependencies.txt')));
    }
    const pip = (flag: string, paths: string[], ...more: string[]) => {
      const words = ['pip', 'install', '--retries', '2', ...more, ...paths.flatMap((path) => [flag, path])];
      return paths.length > 0 ? [{ command: words.map(shellWord).join(' '), cwd: folder, isOptional: true }] : [];
    };
    // A package under src/ cannot be imported from the project's folder.
    const isOutOfReach = this.#isAbsent && packagesOf(folder).some((name) => existsSync(join(folder, 'src', name)));
    const unbuilt = [...this.#unbuilt, ...(isOutOfReach ? [folder] : [])].map(
      (project) => `./${portablePath(folder, project)}`,
    );
    return [...pip('-r', files), ...pip('-e', unbuilt, '--no-deps')];
  }

  /** Whether the project is installed as a copy, which goes stale with every change to its code. */
  get holdsCopyOfProject(): boolean {
    return this.#ownInstalls().some(({ isEditable }) => !isEditable);
  }

  /** Whether set-up has ever compiled an extension of the project's here. */
  get compiles(): boolean {
    return this.#compiles;
  }

  /** After set-up. `built` is what that left in the tree. Some backends put an extension in the environment instead. */
  noteBuilt(built: readonly string[]): void {
    const recorded = () => this.#ownInstalls().flatMap(({ info }) => readIfThere(join(info, 'RECORD')).split(','));
    this.#compiles ||= built.some(isCompiled) || recorded().some(isCompiled);
  }

  /** Before set-up runs again. Gives `built` less what must go, since a build may take that for up to date. */
  outdate(built: readonly string[]): string[] {
    // uv builds a project again only if one of these is newer than its last build.
    for (const file of this.#place.files.filter((path) => PROJECT_FILE.test(basename(path))))
      quietly(() => lutimesSync(file, new Date(), new Date()));
    return built.filter((path) => !isCompiled(path) && basename(path) !== 'build');
  }

  /** The records of the packages that were installed from this workspace. */
  #ownInstalls(): { info: string; isEditable: boolean }[] {
    const environment = this.#made ?? this.#layers[0]?.folder;
    return sitesOf(environment ?? join(this.#place.to, LAYER))
      .flatMap(listIfThere)
      .filter((path) => path.endsWith('.dist-info'))
      .flatMap((info) => {
        const direct = parseObject<DirectUrl>(readIfThere(join(info, 'direct_url.json')));
        const isOwn = direct?.url?.startsWith(pathToFileURL(this.#place.to).href);
        return isOwn ? { info, isEditable: !!direct?.dir_info?.editable } : [];
      });
  }
}

interface DirectUrl {
  url?: string;
  dir_info?: { editable?: boolean };
}

/** The virtual environments under a usual name, from `folder` up to `top`. */
function usualIn(folder: string, top: string): string[] {
  return foldersUpTo(folder, top)
    .flatMap((above) => USUAL_NAMES.map((name) => join(above, name)))
    .filter(isVirtualEnvironment);
}

/** Conda activates `base` in every shell, which says nothing of this project. */
const isCondaActive = (env: Env) => !!env.CONDA_PREFIX && env.CONDA_DEFAULT_ENV !== 'base';

const isInEnvironment = (path: string) => [path, dirname(dirname(path))].some(isVirtualEnvironment);
