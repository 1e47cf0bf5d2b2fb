// The lint, type-check and test commands of a Python project.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../files/files.ts';
import { dependencyGroups, neededByTests, requirementFiles } from '../packages/python-project.ts';
import { readToml } from '../packages/toml.ts';
import { findProgram, type Variables } from '../process/environment.ts';
import { valueAt } from '../text/json.ts';
import { shellWord } from '../text/shell-words.ts';

const LOCKFILES = { uv: 'uv.lock', poetry: 'poetry.lock', pipenv: 'Pipfile.lock' };

const names = (tool: string, text: string) => new RegExp(`^[^#\\n]*\\b${tool}\\b`, 'm').test(text);

/**
 * One command, or none, for each of the three. A linter counts only if a worktree will have it: many projects configure
 * one that only pre-commit or tox installs.
 */
export function pythonGates(root: string, env: Variables): (string | undefined)[] {
  const has = (...files: string[]) => files.some((file) => existsSync(join(root, file)));
  const read = (...files: string[]) => files.map((file) => readIfThere(join(root, file))).join('\n');
  const requirements = readdirSync(root).filter((name) => /^requirements.*\.txt$/.test(name));
  const settings = read('pyproject.toml', 'setup.cfg', 'tox.ini', 'Pipfile', ...requirements);
  const [manager, lockfile] = Object.entries(LOCKFILES).find(([, file]) => has(file)) ?? [];
  const installs = lockfile ? read(lockfile) : [read(...requirementFiles(root)), ...neededByTests(root)].join('\n');

  const gate = (tool: string, args: string, ...files: string[]) => {
    if (!has(...files) && !names(tool, settings)) return undefined;
    const inCheckout = ['.venv', 'venv'].flatMap((folder) => [
      `${folder}/bin/${tool}`,
      `${folder}/Scripts/${tool}.exe`,
    ]);
    const isThere = tool === 'pytest' || findProgram(tool, env) || (!manager && has(...inCheckout));
    if (manager === 'uv') {
      const flags = uvFlags(root, tool) ?? (tool === 'pytest' ? ' --with pytest' : isThere && '');
      return typeof flags === 'string' ? `uv run --frozen${flags} ${tool}${args}` : undefined;
    }
    return isThere || names(tool, installs) ? `${manager ? `${manager} run ` : ''}${tool}${args}` : undefined;
  };

  // A path on mypy's command line overrides the project's own choice of files.
  const mypy = valueAt(readToml(join(root, 'pyproject.toml')), 'tool', 'mypy');
  const choosesFiles =
    ['files', 'packages', 'modules'].some((key) => valueAt(mypy, key)) ||
    /^\[mypy\]\s(?:(?!^\[)[\s\S])*?^(?:files|packages|modules)\s*=/m.test(read('mypy.ini', '.mypy.ini', 'setup.cfg'));
  // pytest collects from every folder, and a submodule's tests are another project's, with its own dependencies.
  const submodules = read('.gitmodules').match(/(?<=^\s*path\s*=\s*)\S.*/gm) ?? [];
  const ignored = submodules.map((path) => ` --ignore=${shellWord(path.trim())}`).join('');
  return [
    gate('ruff', ' check .', 'ruff.toml', '.ruff.toml') ?? gate('flake8', '', '.flake8'),
    gate('mypy', choosesFiles ? '' : ' .', 'mypy.ini', '.mypy.ini') ?? gate('pyright', '', 'pyrightconfig.json'),
    gate('pytest', ignored, 'pytest.ini', 'conftest.py', 'tests/conftest.py'),
  ];
}

/** What `uv run` needs in order to have the tool, if the project depends on it. */
function uvFlags(root: string, tool: string): string | undefined {
  const toml = readToml(join(root, 'pyproject.toml'));
  const usual = [valueAt(toml, 'tool', 'uv', 'default-groups') ?? 'dev'].flat();
  const always = [valueAt(toml, 'project', 'dependencies'), valueAt(toml, 'tool', 'uv', 'dev-dependencies')].flat();
  if (names(tool, always.join('\n'))) return '';
  const flags = dependencyGroups(root)
    .filter(({ entries }) => names(tool, entries.join('\n')))
    .map(({ kind, name }) => (kind === 'group' && usual.includes(name) ? '' : ` --${kind} ${name}`));
  return flags.includes('') ? '' : flags[0];
}
