// Each workspace runs its own code, with real virtual environments, installers and cargo.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import { fileTask, findProgram, packageRoot, test } from '../support/sandbox.js';

const TOOLS = ['uv==0.14.0', 'poetry==2.5.4', 'pipenv==2027.0.0'];
const tools = path.join(packageRoot, '.real', TOOLS.join('-').replaceAll('==', '-'));
const BACKENDS = { setuptools: 'setuptools.build_meta', hatchling: 'hatchling.build' };

const pyproject = (
  backend,
) => `[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["six"]
[project.scripts]\nprice = "shop:main"\n[build-system]\nrequires = ["${backend}"]\nbuild-backend = "${BACKENDS[backend]}"\n`;
const shop = (price) => `import six\ndef main():\n    print(${price})\n`;

function withPython(box, skip, files) {
  if (!findProgram('python3')) skip('python3 is not installed');
  if (!fs.existsSync(path.join(tools, 'bin', 'pipenv'))) {
    execFileSync('python3', ['-m', 'venv', tools]);
    execFileSync(path.join(tools, 'bin', 'pip'), ['install', '-q', ...TOOLS]);
  }
  fs.symlinkSync(fs.realpathSync(path.join(tools, 'bin', 'python')), path.join(box.bin, 'python3'));
  for (const name of ['uv', 'poetry', 'pipenv'])
    fs.symlinkSync(path.join(tools, 'bin', name), path.join(box.bin, name));
  const leadsToIndex = /^(?:PIP_(?:CERT|INDEX_URL)|UV_DEFAULT_INDEX|SSL_CERT_FILE|REQUESTS_CA_BUNDLE)$/;
  Object.assign(box.env, Object.fromEntries(Object.entries(process.env).filter(([name]) => leadsToIndex.test(name))));
  box.commit({ '.gitignore': '__pycache__\n*.egg-info\nbuild\n.venv\n', ...files });
}

function sh(box, command) {
  const { code, output } = box.exec(['sh', '-c', command]);
  expect(code, output).toBe(0);
  return output;
}

