import fs from 'node:fs';
import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

const FOLDER = '.tillgreen/goals/g';
const report = (box, format = 'md') => box.cli(0, ['report', '--format', format]).stdout;
const json = (box) => JSON.parse(report(box, 'json'));

test('a mixed night is told in order: what to do, questions, concerns, tasks', ({ box }) => {
  box.commit({ 'test/a.txt': 'one\n', 'test/__snapshots__/page.snap': 'old\n', 'old name.txt': 'kept\n' });
  box.goal({
    max_retries_per_task: 1,
    gates: ['true'],
    tasks: [
      fileTask('A'),
      fileTask('B', { depends_on: ['A'] }),
      fileTask('C'),
      { id: 'D', done_when: [{ command_passes: 'echo expected $((400 + 29)); false' }] },
      { id: 'E' },
    ],
  });
  box.agent(`case $T in
A) tillgreen ask 'Which colour?' --option "it's red" --option=-blue --recommend "it's red";;
C) [ $N = 1 ] && exit; touch C.txt; echo two >>test/a.txt; echo '// @ts-ignore' >c.ts; echo 'All is well.';;
D) echo $N >D.txt;;
E) echo new >test/__snapshots__/page.snap; mv 'old name.txt' 'new name.txt';;
esac`);
  expect(box.run(3).stdout).toMatch(/tillgreen report +# .*\.tillgreen\/goals\/g\/report\.html/);

  const text = report(box);
  expect(text).toBe(box.read(`${FOLDER}/report.md`));
  expect(report(box, 'html')).toBe(box.read(`${FOLDER}/report.html`));
  expect(text.match(/^## .*/gm)).toEqual(
    [
      'What to do now',
      'Questions',
      'What the checks show',
      'Needs a careful look',
      'Where the time went',
      'Tasks',
      'Not started',
    ].map((name) => `## ${name}`),
  );
  expect(text).toContain('1 question, 1 blocked task, 1 not-proven task: `tillgreen review`');
  expect(text).toContain("The worker's account (a claim, not evidence):\n> All is well.");
  expect(text).toContain('**B** Do B (waits for A)');

  const { concerns, tasks, questions, runs } = json(box);
  expect(concerns.map(({ kind, tasks, path }) => [kind, tasks.join(), path])).toEqual([
    ['snapshot', 'E', 'test/__snapshots__/page.snap'],
    ['protected-edit', 'C', 'test/a.txt'],
    ['suppression', 'C', 'c.ts'],
    ['weak', 'E', null],
  ]);
  const [a, , c, d, e] = tasks;
  expect(a.turns).toMatchObject([{ result: 'asked' }]);
  expect(c.turns).toMatchObject([
    { attempt: 1, agent: 'puppet', result: 'failed', failed: ['file_exists: C.txt'], cost_usd: null },
    { attempt: 2, result: 'landed' },
  ]);
  expect(c.checks).toContainEqual(expect.objectContaining({ name: 'file_exists: C.txt', failed_before: true }));
  expect(c.changes[0].files.map(({ path, added }) => [path, added])).toEqual([
    ['C.txt', 0],
    ['c.ts', 1],
    ['test/a.txt', 1],
  ]);
  expect(d.failures[0].output).toContain('expected 429');
  expect(d.changes).toMatchObject([{ kind: 'unlanded', files: [{ path: 'D.txt' }] }]);
  expect(e.changes[0].files[0]).toMatchObject({ path: 'new name.txt', renamed_from: 'old name.txt' });
  expect(runs[0].spans.filter(({ activity }) => activity === 'working').map(({ task }) => task)).toEqual(box.calls());

  // The commands are exact: a shell takes them as they stand.
  const [red, blue] = questions[0].commands.map(({ command }) => command);
  expect(box.exec(['sh', '-c', red.replace('tillgreen', 'printf %s/')]).stdout).toBe("answer/Q1/it's red/");
  expect(box.exec(['sh', '-c', blue]).code).toBe(0);
  expect(json(box).tasks[0].answers).toEqual([{ id: 'Q1', text: 'Which colour?', answer: '-blue' }]);
  expect(json(box).runs).toEqual(runs);
});

test('a long report gives a landed task one line, and a short one the beginning of its diff', ({ box }) => {
  box.goal({ tasks: [...'ABCDEFGHI'].map((id) => fileTask(id)) });
  box.agent('seq 100 >$T.txt');
  box.run(0);
  expect(report(box)).toMatch(/^- ✓ \*\*I\*\* Do I · \w{8} · proven · 1 file \+100 −0 · 1 attempt/m);
  expect(report(box).split('\n').length).toBeLessThan(50);
  expect(box.cli(0, ['report', '--full']).stdout).toMatch(/\+1\n[\s\S]*`tillgreen diff I` shows 92 more lines/);
});

test('flagged edits and flaky checks are named with their task', ({ box }) => {
  box.commit({ 'test/a.sh': 'true\n' });
  const flaky = '! mkdir "$NOTES/failed-once-$(ls | wc -l)"';
  box.goal({ protection: 'flag', gates: [flaky], tasks: [fileTask('A')] });
  box.agent('touch A.txt; echo : >test/a.sh');
  box.run(0);
  expect(json(box).concerns).toMatchObject([
    { kind: 'flagged-edit', tasks: ['A'], path: 'test/a.sh' },
    { kind: 'flaky', tasks: ['A'], text: flaky },
  ]);
  expect(report(box, 'html')).toContain('<del>-true</del><ins>+:</ins>');
});

test("other people's text stays text, and the page needs no script and no network", ({ box }) => {
  const nasty = '<img src=x onerror=alert(1)> ![a](//b) "| *c*';
  box.goal({
    max_retries_per_task: 0,
    tasks: [
      fileTask('constructor', { title: nasty }),
      { id: 'B', depends_on: ['constructor'], done_when: [{ command_passes: 'cat constructor.txt; false' }] },
    ],
  });
  box.agent(`printf '%s\\n\`\`\`\\n# Heading \\033[2J\\n' '${nasty}' | tee $T.txt; touch '<b>.txt'`);
  box.run(3);

  const page = report(box, 'html');
  expect(page).toContain('&#60;img src=x onerror=alert(1)&#62;');
  expect(page).toContain('<svg class="graph"');
  expect(page).not.toMatch(/<img|<script|<link|<b>\.txt|href="[^#]|url\([^#]/);
  const text = report(box);
  expect(page + text).not.toContain('\x1b');
  const prose = text.replace(/^````(?:text|diff)\n[\s\S]*?^````$/gm, '');
  expect(prose).toContain('> \\<img src=x onerror=alert(1)> !\\[a](//b) "| \\*c\\*\n> \\`\\`\\`\n> \\# Heading');
  expect(prose).not.toMatch(/[^\\]<img|^# Heading/m);
});

test('a large goal gets a small graph, and a large diff is left out, each with a word on it', ({ box }) => {
  const tasks = Array.from({ length: 1000 }, (_, at) =>
    fileTask(`T${at}`, { depends_on: at > 0 ? [...new Set([`T${at - 1}`, `T${at >> 1}`])] : [] }),
  );
  box.goal({ tasks });
  box.agent('seq 5000 >$T.txt; echo small >z.txt');
  box.run(3, '--max-rounds', '1');
  const page = box.read(`${FOLDER}/report.html`);
  expect(page).toMatch(/Only \d\d of 1000 linked tasks are drawn/);
  expect(page).toContain('<ins>+small</ins>');
  expect(page).toContain('Not all of the diff is here.');
  expect(page.length).toBeLessThan(400_000);
});

test('a report that cannot be saved is a warning', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.write({ [`${FOLDER}/report.md/in-the-way`]: '' });
  box.agent('touch A.txt');
  expect(box.run(0).stdout).toContain('The report was not saved');
});

test.for([true, false])("a chat's report has each task's own files (repository: %s)", (hasRepository, { box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  if (!hasRepository) fs.rmSync(box.path('.git'), { recursive: true });
  const chat = new Chat(box);
  chat.begin();
  for (const id of ['A', 'B']) {
    chat.edit({ [`${id}.txt`]: `text of ${id}\n` });
    chat.stop();
  }
  const files = json(box).tasks.map(({ changes }) => changes.flatMap(({ files }) => files.map(({ path }) => path)));
  expect(files).toEqual([['A.txt'], ['B.txt']]);
  expect(box.read(`${FOLDER}/report.html`)).toContain('<ins>+text of B</ins>');
});
