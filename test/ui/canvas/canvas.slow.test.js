import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import ts from 'typescript';
import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, packageRoot, test } from '../../support/sandbox.js';
import { bundle, busyProject, canvasPath, dataOf, HOSTILE } from './support.js';

const written = (box) => dataOf(box.read(canvasPath(box)));

function typeErrors(file) {
  const folder = path.join(packageRoot, 'canvas');
  const { compilerOptions } = JSON.parse(fs.readFileSync(path.join(folder, 'tsconfig.json'), 'utf8'));
  const paths = { 'react/jsx-runtime': [path.join(packageRoot, 'node_modules/@types/react/jsx-runtime.d.ts')] };
  const { options } = ts.convertCompilerOptionsFromJson({ ...compilerOptions, paths }, folder);
  const program = ts.createProgram([file, path.join(folder, 'cursor-canvas.d.ts')], options);
  return ts.getPreEmitDiagnostics(program).map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
}

/** Gives a function from the canvas's saved state to its HTML. */
function renderer(box) {
  const code = `import { renderToStaticMarkup } from 'react-dom/server';
    export const render = (saved) => renderToStaticMarkup(<Host saved={saved}><Canvas /></Host>);`;
  const file = path.join(box.tmp, 'render.cjs');
  fs.writeFileSync(file, bundle(canvasPath(box), code, { platform: 'node' }));
  return createRequire(import.meta.url)(file).render;
}

test('the canvas type-checks, imports only from Cursor, and shows what was picked', ({ box }) => {
  box.cli(0, ['canvas']);
  busyProject(box, { title: HOSTILE });
  const source = box.read(canvasPath(box));
  expect(typeErrors(canvasPath(box))).toEqual([]);
  expect(ts.preProcessFile(source).importedFiles.map(({ fileName }) => fileName)).toEqual(['cursor/canvas']);
  expect(source).not.toMatch(/hunter2|<\/script|[\u2028\u202e]/);

  const render = renderer(box);
  const goal = render();
  for (const text of ['3 of 5', 'be migrated?', 'migrate → button', 'Worker 2', '>src/export/writer.js<', 'calls (5)'])
    expect(goal).toContain(text);
  expect(goal).toContain('&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&quot;&#x27;`${alert(1)}`*/ $&amp; \\');
  expect(goal).not.toMatch(/<img|zone\.js/);
  expect(render({ source: 'chat first' })).toMatch(/last edit of src\/zone.js failed.*All done/);
  expect(render({ source: 'chat first', 'only-failed': true })).not.toContain('All done');
  expect(render({ source: 'chat long-gone' })).toBe(goal);

  box.cli(0, ['answer', 'Q1', 'yes']);
  expect(written(box).goal.questions).toEqual([]);
});

test('an empty project gets a canvas that says how to begin', ({ box }) => {
  box.cli(0, ['canvas']);
  expect(renderer(box)()).toMatch(/tillgreen run GOAL.*tillgreen init/);
});

test('a goal in a chat has its edits, and its progress at each stop', ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.cli(0, ['canvas']);
  const chat = new Chat(box);
  chat.edit({ 'before.txt': '' });
  chat.begin();
  chat.edit({ 'A.txt': '' });
  expect(chat.stop()).toContain('Do B');
  const { goal, sources } = written(box);
  expect(goal.done).toBe('1 of 2');
  const edited = Object.fromEntries(sources.map(({ key, files }) => [key, files.map((file) => file.path)]));
  expect(edited).toEqual({ 'goal g': ['A.txt'], 'chat owner': ['A.txt', 'before.txt'] });
});

