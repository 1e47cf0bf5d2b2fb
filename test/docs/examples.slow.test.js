// The manual's examples, run as they are printed. Those of getting-started.md need a browser, and are in test/real/.
import fs from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect } from 'vitest';
import { scripted } from '../reasoning/support.js';
import { blocksIn, commandsIn, typeAll } from '../support/manual.js';
import { fileTask, packageRoot, test } from '../support/sandbox.js';

/** Runs a module in the repository, with the packages that the examples import, and gives what it printed. */
async function runModule(box, code) {
  fs.mkdirSync(box.path('node_modules'));
  fs.symlinkSync(packageRoot, box.path('node_modules/tillgreen'));
  fs.symlinkSync(join(packageRoot, 'node_modules/zod'), box.path('node_modules/zod'));
  box.write({ 'example.mjs': code });
  const { code: exitCode, stdout, output } = await box.start(['node', 'example.mjs']).ended;
  expect(exitCode, output).toBe(0);
  return stdout;
}

test("the README's goal is run and accepted by the README's commands", async ({ box }) => {
  const scripts = { lint: 'true', test: 'test -f' };
  box.commit({ 'goal.yaml': blocksIn('README.md', 'yaml')[0], 'package.json': { scripts } });
  box.agent('case $T in writer) touch csv ;; docs) echo CSV >>README.md ;; esac');
  await typeAll(box, commandsIn('README.md')[1]);
  expect(box.calls()).toEqual(['writer', 'docs']);
  expect([box.exists('csv'), box.read('README.md')]).toEqual([true, 'start\nCSV\n']);
});

test('the Chinese README has the same goal and commands', () => {
  const examplesIn = (page) =>
    ['yaml', 'sh'].flatMap((language) => blocksIn(page, language)).map((block) => block.replace(/ +# .*/g, ''));
  expect(examplesIn('README.zh-CN.md')).toEqual(examplesIn('README.md'));
});

test("the library's first example runs a goal", async ({ box }) => {
  box.goal({ agent: { command: 'puppet' }, tasks: [fileTask('A')] });
  box.agent('touch $T.txt');
  expect(await runModule(box, blocksIn('docs/library.md', 'js')[0])).toMatch(/^landed A$.*^done tillgreen\/g$/ms);
});

test("the library's own agent does a task, and reports its cost", async ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  const program = `import { writeFileSync } from 'node:fs';
    import { loadGoal, runGoal } from 'tillgreen';
    const editFiles = (_, { cwd }) => (writeFileSync(cwd + '/A.txt', ''), { summary: 'Done.', cost: 0.25 });
    ${transformSync(blocksIn('docs/library.md', 'ts')[0], { loader: 'ts' }).code}
    console.log(JSON.stringify(await runGoal(await loadGoal('goal.yaml'), { agent })));`;
  expect(JSON.parse(await runModule(box, program))).toMatchObject({ state: 'done', cost_usd: 0.25 });
});

test('the reasoning example calls its tool', async ({ box }) => {
  const { address } = await scripted('openai', [{ tool: 'add', args: { a: 1234, b: 4321 } }, { text: 'It is 5555.' }]);
  const example = blocksIn('docs/reasoning.md', 'js')[0].replace(/http:\/\/localhost:\d+/, address);
  expect(example).toContain(address);
  const printed = await runModule(box, `${example}\nconsole.log(mode, history[0].observation, answer);`);
  expect(printed).toBe('system1 5555 It is 5555.\n');
});

test("taskctl's first example merges", async ({ box }) => {
  await typeAll(
    box,
    commandsIn('docs/taskctl.md').find(([first]) => first.startsWith('taskctl init')),
  );
  expect(box.landed('api.txt', 'task/shop')).toBe('done\n');
});
