// Where package managers and build tools keep what they download and build.

import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import memoize from 'memoize';
import { quietly, readIfThere } from '../files/files.ts';
import { baseFolders, homeOf } from '../files/home.ts';
import { goSetting } from '../packages/go-env.ts';
import { type Env, findProgram } from '../process/environment.ts';

type Paths = (string | undefined)[];

interface Tool {
  /** Its programs, and the files of a project that fetches it. With one of either, its folders are made if missing. */
  programs: string[];
  marks?: string[];
  folders: Paths;
  /** Lock files. */
  files?: string[];
  /** Settings and installed programs among its folders. */
  except?: string[];
  variables?: Env;
}

export interface Caches {
  /** Writable if they exist. */
  paths: string[];
  /** Those that must exist, since the tool could not make them from inside. */
  folders: string[];
  files: string[];
  except: string[];
  variables: Env;
}

/** For a command that starts in `cwd`. */
export function cachesFor(cwd: string, env: Env): Caches {
  const tools = toolsOf(cwd, env);
  const used = tools.filter(
    ({ programs, marks = [] }) =>
      marks.some((name) => existsSync(join(cwd, name))) || programs.some((name) => isInstalled(name, env)),
  );
  const absolute = (paths: Paths) => paths.filter((path): path is string => isAbsolute(path ?? ''));
  return {
    paths: absolute(tools.flatMap(({ folders, files = [] }) => [...folders, ...files])),
    folders: absolute(used.flatMap(({ folders }) => folders)),
    files: absolute(used.flatMap(({ files = [] }) => files)),
    except: absolute(tools.flatMap(({ except = [] }) => except)),
    variables: Object.assign({}, ...used.map(({ variables }) => variables)),
  };
}

const isInstalled = memoize((program: string, env: Env) => findProgram(program, env) !== undefined, {
  cacheKey: ([program, env]) => `${program}\0${env.PATH}`,
});

const accountHome = memoize(() => quietly(() => userInfo().homedir));

function toolsOf(cwd: string, env: Env): Tool[] {
  const home = homeOf(env);
  const { cache, config, data, state } = baseFolders(env);
  const isMac = process.platform === 'darwin';
  const library = (name: string) => (isMac ? join(home, 'Library', name) : undefined);
  const under = (folder: string, ...names: string[]) => names.map((name) => join(folder, name));
  const setting = (text: string, pattern: RegExp) =>
    pattern.exec(text)?.[1]?.replace(/^(?:~|\$\{(?:HOME|env\.HOME|user\.home)\})(?=\/)/, () => home);
  const assigned = (text: string, name: string) =>
    setting(text, new RegExp(`^\\s*${name}\\s*=\\s*["']?(.+?)["']?\\s*$`, 'm'));

  // Not the project's own, with which an agent could open any folder.
  const npmrc = [join(home, '.npmrc'), join(config, 'pnpm/rc')].map(readIfThere).join('\n');
  const npm = (name: string) => {
    const variable = `npm_config_${name.replace('-', '_')}`;
    return env[variable] || env[variable.toUpperCase()] || assigned(npmrc, name);
  };
  const pnpmHome = env.PNPM_HOME || (!env.XDG_DATA_HOME && library('pnpm')) || join(data, 'pnpm');
  const store = env.pnpm_config_store_dir || npm('store-dir') || join(pnpmHome, 'store');
  const go = (name: string) => goSetting(name, env);
  const goPath = go('GOPATH')?.split(delimiter)[0] || join(home, 'go');
  const cargo = env.CARGO_HOME || join(home, '.cargo');
  // Java takes the home folder from the account, not from HOME.
  const javaOptions = [env.MAVEN_ARGS, env.MAVEN_OPTS, env.GRADLE_OPTS, env.JAVA_TOOL_OPTIONS].join(' ');
  const javaHome = setting(javaOptions, /-Duser\.home=(\S+)/) ?? accountHome() ?? home;
  const mavenSettings = readIfThere(join(javaHome, '.m2/settings.xml')).replace(/<!--[\s\S]*?-->/g, '');
  const gradle = env.GRADLE_USER_HOME || join(javaHome, '.gradle');
  const named = ['UV_CACHE_DIR', 'PIP_CACHE_DIR', 'POETRY_CACHE_DIR', 'YARN_CACHE_FOLDER', 'COREPACK_HOME', 'DENO_DIR'];

  return [
    {
      programs: ['sh'],
      folders: [
        cache,
        library('Caches'),
        ...[...named, 'PRE_COMMIT_HOME', 'CCACHE_DIR', 'SCCACHE_DIR'].map((name) => env[name]),
      ],
      except: [cache, library('Caches') ?? cache].map((folder) => join(folder, 'pypoetry/virtualenvs')),
    },
    { programs: ['npm'], folders: [npm('cache') || join(home, '.npm')] },
    {
      programs: ['pnpm'],
      marks: ['pnpm-lock.yaml'],
      folders: [store, join(pnpmHome, '.tools'), join(state, 'pnpm')],
      // It cannot link from one mount to another, and would then start a store inside the workspace.
      // npm warns of the older name, so a project of npm's does not get it.
      variables: {
        pnpm_config_store_dir: store,
        ...(!existsSync(join(cwd, 'package-lock.json')) && { npm_config_store_dir: store }),
      },
    },
    {
      programs: ['yarn'],
      marks: ['.yarnrc.yml'],
      folders: [env.YARN_GLOBAL_FOLDER || join(env.XDG_DATA_HOME ? join(data, 'yarn') : join(home, '.yarn'), 'berry')],
    },
    {
      programs: ['bun'],
      folders: [env.BUN_INSTALL_CACHE_DIR || join(env.BUN_INSTALL || join(home, '.bun'), 'install/cache')],
    },
    {
      programs: ['uv'],
      folders: [env.UV_PYTHON_INSTALL_DIR || join(data, 'uv/python')],
    },
    {
      programs: ['go'],
      folders: [go('GOCACHE'), go('GOMODCACHE') || join(goPath, 'pkg/mod'), join(goPath, 'pkg/sumdb')],
    },
    {
      programs: ['cargo'],
      folders: under(cargo, 'registry', 'git'),
      files: under(cargo, '.package-cache', '.package-cache-mutate'),
    },
    {
      programs: ['mvn'],
      marks: ['mvnw'],
      folders: [
        setting(javaOptions, /-Dmaven\.repo\.local=(\S+)/) ??
          setting(mavenSettings, /<localRepository>\s*(.+?)\s*</) ??
          join(javaHome, '.m2/repository'),
      ],
    },
    { programs: [], marks: ['mvnw'], folders: [join(env.MAVEN_USER_HOME || join(home, '.m2'), 'wrapper')] },
    {
      programs: ['gradle'],
      marks: ['gradlew'],
      folders: [gradle],
      except: under(gradle, 'gradle.properties', 'init.d', 'init.gradle', 'init.gradle.kts'),
      // A daemon that is already running can write what its own starter could, which is not this workspace.
      variables: { GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false`.trim() },
    },
    // These are writable once they exist.
    {
      programs: [],
      folders: [
        ...under(
          home,
          '.ccache',
          '.nuget/packages',
          '.ivy2/cache',
          '.pub-cache/hosted',
          '.hex/packages',
          '.bundle/cache',
        ),
        ...under(home, '.pnpm-store', '.node-gyp', '.composer/cache', '.konan', '.android/cache'),
        library('Developer/Xcode/DerivedData'),
      ],
    },
  ];
}
