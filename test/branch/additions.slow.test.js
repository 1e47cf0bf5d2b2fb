import { expect } from 'vitest';
import { awaitLanded, keepBoth } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const LOGS = 'touch $T.txt; echo "- $T" >>CHANGELOG.md';

test('entries of a changelog need no resolver when they land, are rejected or are accepted', ({ box }) => {
  box.commit({ 'CHANGELOG.md': '# Log\n' });
  box.goal({ jobs: 3, tasks: ['A', 'B', 'C'].map((id) => fileTask(id)) });
  box.agent(
    `signal $T; case $T in A) await B; await C;; B) ${awaitLanded('A.txt')};; C) ${awaitLanded('B.txt')};; esac; ${LOGS}`,
  );
  box.run(0);
  expect([box.calls().length, box.landed('CHANGELOG.md')]).toEqual([3, '# Log\n- A\n- B\n- C\n']);

  box.cli(0, ['reject', 'B']);
  expect([box.trailers(), box.landed('CHANGELOG.md')]).toEqual([['A', 'C'], '# Log\n- A\n- C\n']);
  box.commit({ 'CHANGELOG.md': '# Log\n- mine\n' });
  box.cli(0, ['accept']);
  expect(box.read('CHANGELOG.md')).toBe('# Log\n- mine\n- A\n- C\n');
});

test('a resolver gets only the conflicts that need judgement', ({ box }) => {
  box.commit({ 'CHANGELOG.md': '# Log\n', other: '' });
  box.goal({ jobs: 2, tasks: [fileTask('A'), fileTask('B')] });
  box.agent(`case $T-$ROLE in A-*) await B;; B-worker) signal B; ${awaitLanded('A.txt')};;
*) cp "$TILLGREEN_PROMPT_FILE" "$NOTES/resolver"; ${keepBoth('other')}; exit;; esac; echo $T >other; ${LOGS}`);
  box.run(0);
  expect(box.note('resolver')).toMatch(/in `other`\./);
  expect([box.landed('CHANGELOG.md'), box.landed('other')]).toEqual(['# Log\n- A\n- B\n', 'A\nB\n']);
});