test('its size is bounded, however large the goal and the chats', ({ box }) => {
  const long = '長'.repeat(1900);
  const tasks = Array.from({ length: 1000 }, (_, at) =>
    fileTask(`T${at}`, { title: long.slice(0, 200), depends_on: at > 0 ? [`T${at >> 1}`] : [] }),
  );
  box.goal({ tasks });
  box.agent('touch $T.txt');
  box.run(3, '--max-rounds', '1');
  const at = new Date().toISOString();
  const entry = (n) => JSON.stringify({ at, kind: 'tool-failed', tool: 'Write', files: [long + n], output: long });
  for (let chat = 0; chat < 12; chat++)
    box.write({ [`.tillgreen/chats/c${chat}.jsonl`]: Array.from({ length: 100 }, (_, n) => entry(n)).join('\n') });
  box.cli(0, ['canvas']);
  expect(fs.statSync(canvasPath(box)).size).toBeLessThan(300_000);
  expect(written(box).sources).toHaveLength(7);
  const render = renderer(box);
  expect(render()).toMatch(/1 of 1000.*14 of 1000 tasks drawn.*And 988 more.*calls \(100\)/);
  expect(render({ 'wide-graph': true })).toContain('50 of 1000 tasks drawn');
});

test("a canvas that cannot be written fails neither a run nor a hook, and someone else's file is kept", ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch $T.txt');
  box.cli(0, ['canvas']);
  box.write({ [canvasPath(box)]: 'mine' });
  box.run(0);
  expect(box.cli(2, ['canvas']).stderr).toContain('tillgreen did not write it');
  box.cli(0, ['canvas', '--off']);
  expect(box.read(canvasPath(box))).toBe('mine');

  fs.rmSync(canvasPath(box));
  box.cli(0, ['canvas']);
  const folder = path.dirname(canvasPath(box));
  fs.rmSync(folder, { recursive: true });
  box.write({ [folder]: 'a file' });
  expect(box.cli(0, ['hook'], { input: new Chat(box).stopPayload() }).output).toBe('{}\n');
  box.run(0);
  expect(box.cli(2, ['canvas']).stderr).toContain('could not be written');
});

test('it is never written into the checkout, unless git ignores the place', ({ box }) => {
  const env = { HOME: box.repo };
  expect(box.cli(2, ['canvas'], { env }).stderr).toContain('in your checkout');
  box.cli(0, ['canvas']);
  new Chat(box).stop({}, env);
  expect(box.exists('.cursor')).toBe(false);
  box.commit({ '.gitignore': '.cursor/projects/\n' });
  box.cli(0, ['canvas'], { env });
  expect(box.git('status', '--porcelain')).toBe('');
});

test('a switch that came with a repository is not obeyed', ({ box }) => {
  box.write({ '.tillgreen/canvas.json': { workspace: box.repo, clone: '1 /elsewhere/.tillgreen' } });
  new Chat(box).stop();
  expect(box.exists(canvasPath(box))).toBe(false);
});

test('a project in a subfolder uses the folder that Cursor has opened, or the one that is named', ({ box }) => {
  box.commit({ 'my_shop/package.json': {} });
  const cwd = box.path('my_shop');
  const above = canvasPath(box, box.repo, 'tillgreen-my-shop');
  fs.mkdirSync(path.dirname(above), { recursive: true });
  expect(box.cli(0, ['canvas'], { cwd }).stdout.trim()).toBe(above);
  box.cli(0, ['canvas', '--workspace', '.'], { cwd });
  expect([above, canvasPath(box, cwd)].map((file) => box.exists(file))).toEqual([false, true]);
  expect(box.cli(2, ['canvas', '--workspace', 'nowhere']).stderr).toContain('is no folder');
});

test('every command that changes the goal refreshes the canvas and the saved report', ({ box }) => {
  const saved = () => box.read('.tillgreen/goals/g/report.md');
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch A.txt $T.log');
  box.cli(0, ['canvas']);
  box.run(3);

  box.commit({ other: '' });
  box.cli(0, ['update']);
  expect(saved()).toContain(box.git('rev-parse', '--short=8', 'tillgreen/g'));
  expect(saved()).toContain('✗ B');
  box.cli(0, ['resume', '--force']);
  expect(saved()).not.toContain('✗ B');
  expect(written(box).goal.done).toBe('1 of 2');
  box.cli(0, ['amend', 'A', 'Once more']);
  expect(written(box).goal.done).toBe('0 of 2');
  box.cli(0, ['clear']);
  expect(written(box).goal).toBeNull();
});
