// The examples that need only Node, with scripted agents. test/real/react-project.test.js runs the to-do app.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { commandsIn, typeAll } from '../support/manual.js';
import { packageRoot, test } from '../support/sandbox.js';

function copy(box, name) {
  fs.cpSync(path.join(packageRoot, 'examples', name), box.repo, { recursive: true });
  box.commit({});
}

/** An agent that writes, at each of its turns on a task, the next of that task's sets of files. */
function writes(box, turns, then = '') {
  for (const [task, list] of Object.entries(turns))
    for (const [at, files] of list.entries())
      for (const [file, text] of Object.entries(files)) box.write({ [`${box.notes}/${task}/${at + 1}/${file}`]: text });
  box.agent(`cp -R "$NOTES/$T/$(grep -cx $T "$NOTES/calls")/." .\n${then}`);
}

const outcomes = (box) => box.status().tasks.map(({ id, evidence, attempts }) => [id, evidence, attempts]);

test("beginner, by the README's commands", async ({ box }) => {
  writes(box, {
    greet: [{ 'greet.js': 'console.log(`Hello, ${process.argv[2] ?? "world"}!`);' }],
    readme: [{ 'README.md': 'Run `node greet.js NAME`.' }],
  });
  fs.symlinkSync(path.join(packageRoot, 'examples'), box.path('examples'));
  const [commands] = commandsIn('examples/README.md');
  const cwd = await typeAll(box, commands);
  expect(box.exec(['node', 'greet.js'], { cwd }).stdout).toBe('Hello, world!\n');
  expect(box.calls()).toEqual(['greet', 'readme']);
});

test('parallel has three agents at once', ({ box }) => {
  copy(box, 'parallel');
  const counter = (name, pattern) => [{ [`${name}.js`]: `export const ${name} = (t) => t.match(${pattern}).length;` }];
  const summary = `${['lines', 'words', 'letters'].map((name) => `import { ${name} } from './${name}.js';`).join('\n')}
    export const summary = (t) => [lines, words, letters].map((count) => count(t) + ' ' + count.name).join(', ');`;
  const turns = {
    lines: counter('lines', /\S.*/g),
    words: counter('words', /\S+/g),
    letters: counter('letters', /\p{L}/gu),
    summary: [{ 'summary.js': summary }],
  };
  writes(box, turns, 'signal $T-began; for other in lines words letters; do await $other-began; done');
  box.run(0);
  expect(outcomes(box)).toEqual(Object.keys(turns).map((id) => [id, 'proven', 1]));
});

test('rea-ct uncovers one bug a step', ({ box }) => {
  copy(box, 'rea-ct');
  let text = box.read('duration.js');
  const mend = ([wrong, right]) => {
    text = text.replace(wrong, right);
    return { 'duration.js': text };
  };
  const bugs = Object.entries({ 360: '3600', '(\\d)': '(\\d+)', 'total = count': 'total += count' });
  writes(box, { duration: bugs.map(mend) });
  box.run(0);
  const { steps } = JSON.parse(box.cli(0, ['trace', '--json']).stdout);
  expect(steps.map(({ step, observation }) => [step, observation.passed])).toEqual([
    [1, false],
    [2, false],
    [3, true],
  ]);
});

test('score-loop shows each attempt the score of the last', ({ box }) => {
  copy(box, 'score-loop');
  const rules = ['/(s|x|ch)$/, "$1e"', '/(?<![aeiou])y$/, "ie"', '/(?<=i)fe$/, "ve"'];
  const withRules = (_, at) => {
    const replacements = rules.slice(0, at + 1).map((rule) => `.replace(${rule})`);
    return { 'plural.js': `export const plural = (noun) => noun${replacements.join('')} + 's';` };
  };
  writes(box, { plural: rules.map(withRules) });
  box.run(0);
  expect([1, 2, 3].map((attempt) => /Score: (\d+)/.exec(box.prompt('plural', attempt))[1])).toEqual(['30', '60', '80']);
  expect(outcomes(box)).toEqual([['plural', 'proven', 3]]);
});

const module = (name, code, head = '') => ({ [`src/${name}.js`]: `${head}export const ${code};` });

test.for([
  [
    'beginner-demo',
    { T1: [module('left', 'left = (n) => (n ? `${n} thing${n > 1 ? "s" : ""} left` : "Nothing left")')] },
  ],
  [
    'example-todo',
    {
      T1: [module('add', 'add = (list, text) => [...list, { text, done: false }]')],
      T2: [module('finish', 'finish = (list, text) => list.map((t) => (t.text === text ? { text, done: true } : t))')],
    },
  ],
  [
    'example-parallel',
    {
      T1a: [module('tags', 'tags = (text) => text.match(/(?<=#)\\w+/g) ?? []')],
      T1b: [module('urgency', 'urgency = (text) => /!*$/.exec(text)[0].length')],
      T2: [
        module(
          'marks',
          'marks = (text) => ({ tags: tags(text), urgency: urgency(text) })',
          "import { tags } from './tags.js'; import { urgency } from './urgency.js';",
        ),
      ],
    },
  ],
  [
    'example-rea-ct',
    {
      R1: [
        module(
          'percent',
          'percent = (l) => (l.length ? Math.round(100 * l.filter((t) => t.done).length / l.length) : 100)',
        ),
      ],
    },
  ],
  [
    'mini-score-loop',
    { T1: [/^wash\b/i, /^(wash|sweep)\b/i].map((rule) => module('chore', `isChore = (t) => ${rule}.test(t)`)) },
  ],
])("TaskSolver's %s, by its own script", ([name, turns], { box }) => {
  copy(box, 'tasksolver');
  writes(box, turns);
  const { code, output } = box.exec([
    'npm',
    'run',
    'task:run',
    '--',
    `goals/${name}.yaml`,
    '--agent-command',
    'puppet',
  ]);
  expect(code, output).toBe(0);
  expect(outcomes(box)).toEqual(Object.entries(turns).map(([id, list]) => [id, 'proven', list.length]));
});
