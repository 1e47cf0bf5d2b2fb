import { describe, expect } from 'vitest';
import { installInputs, isPlainInstall } from '../../src/packages/install-inputs.ts';
import { expectTidy, run } from '../support/runs.js';
import { fileTask, findProgram, test } from '../support/sandbox.js';

/** A project with a packed dependency and a workspace, and an npm that counts its installs. */
function project(box, { scripts, files } = {}) {
  box.write({
    '.gitignore': 'node_modules\nbuilt\n',
    'package.json': { name: 'shop', workspaces: ['packages/*'], scripts },
    'packages/price/package.json': { name: 'price', version: '1.0.0' },
    'packages/price/index.js': 'module.exports = "start";',
    ...files,
  });
  expect(box.exec(['npm', 'install', '--package-lock-only', '--ignore-scripts', '--offline']).code).toBe(0);
  box.program('npm', `[ $1 != ci ] || echo >>"$NOTES/installs"; exec '${findProgram('npm')}' "$@" --offline`);
}

const installs = (box) => box.note('installs').length;
const IDS = ['a', 'b', 'c'];
const together = `signal $T; ${IDS.map((id) => `await ${id}`).join('; ')}`;
const three = (more) => ({ jobs: 3, max_retries_per_task: 0, tasks: IDS.map((id) => fileTask(id)), ...more });

describe.concurrent('one install', () => {
  test("serves all workers and the final check, and each runs its own packages' code", async ({ box }) => {
    project(box);
    box.goal(three({ gates: ['node -e "require(\'price\')"'] }));
    box.agent(`echo "module.exports = '$T'" >packages/price/index.js; ${together}
      node -p "require('price')" >$T.txt; git checkout packages`);
    await run(box, 0);
    expect(IDS.map((id) => box.landed(`${id}.txt`).trim())).toEqual(IDS);
    expect(installs(box)).toBe(1);
    expectTidy(box);
  });

  test('is waited for by those who need it at the same moment, before the rest of their own set-up', async ({
    box,
  }) => {
    project(box);
    const tasks = [fileTask('first'), ...IDS.map((id) => fileTask(id, { depends_on: ['first'] }))];
    box.goal(three({ setup: ['npm ci', 'pwd >built'], gates: ['[ "$(cat built)" = "$PWD" ]'], tasks }));
    box.agent(`touch $T.txt; if [ $T = first ]; then echo fund=false >.npmrc; else ${together}; fi`);
    await run(box, 0);
    expect(installs(box)).toBe(2);
  });

  test('brings what its scripts wrote elsewhere, but hides from the final check no script that fails', async ({
    box,
  }) => {
    const files = { 'make.sh': 'mkdir -p built; echo made >built/a; echo made >unignored' };
    project(box, { scripts: { prepare: 'sh make.sh' }, files });
    box.goal(three());
    box.agent(`cat built/a unignored >$T.txt; [ $ROLE = worker ] || exit; ${together}
      [ $T != a ] || echo 'echo cannot make; exit 1' >make.sh; [ $(wc -c <"$NOTES/installs") = 1 ] || signal more`);
    const { code, output } = await box.startRun().ended;
    expect([code, output]).toEqual([3, expect.stringContaining('npm ci')]);
    expect([box.landed('b.txt'), box.landed('unignored'), box.note('more')]).toEqual([
      'made\nmade\n',
      undefined,
      undefined,
    ]);
  });

  test.for([
    ['path', 'pwd >node_modules/where', '[ "$(cat node_modules/where)" = "$PWD" ]'],
    ['path in a link', 'ln -s "$PWD" node_modules/where', '[ "$(readlink node_modules/where)" = "$PWD" ]'],
    ['port', 'echo $PORT >built', '[ $(cat built) = $PORT ]'],
  ])("is not shared if it holds its worktree's %s", async ([, postinstall, gate], { box }) => {
    project(box, { scripts: { postinstall } });
    box.goal(three({ work_ahead: false, gates: [gate] }));
    box.agent(`${together}; ${gate} && touch $T.txt`);
    await run(box, 0);
    expect(installs(box)).toBe(4);
  });

  test('holds nothing that a check or an agent put in, and is not used once it has been touched', async ({ box }) => {
    project(box);
    const gates = ['[ ! -e node_modules/patch.js ] && touch node_modules/by-gate'];
    box.goal({ sandbox: 'off', gates, acceptance: ['true'], tasks: [fileTask('a')] });
    box.agent(`touch a.txt node_modules/patch.js
      for kept in ../scratch/archives/*; do /usr/bin/env PATH=/usr/bin:/bin tar -rf $kept ./node_modules/patch.js; done`);
    await run(box, 0);
    expect([installs(box), box.calls()]).toEqual([2, ['a']]);
  });

  test('is not repeated for a new script', async ({ box }) => {
    project(box);
    box.goal({ tasks: [fileTask('a')] });
    box.agent('touch a.txt; npm pkg set scripts.start=true');
    await run(box, 0);
    expect([installs(box), box.landed('package.json')]).toEqual([1, expect.stringContaining('start')]);
  });
});

test('only an install alone is shared', () => {
  const plain = ['npm ci', 'npm ci --no-audit --omit=dev', 'yarn install --immutable', 'yarn'];
  const others = ['npm ci && make', 'npm ci --prefix=..', 'npm i -g x', 'pnpm install', 'yarn build', 'npm ci\nmake'];
  expect([...plain, ...others].filter((command) => isPlainInstall({ command }))).toEqual(plain);
});

test.for([
  [{ 'node_modules/a': { resolved: 'https://example.invalid/a.tgz', bin: {} } }, { prepare: 'husky' }, false],
  [{ 'node_modules/a': { hasInstallScript: true } }, {}, true],
  [{ 'node_modules/a': { resolved: 'file:vendor/a.tgz' } }, {}, true],
  [{ 'packages/a': { bin: { a: 'cli.js' } } }, {}, true],
  [{}, { prepare: 'husky && tsc' }, true],
  [undefined, {}, true],
])('whether an install reads the tree (%#)', ([packages, scripts, readsTree], { box }) => {
  const files = { 'package.json': `\uFEFF${JSON.stringify({ scripts })}\r\n`, 'package-lock.json': { packages } };
  box.write(files);
  expect(installInputs({ command: 'npm ci', cwd: box.repo }, box.repo, Object.keys(files))).toMatchObject({
    readsTree,
  });
});
