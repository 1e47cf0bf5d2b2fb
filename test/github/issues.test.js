import { describe, expect, test } from 'vitest';
import { joined } from '../../src/commands/accept/groups.ts';
import { tasksOfIssues } from '../../src/github/issue-tasks.ts';
import { goalIdOf, parseSelection } from '../../src/github/selection.ts';
import { markOf, threadOf, visibleText } from '../../src/github/thread.ts';

const strangerIn = ({ author }) => (author.login === 'writer' ? undefined : author.login);
const text = (body, login = 'writer') => ({ body, author: { login, __typename: 'User' } });
const link = (number, state = 'OPEN', name = 'shop') => ({
  number,
  state,
  url: `https://h/o/${name}/issues/${number}`,
});
const issue = (number, more) => {
  return { ...link(number), ...text(''), title: `T${number}`, subIssues: [], blockedBy: [], comments: [], ...more };
};

describe('a selection', () => {
  test.each([
    ['night', 'issues-night'],
    [' Night\r\n', 'issues-night'],
    ['label: night', 'issues-night'],
    ['#15, 12 12,', 'issues-12-15'],
    ['milestone:v2', 'milestone-v2'],
  ])('%j is the goal %s', (typed, id) => expect(goalIdOf(parseSelection(typed))).toBe(id));

  test('shares its goal with no other', () => {
    const all = ['12', 'label:12', 'milestone:12', 'a b', 'a-b', '🌙', '🌞', 'area: ui'];
    expect(new Set(all.map((typed) => goalIdOf(parseSelection(typed)))).size).toBe(all.length);
  });

  test.each(['', 'milestone:', 'https://h/o/shop/issues/1'])('%j is refused', (typed) => {
    expect(() => parseSelection(typed)).toThrow('names no issues');
  });
});

describe('the graph', () => {
  const graphOf = (issues, done) => {
    const { tasks, notes } = tasksOfIssues(issues, strangerIn, done);
    return [Object.fromEntries(tasks.map(({ id, dependsOn }) => [id, dependsOn.join()])), notes.join('\n')];
  };

  test('a parent waits for its sub-issues, and they for what blocks it', () => {
    const parent = issue(1, { subIssues: [link(2), link(3)], blockedBy: [link(4), link(2), link(9, 'CLOSED')] });
    expect(graphOf([parent, issue(2), issue(3), issue(4)])).toEqual([{ 1: '4,2,3', 2: '4', 3: '4', 4: '' }, '']);
  });

  test("what waits for a stranger's issue, another repository or itself is left out, and nothing else", () => {
    const waits = (number, on) => issue(number, { blockedBy: [on] });
    const [graph, notes] = graphOf([
      issue(1, text('', 'stranger')),
      waits(2, link(1)),
      waits(3, link(2)),
      waits(4, link(7, 'OPEN', 'other')),
      waits(5, link(6)),
      waits(6, link(5)),
      issue(7),
    ]);
    expect(graph).toEqual({ 7: '' });
    expect(notes).toMatch(/#1: written by stranger.*#3: waiting for #2.*other\/issues\/7.*#5: waiting for #6/s);
  });

  test('an open blocker whose work has landed holds nothing up', () => {
    expect(graphOf([issue(2, { blockedBy: [link(1)] })], new Set([link(1).url]))[0]).toEqual({ 2: '1' });
  });

  test('a title closes no issue and switches off no CI', () => {
    const [{ title }] = tasksOfIssues([issue(1, { title: 'Fix #7 again [skip ci]' })], strangerIn).tasks;
    expect(title).toBe('Fix (see #7) again skip ci');
  });
});

describe('text', () => {
  test('what the page hides goes, and code stays as it is', () => {
    const code = '```html\n<!-- shown -->\n```\n`<!-- too -->`';
    expect(visibleText(`<!-- a\nb -->Do\u{e0041} it\n${code}\n<!-- c -->`.replaceAll('\n', '\r\n'))).toBe(
      `Do it\n${code}`,
    );
  });

  test('characters that no browser shows go from a title too', () => {
    const { tasks } = tasksOfIssues([issue(1, { title: 'Keep\u{e0041} <!-- this -->' })], strangerIn);
    expect(tasks[0].title).toBe('Keep <!-- this -->');
  });

  test("a writer's comments are remarks until we ask, and replies after that", () => {
    const comments = [
      text(`${markOf('forged')}\nAsked`, 'stranger'),
      text('Use tabs'),
      { ...text('Outdated'), isMinimized: true },
      text(`${markOf('one')}\nAsked`),
      text('approve', 'stranger'),
      text(`> ${markOf('one')}\n> Asked\n\nCommas\n\nOn Monday, tillgreen wrote:\n> Asked`),
      text(`${markOf('two')}\nAsked`),
    ];
    const { remarks, replies } = threadOf({ comments }, strangerIn);
    expect(remarks).toEqual(['Comment by writer:\nUse tabs']);
    expect(Object.fromEntries(replies)).toEqual({ one: ['Commas'], two: [] });
  });
});

test('sets that share a task are joined, in the order of landing', () => {
  const sets = [
    ['D', 'A'],
    ['C', 'gone'],
    ['B', 'gone'],
    ['E', 'D'],
  ];
  expect(joined(sets, [...'ABCDE'])).toEqual([['A', 'D', 'E'], ['B'], ['C']]);
});
