import { expect } from 'vitest';
import { awaitLanded, run } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

/** `a` and `b` each run `work`, and `a` lands first. */
function race(box, work, resolve) {
  box.goal({ jobs: 2, max_retries_per_task: 0, agent: { command: 'puppet' }, tasks: [fileTask('a'), fileTask('b')] });
  box.agent(`if [ $ROLE = resolver ]; then ${resolve}; exit; fi
    ${work}; touch $T.txt
    case $T in a) await b ;; b) signal b; ${awaitLanded('a.txt')} ;; esac`);
}
const landed = (box, folder) => box.git('ls-tree', '--name-only', `tillgreen/g:${folder}`).split('\n');

test('the later of two migrations with one number is renumbered by a resolver, at no cost in retries', async ({
  box,
}) => {
  box.commit({ 'migrations/001_start.sql': '' });
  race(box, 'echo $T >migrations/002_$T.sql', 'mv migrations/002_b.sql migrations/003_b.sql');
  await run(box, 0);
  expect(box.prompt('b', 2)).toMatch(/002_a.sql.*002_b.sql have the same number. Renumber.*Do a/s);
  expect(landed(box, 'migrations')).toEqual(['001_start.sql', '002_a.sql', '003_b.sql']);
});

test('work that still clashes does not land', async ({ box }) => {
  box.commit({ 'shop/migrations/0001_initial.py': 'class Migration:\n    """Größe"""\n    dependencies = []\n' });
  const work = `printf 'class Migration:\\n    dependencies = [("shop", "0001_initial")]\\n' >shop/migrations/0002_$T.py`;
  race(box, work, 'mv shop/migrations/0002_b.py shop/migrations/0003_b.py');
  await run(box, 3);
  expect(box.task('b')).toMatchObject({ state: 'blocked', attempts: 2, reason: expect.stringContaining('migrations') });
  expect(landed(box, 'shop/migrations')).toEqual(['0001_initial.py', '0002_a.py']);
});

test('accept refuses to merge a clash into a branch that has moved', ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('touch a.txt; mkdir migrations; echo a >migrations/001_a.sql');
  box.run(0);
  box.commit({ 'migrations/001_mine.sql': '' });
  expect(box.cli(2, ['accept']).stderr).toMatch(/001_mine.sql.*001_a.sql have the same number/s);
  box.git('mv', 'migrations/001_mine.sql', 'migrations/000_mine.sql');
  box.commit({});
  box.cli(0, ['accept']);
});
