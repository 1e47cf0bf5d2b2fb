import { expect } from 'vitest';
import { offerFor, wordsOfLine } from '../../src/cli/completion/offer.ts';
import { sources } from '../../src/cli/completion/values.ts';
import { createProgram } from '../../src/cli/program.ts';
import { fileTask, test } from '../support/sandbox.js';

test.for([
  ['tillgreen ', ['']],
  ['tillgreen run --gate "npm \\"x\\" test" ', ['run', '--gate', 'npm "x" test', '']],
  ["tillgreen run 'my pl", ['run', 'my pl']],
  ['tillgreen run my\\ ', ['run', 'my ']],
])('the line %j is read as a shell would', ([line, words]) => {
  expect(wordsOfLine(line)).toEqual(words);
});

test.for([
  ['pre', ['preflight']],
  ['hook', ['hook']],
  ['help pre', ['preflight']],
  ['memory w', ['write']],
  ['memory write --re', ['--replace']],
  ['run --de', []],
  ['doctor ', ['--help']],
  ['report --format ', ['md', 'html', 'json']],
  ['report --format=h', ['--format=html']],
  [
    'run --agent claude,c',
    ['codex', 'cursor', 'copilot', 'cursor-sdk', 'cursor-cloud'].map((name) => `claude,${name}`),
  ],
  ['init --host=cursor,g', ['--host=cursor,gemini']],
  ['run --task ', []],
  ['completion z', ['zsh']],
  ['answer Q1 a', ['approve']],
  ['answer Q1 -- --', []],
  ['import --gate x ', [], 'files'],
  ['plan --out ', [], 'files'],
  ['vendor ', [], 'folders'],
])('"%s" completes', async ([line, values, paths]) => {
  const offer = await offerFor(createProgram(), wordsOfLine(`tillgreen ${line}`));
  expect([offer.candidates.map(({ value }) => value), offer.paths]).toEqual([values, paths]);
});

test('every source of values belongs to a flag or argument that is declared', () => {
  const keysOf = (command) => [
    ...command.options.flatMap(({ flags }) => [flags, /<(.*)>/.exec(flags)?.[1]]),
    ...command.registeredArguments.flatMap((argument) => [argument.name(), `${command.name()} ${argument.name()}`]),
    ...command.commands.flatMap(keysOf),
  ];
  expect(keysOf(createProgram())).toEqual(expect.arrayContaining(Object.keys(sources)));
});

test('ids come from the run, and Bash gets them as words', ({ box }) => {
  const answer = (line) => box.cli(0, ['complete'], { env: { TILLGREEN_LINE: `tillgreen ${line}` } }).output;
  expect(answer('reject ')).toBe('words\n');

  box.goal({
    human_gates: [{ before: 'a', question: 'May I?' }],
    tasks: [fileTask('a', { title: 'One\u001b[31m\tline' }), fileTask('ab', { depends_on: ['a'] })],
  });
  box.agent('true');
  box.run(3);
  expect(answer('reject --goal g ')).toBe('words\na\tOne line\nab\tDo ab\n');
  expect(answer('answer ')).toBe('words\nQ1\tMay I?\n');

  const script = `eval "$(tillgreen completion bash)"
tab() { COMP_LINE="tillgreen $1"; COMP_POINT=\${#COMP_LINE}; _tillgreen tillgreen "$2"; echo "\${COMPREPLY[@]}"; }
tab 'status g' g; tab 'log --goal=' ''`;
  expect(box.exec(['bash', '-c', script]).output).toBe('g goal.yaml\ng\n');
});
