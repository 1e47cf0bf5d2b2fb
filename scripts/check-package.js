// Installs the package as its users do, outside the checkout, and tries the program, the library and its types.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const checkout = join(import.meta.dirname, '..');
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'tillgreen-package-')));

const consumer = `import { type Agent, loadGoal, Refusal, runGoal, type Status } from 'tillgreen';

const agent: Agent = { name: 'mine', run: async (turn) => turn.emit({ type: 'text', text: turn.prompt }) };
export const run = async (): Promise<Status> => runGoal(await loadGoal('goal.yaml'), { agent });
// @ts-expect-error Types that did not resolve would let this pass.
export const wrong: Status['state'] = 'no such state';

const error: unknown = await run().catch((reason: unknown) => reason);
if (!(error instanceof Refusal)) throw new Error('A missing goal file was not refused');
`;

/** TypeScript leaves the import in a .mts file, and turns it into require() in a .cts file. */
const reasoner = `import { ReActOrchestrator, Refusal } from 'tillgreen';
import { type ReasoningResult, ToolRegistry } from 'tillgreen/reasoning';

const registry = new ToolRegistry().register('add', ({ a, b }: { a: number; b: number }) => a + b);
if (registry.match('add')[0]?.name !== 'add') throw new Error('The tool was not matched');
// @ts-expect-error Types that did not resolve would let this pass.
export const wrong: ReasoningResult['mode'] = 'no such mode';

new ReActOrchestrator().execute('hello').then(
  () => Promise.reject(new Error('It answered with no model')),
  (error: unknown) => error instanceof Refusal || Promise.reject(error),
);
`;
const reasoners = ['reasoner.mts', 'reasoner.cts'];

try {
  const env = bareEnvironment();
  check('npm pack', packed(), env);
  // Git knows only what is committed, so this is HEAD and not the working tree.
  check('a git URL', `git+${pathToFileURL(checkout)}#${run(['git', 'rev-parse', 'HEAD'], checkout).trim()}`, env);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}

function packed() {
  const into = folder('packed');
  run(['npm', 'pack', '--pack-destination', into], checkout);
  return join(into, fs.readdirSync(into)[0]);
}

function check(source, spec, env) {
  const project = folder(source);
  const compilerOptions = { strict: true, module: 'NodeNext', target: 'ES2022', types: [], skipLibCheck: false };
  fs.writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  fs.writeFileSync(
    join(project, 'tsconfig.json'),
    JSON.stringify({ compilerOptions, files: ['consumer.ts', ...reasoners] }),
  );
  fs.writeFileSync(join(project, 'consumer.ts'), consumer);
  for (const file of reasoners) fs.writeFileSync(join(project, file), reasoner);
  run(['npm', 'install', '--no-audit', '--no-fund', spec], project);

  const installed = fs.readdirSync(join(project, 'node_modules')).filter((name) => !name.startsWith('.'));
  assert.deepEqual(installed, ['tillgreen'], 'an install has no dependencies');
  assert.match(
    run([join(project, 'node_modules/.bin/tillgreen'), 'demo'], project, env),
    /6 of 7 tasks done, 1 in review/,
  );
  run([process.execPath, join(checkout, 'node_modules/typescript/bin/tsc')], project);
  for (const file of ['consumer.js', 'reasoner.mjs', 'reasoner.cjs']) run([process.execPath, file], project, env);
  assert.ok(fs.existsSync(join(project, 'node_modules/tillgreen/skills/reasoning/SKILL.md')));
  assert.ok(fs.existsSync(join(project, 'node_modules/tillgreen/examples/todo/goals/todo.yaml')));
  const grammars = (top) => fs.readdirSync(join(top, 'dist/grammars'));
  assert.deepEqual(grammars(join(project, 'node_modules/tillgreen')), grammars(checkout));
  run([join(project, 'node_modules/.bin/tillgreen'), 'new', 'project', 'app', 'App'], project, env);
  assert.ok(fs.existsSync(join(project, 'app/.gitignore')), 'npm drops some names from a package');
  console.log(`From ${source}: the demo runs, a project is made, the library loads, and its types resolve.`);
}

/** No agent, no key and no git identity. */
function bareEnvironment() {
  const bin = folder('bin');
  fs.symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of ['npm', 'git', 'sh', 'ps']) {
    const places = process.env.PATH.split(delimiter).map((place) => join(place, name));
    const file = places.find((place) => fs.existsSync(place));
    if (file) fs.symlinkSync(file, join(bin, name));
  }
  return { PATH: bin, HOME: folder('home'), TMPDIR: folder('tmp'), npm_config_update_notifier: 'false' };
}

function folder(name) {
  fs.mkdirSync(join(scratch, name));
  return join(scratch, name);
}

function run([program, ...args], cwd, env = process.env) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: 'utf8', timeout: 600_000 });
  assert.equal(status, 0, `${program} ${args.join(' ')}\n${error ?? ''}${stdout}${stderr}`);
  return stdout;
}
