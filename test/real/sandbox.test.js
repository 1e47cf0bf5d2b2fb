// Real installs and builds in the sandbox, with no setting, and a home folder in which no cache exists yet.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { packageRoot, test } from '../support/sandbox.js';
import { hasBubblewrap } from '../support/system-sandbox.js';
import { installPackage } from './support/install.js';
import { allowInstalls } from './support/registry.js';

const real = (...parts) => path.join(packageRoot, '.real', ...parts);
const CERTIFICATES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'PIP_CERT', 'CURL_CA_BUNDLE'];

/** What compilers, and the scripts that start Java, look for on the PATH. */
const HELPERS = ['cc', 'ld', 'rustc', 'java', 'expr', 'xargs', 'which'];

function find(name) {
  const file = findProgram(name, { PATH: [process.env.PATH, real('gradle', 'bin')].join(path.delimiter) });
  // A version manager's shim needs the real home folder.
  return file && name === 'python3'
    ? execFileSync(file, ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim()
    : file;
}

function installUv() {
  const venv = real('uv-0.9.5');
  if (!fs.existsSync(path.join(venv, 'bin/uv'))) {
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(path.join(venv, 'bin/pip'), ['install', '-q', 'uv==0.9.5']);
  }
  return path.join(venv, 'bin/uv');
}

const NODE = { 'package.json': { name: 'shop', dependencies: { 'is-number': '7.0.0' } } };
const JAVA = { 'src/main/java/Shop.java': 'class Shop { org.junit.Test test; }\n' };
const usesNumber = `node -e "require('is-number')"`;

/** `cache` is where the download must have gone, under HOME. */
const tools = {
  npm: { files: NODE, command: `npm install --no-package-lock && ${usesNumber}`, cache: '.npm/_cacache' },
  pnpm: {
    needs: 'node',
    install: () => path.join(installPackage('pnpm', '10.34.11'), '.bin/pnpm'),
    files: { 'web/package.json': NODE['package.json'] },
    command: `cd web && pnpm install --no-lockfile && ${usesNumber}`,
    cache: '.local/share/pnpm/store/v10',
  },
  uv: {
    needs: 'python3',
    install: installUv,
    files: { 'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\ndependencies = ["six==1.16.0"]\n' },
    command: 'uv run python -c "import six"',
    cache: '.cache/uv',
  },
  pip: {
    needs: 'python3',
    command: 'python3 -m venv env && env/bin/pip install six==1.16.0 && env/bin/python -c "import six"',
  },
  cargo: {
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "=1.0.11"\n',
      'src/main.rs': 'fn main() { itoa::Buffer::new(); }\n',
    },
    command: 'cargo run',
    cache: '.cargo/registry/cache',
  },
  go: {
    files: {
      'go.mod': 'module shop\ngo 1.20\nrequire github.com/google/uuid v1.6.0\n',
      'main.go': 'package main\nimport "github.com/google/uuid"\nfunc main() { uuid.New() }\n',
    },
    command: 'go mod download -modcacherw github.com/google/uuid && go run .',
    cache: 'go/pkg/mod/github.com',
  },
  mvn: {
    files: {
      ...JAVA,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
      </project>`,
    },
    command: 'mvn -q compile',
    cache: '.m2/repository/junit',
  },
  gradle: {
    files: {
      ...JAVA,
      'settings.gradle': "rootProject.name = 'shop'",
      'build.gradle': `plugins { id 'java' }
        repositories { mavenCentral() }
        dependencies { implementation 'junit:junit:4.13.2' }`,
    },
    command: 'gradle classes',
    cache: '.gradle/caches',
  },
};

describe.skipIf(!hasBubblewrap)('in the sandbox', () => {
  test.for(Object.keys(tools))('%s installs and builds', async (name, { box, skip }) => {
    const { needs = name, install, files, command, cache } = tools[name];
    allowInstalls(box);
    delete box.env.npm_config_cache;
    Object.assign(
      box.env,
      Object.fromEntries(CERTIFICATES.flatMap((key) => (process.env[key] ? [[key, process.env[key]]] : []))),
      {
        RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
        JAVA_TOOL_OPTIONS: `-Duser.home=${box.home}`,
      },
    );
    skip(!find(needs), `${needs} is not installed`);
    for (const program of [needs, ...HELPERS].filter((each) => find(each) && !findProgram(each, box.env)))
      box.program(program, `exec '${find(program)}' "$@"`);
    if (install) fs.symlinkSync(install(), path.join(box.bin, name));
    box.write({ ...files, '.gitignore': 'node_modules\n.venv\nenv\ntarget\nbuild\n.gradle\n*.lock\ngo.sum\n' });
    box.goal({
      sandbox: 'required',
      max_retries_per_task: 0,
      tasks: [{ id: 'A', done_when: [{ file_exists: 'A.txt' }] }],
    });
    box.agent(`(${command}) && touch A.txt`);
    const { code, output } = await box.startRun().ended;
    expect(code, output + box.exec(['tillgreen', 'log', 'A']).output).toBe(0);
    expect([box.git('diff', '--name-only', 'main', 'tillgreen/g'), box.status().warnings]).toEqual(['A.txt', []]);
    if (cache) expect(fs.readdirSync(path.join(box.home, cache))).not.toEqual([]);
  });
});
