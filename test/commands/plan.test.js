import { expect } from 'vitest';
import { test } from '../support/sandbox.js';

const draft = (key) =>
  `id: csv\ntasks:\n  - id: A\n    title: Write CSV\n    ${key}: [{command_passes: touch "$NOTES/ran"}]\n`;
const plan = (box, code, ...args) => box.cli(code, ['plan', ...args, '--agent-command', 'puppet']);

test('a draft is mended by its agent, shown and saved, and none of it is run', ({ box }) => {
  box.write({ [`${box.notes}/1`]: draft('done_wen'), [`${box.notes}/2`]: draft('done_when') });
  box.agent('echo $ROLE $TILLGREEN_MODEL >"$NOTES/role"; cp "$NOTES/$N" goal.yaml; echo meddled >README.md');
  expect(plan(box, 0, 'Export orders as CSV', '--model', 'm').stdout).toBe(draft('done_when'));
  expect(box.note('role')).toBe('planner m\n');
  expect(box.prompt('plan', 1)).toContain('Export orders as CSV');
  expect(box.prompt('plan', 2)).toMatch(/\ngoal\.yaml:5:\d+: .*done_when/);
  expect([box.read('goals/csv.yaml'), box.read('README.md'), box.note('ran'), box.worktrees()]).toEqual([
    draft('done_when'),
    'start\n',
    undefined,
    [],
  ]);
});

test('a document is the wish, a reply can be the draft, and no file is overwritten', ({ box }) => {
  box.write({
    'wish.md': 'A long wish',
    'goals/csv.yaml': 'mine',
    [`${box.notes}/reply`]: `Here:\n\`\`\`yaml\n${draft('done_when')}\`\`\`\n`,
  });
  box.agent('cat "$NOTES/reply"');
  plan(box, 0, 'wish.md');
  expect(box.prompt('plan')).toContain('A long wish');
  expect([box.read('goals/csv.yaml'), box.read('goals/csv-2.yaml')]).toEqual(['mine', draft('done_when')]);
  expect(plan(box, 2, 'missing.md').stderr).toContain('There is no file');
});

test('a draft that stays without checks is refused, and kept', ({ box }) => {
  box.agent(`echo 'tasks: [{id: A, title: Hope}]' >goal.yaml`);
  expect(plan(box, 2, 'Do something').stderr).toMatch(/Nothing could decide[\s\S]*goals\/draft\.yaml/);
  expect(box.calls()).toHaveLength(4);
  expect(box.read('goals/draft.yaml')).toContain('Hope');
});

test("a copy of the prompt's example is no plan", ({ box }) => {
  box.agent(`sed -n '/^id: export-orders/,/before: writer/p' "$TILLGREEN_PROMPT_FILE" >goal.yaml`);
  expect(plan(box, 2, 'Add a licence').stderr).toContain('copies the example');
});

test("a broken agent's own message is shown", ({ box }) => {
  box.agent('echo "no such model" >&2; exit 1');
  expect(plan(box, 2, 'Do something').stderr).toContain('no such model');
});

test("a secret in the wish or in a note reaches no planner's prompt", ({ box }) => {
  const secret = 'made-up-database-password';
  box.commit({ '.gitignore': '.env\n.tillgreen/\n' });
  box.write({
    '.env': `DB_PASSWORD=${secret}\n`,
    'wish.md': `Export orders with the password ${secret}`,
    '.tillgreen/memory/db.md': `Orders need ${secret}\n`,
    [`${box.notes}/draft`]: draft('done_when'),
  });
  box.agent('cp "$NOTES/draft" goal.yaml');
  plan(box, 0, 'wish.md');
  expect(box.prompt('plan')).toMatch(/Orders need \[redacted\].*the password \[redacted\]/s);
});