/** Makes the user's environment, and gives a function that asserts that it is as it was. */
function activate(box, install, venv = path.join(box.home, 'venv')) {
  sh(box, `uv venv -q ${venv}`);
  Object.assign(box.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${box.env.PATH}` });
  sh(box, install);
  const look = () => sh(box, `find ${venv} -type f ! -name '*.pyc' -printf '%p %T@\\n' | sort`);
  const before = look();
  return () => expect(look()).toBe(before);
}

/** The task passes only if `command` runs the workspace's code. */
function raisesPrice(box, command, { file = 'src/shop/__init__.py', after = '', ...settings } = {}) {
  const tasks = [{ id: 'a', done_when: [{ command_passes: `${command} | grep -x 2` }] }];
  box.goal({ ...settings, max_retries_per_task: 0, tasks });
  box.agent(`set -e; sed -i 's/(1)/(2)/' ${file}; ${after}`);
  const result = box.run(0);
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe(file);
  return result;
}

test.for([
  ['a path', 'hatchling', 'src/shop/__init__.py', '-e .'],
  ['an import hook', 'setuptools', 'shop/__init__.py', '-e .'],
  ['a plain copy', 'hatchling', 'src/shop/__init__.py', '.'],
])("the user's environment lends all but the project, installed as %s", ([, backend, file, what], { box, skip }) => {
  withPython(box, skip, { 'pyproject.toml': pyproject(backend), [file]: shop(1) });
  const unchanged = activate(box, `uv pip install -q ${what}`);
  Object.assign(box.env, { PIP_NO_INDEX: '1', UV_OFFLINE: '1' });
  raisesPrice(box, 'price', { file });
  expect(box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']).stdout).toContain(
    'shop from the workspace',
  );
  unchanged();
});

test.for(['pip', 'uv pip'])("an agent's and set-up's `%s install -e .` stay in the workspace", (pip, { box, skip }) => {
  withPython(box, skip, { 'pyproject.toml': pyproject('hatchling'), 'src/shop/__init__.py': shop(1) });
  const unchanged = activate(box, 'uv pip install -q six', box.path('.venv'));
  raisesPrice(box, 'price', { sandbox: 'off', setup: `${pip} install -e .`, after: `${pip} install -e .` });
  unchanged();
});

test.for([
  ['uv', 'uv lock -q', 'pip install -e .'],
  ['poetry', 'poetry lock -q', ''],
  [
    'pipenv',
    `printf '[packages]\\nshop = {path = ".", editable = true}\\n' >Pipfile; uv pip install -q pip; pipenv lock`,
    '',
  ],
])('%s installs into an environment of the workspace', ([tool, lock, after], { box, skip }) => {
  withPython(box, skip, { 'pyproject.toml': pyproject('hatchling'), 'src/shop/__init__.py': shop(1) });
  const unchanged = activate(box, lock);
  raisesPrice(box, `price >/dev/null && ${tool} run price`, { after });
  unchanged();
});

test("a project that the user's Python has never had is installed, with what its tests need", ({ box, skip }) => {
  const groups = '[dependency-groups]\ntest = ["iniconfig"]\ndocs = ["no-such-package-for-docs"]\n';
  withPython(box, skip, { 'pyproject.toml': pyproject('hatchling') + groups, 'src/shop/__init__.py': shop(1) });
  const unchanged = activate(box, 'true');
  raisesPrice(box, 'python -c "import iniconfig, shop; shop.main()"');
  unchanged();
});

test("a command that names the user's environment by its full path runs the workspace's code", ({ box, skip }) => {
  withPython(box, skip, { 'pyproject.toml': pyproject('hatchling'), 'src/shop/__init__.py': shop(1) });
  activate(box, 'uv pip install -q -e .');
  raisesPrice(box, `. ~/venv/bin/activate && ${box.home}/venv/bin/price`);
});

const EXTENSION = {
  'pyproject.toml': pyproject('setuptools'),
  'setup.py': `from setuptools import *
setup(packages=["shop", "shop.fast"], ext_modules=[Extension("shop.fast.prices", ["prices.c"])])\n`,
  'shop/__init__.py': 'def main():\n    from .fast.prices import price\n    print(price)\n',
  'shop/fast/__init__.py': '',
  'price.h': '#define PRICE (1)\n',
  'prices.c': `#include <Python.h>\n#include "price.h"
static PyModuleDef prices = {PyModuleDef_HEAD_INIT, "prices"};
PyMODINIT_FUNC PyInit_prices(void) {
  PyObject *module = PyModule_Create(&prices);
  PyModule_AddIntConstant(module, "price", PRICE);
  return module;
}\n`,
};

test.for([
  ['pip', 'uv pip install -q -e .', {}],
  ['uv', 'uv lock -q', {}],
  ['a command', 'uv pip install -q setuptools', { setup: 'python setup.py build_ext --inplace' }],
])('an extension that %s compiled is built again when its source changes', ([, install, settings], { box, skip }) => {
  if (!findProgram('gcc')) skip('gcc is not installed');
  withPython(box, skip, { ...EXTENSION, '.gitignore': '__pycache__\n*.egg-info\nbuild\n.venv\n*.so\n' });
  for (const name of ['gcc', 'as', 'ld']) fs.symlinkSync(findProgram(name), path.join(box.bin, name));
  box.env.CC = 'gcc';
  activate(box, install);
  box.commit({});
  raisesPrice(box, 'python -c "import shop; shop.main()"', { file: 'price.h', ...settings });
});

test("a uv.lock that holds its writer's own settings is no obstacle", ({ box, skip }) => {
  withPython(box, skip, { 'pyproject.toml': pyproject('hatchling'), 'src/shop/__init__.py': shop(1) });
  sh(box, 'uv lock -q --resolution lowest-direct --upgrade-package "six>=1.16"');
  box.commit({});
  expect(raisesPrice(box, 'uv run -q --frozen price').stderr).toContain('`uv sync --locked` fails');
});

test('requirements.txt is installed, and is no obstacle offline', ({ box, skip }) => {
  withPython(box, skip, { 'requirements.txt': 'six\n', 'shop.py': `${shop(1)}main()\n` });
  const unchanged = activate(box, 'true');
  raisesPrice(box, 'python shop.py', { file: 'shop.py' });
  unchanged();
  sh(box, 'uv pip install -q six');
  box.commit({ 'requirements.txt': 'six\ngunicorn\n' });
  box.goal({ id: 'offline', gates: ['python shop.py'], tasks: [{ id: 'b', done_when: [{ file_exists: 'b' }] }] });
  const { stdout } = box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet'], {
    env: { PIP_NO_INDEX: '1' },
  });
  expect(stdout).toContain("only your own Python's packages");
});

function withCargo(box, skip) {
  const cargo = findProgram('cargo') ?? skip('cargo is not installed');
  const RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup');
  for (const name of ['cc', 'ld', 'as']) fs.symlinkSync(findProgram(name), path.join(box.bin, name));
  Object.assign(box.env, { RUSTUP_HOME, PATH: `${box.env.PATH}:${path.dirname(cargo)}` });
}

test("cargo starts with the dependencies built, and never with a neighbour's crate", ({ box, skip }) => {
  withCargo(box, skip);
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  box.write({
    [`${box.root}/dep/Cargo.toml`]: crate('dep'),
    [`${box.root}/dep/build.rs`]: 'fn main() {}\n',
    [`${box.root}/dep/src/lib.rs`]: 'pub const ONE: i32 = 1;\n',
    '.gitignore': 'target\n',
    'Cargo.toml': `${crate('shop')}[dependencies]\ndep = { git = "file://${box.root}/dep" }\n`,
    'src/main.rs': 'fn main() { println!("{} {}", dep::ONE, env!("CARGO_MANIFEST_DIR")); }\n',
  });
  sh(box, 'cd ../dep && git init -q && git add . && git commit -qm dep && cd ../repo && cargo fetch -q');
  const tasks = ['a', 'b'].map((id) => fileTask(id));
  box.goal({ jobs: 2, max_retries_per_task: 0, gates: ['[ "$(cargo run -q)" = "1 $PWD" ]'], tasks });
  box.agent('signal $T; await a; await b; ls target/debug/shop >"$NOTES/had-$T"; cargo build 2>$T.txt');
  box.run(0);
  const second = ['a', 'b'].find((id) => box.note(`had-${id}`) === '');
  expect(box.landed(`${second}.txt`).match(/Compiling \w+/g)).toEqual(['Compiling shop']);
});

test("cargo leaves the target folder in the user's settings alone", ({ box, skip }) => {
  withCargo(box, skip);
  box.write({
    [path.join(box.home, '.cargo/config.toml')]: '[build]\ntarget-dir = "shared"\n',
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/main.rs': 'fn main() { println!("{}", i32::from(1)); }\n',
  });
  sh(box, 'cargo build -q');
  raisesPrice(box, 'cargo run -q', { file: 'src/main.rs', sandbox: 'off' });
  expect(sh(box, '~/shared/debug/shop')).toBe('1\n');
});

test('two tasks that each change poetry.lock both land', ({ box, skip }) => {
  const groups = '[tool.poetry.group.a.dependencies]\n#a\n\n\n\n[tool.poetry.group.b.dependencies]\n#b\n';
  withPython(box, skip, {
    'pyproject.toml': `[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.9"\n${groups}`,
  });
  sh(box, 'poetry lock -q');
  const needs = (id, name) => ({ id, done_when: [{ command_passes: `python -c "import ${name}"` }] });
  box.goal({ jobs: 2, max_retries_per_task: 0, tasks: [needs('a', 'six'), needs('b', 'iniconfig')] });
  box.agent(`signal $T; await a; await b; [ $T = a ] && added='six = "1.16.0"' || added='iniconfig = "2.0.0"'
    sed -i "s/#$T/$added/" pyproject.toml; poetry lock`);
  expect(box.run(0).output).not.toContain('only your own');
  expect(box.calls().sort()).toEqual(['a', 'b']);
  expect(box.landed('poetry.lock')).toMatch(/name = "iniconfig".*name = "six"/s);
});
