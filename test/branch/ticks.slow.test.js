import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { test } from '../support/sandbox.js';

const plan = '\ufeff# Plan\r\n\r\n- [x] Old\r\n- [ ] First\r\n- [ ] Second\r\n- [ ] Third\r\n';
const run = (box, code, ...flags) =>
  box.cli(code, ['run', 'TODO.md', '--gate', 'true', '--agent-command', 'puppet', ...flags]);
const ticked = (text) => [...text.matchAll(/\[x\] (\w+)/g)].map(([, title]) => title);

test('each commit ticks its own task, side by side and whatever agents do to the plan', ({ box }) => {
  box.commit({ 'TODO.md': plan });
  box.agent(
    `signal $T; until [ $(ls "$NOTES" | grep -c prompt) -ge 3 ]; do sleep 0.02; done; touch $T.txt; sed -i "s/\\[ \\].*/[x] by $T/" TODO.md`,
  );
  run(box, 0, '--jobs', '3', '--any-order');
  const { branch } = box.status();
  expect(box.calls()).toHaveLength(3);
  expect([2, 1, 0].map((back) => ticked(box.landed('TODO.md', `${branch}~${back}`)).length)).toEqual([2, 3, 4]);
  expect(box.landed('TODO.md', branch)).toBe(plan.replaceAll('[ ]', '[x]'));
  expect(box.read('TODO.md')).toBe(plan);

  box.git('merge', '--quiet', branch);
  run(box, 0);
  expect(box.calls()).toHaveLength(3);
  expect(box.status().tasks.map((task) => task.evidence)).toEqual(['imported', 'checked', 'checked', 'checked']);
});

test('rejecting a task takes its tick out, and keeps the others', ({ box }) => {
  box.commit({ 'TODO.md': plan });
  box.agent('touch $T.txt');
  run(box, 0);
  const { branch, tasks } = box.status();
  box.cli(0, ['reject', tasks[1].id]);
  expect(ticked(box.landed('TODO.md', branch))).toEqual(['Old', 'Second', 'Third']);
});

test('accept ticks a plan that was edited meanwhile, with no conflict', ({ box }) => {
  box.commit({ 'TODO.md': '- [ ] First\n- [ ] Second\n' });
  box.agent('touch $T.txt');
  run(box, 0);
  box.commit({ 'TODO.md': '- [ ] First\n- [ ] Between\n- [ ] Second\n' });
  run(box, 0);
  box.commit({ 'TODO.md': '- [ ] First\n- [ ] Between\n- [ ] Second\n- [ ] Later\n' });
  box.cli(0, ['accept']);
  expect(box.read('TODO.md')).toBe('- [x] First\n- [x] Between\n- [x] Second\n- [ ] Later\n');
});

test('a plan that is not committed runs, with a warning, and is left alone', ({ box }) => {
  box.write({ 'TODO.md': '- [ ] First\n' });
  box.agent('touch $T.txt');
  expect(run(box, 0).output).toContain('TODO.md is not committed');
  expect(box.read('TODO.md')).toBe('- [ ] First\n');
});

test('a plan that is finished needs no agent and no gate', ({ box }) => {
  box.commit({ 'TODO.md': '- [x] Old\n' });
  box.cli(0, ['run', 'TODO.md']);
  expect(box.status().state).toBe('done');
});

test("in a chat our ticks go into the working tree, and the agent's are dropped", ({ box }) => {
  box.commit({ 'TODO.md': plan, 'tillgreen.yaml': 'gates: [true]\n' });
  const chat = new Chat(box);
  expect(chat.begin('TODO.md')).toContain('First');
  box.write({ 'TODO.md': plan.replaceAll('[ ]', '[x]') });
  expect(chat.stop()).toContain('must change something');
  expect(box.read('TODO.md')).toBe(plan);
  box.write({ 'first.txt': '' });
  expect(chat.stop()).toContain('Second');
  expect(box.read('TODO.md')).toBe(plan.replace('[ ]', '[x]'));
  box.write({ 'second.txt': '' });
  expect(chat.stop()).toContain('Third');
});
