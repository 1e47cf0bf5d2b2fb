import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { hosts } from '../../src/hosts/table.ts';
import { hookEntries } from '../../src/install/hook-settings.ts';
import { markdownFile, markdownSection, section } from '../../src/install/text-files.ts';

const COMMAND = 'tillgreen hook';
const value = (text) => JSON.parse(JSON.stringify(parse(text.replace(/^\ufeff/, ''))));

/** Settings as people and their tools save them. */
function settingsOf(host) {
  const entry = fc.constantFrom('./a.sh', 'echo "é" [x], {y}').map((command) => host.hooks.entry('stop', { command }));
  const events = fc.dictionary(fc.constantFrom(...host.hooks.events, 'other'), fc.array(entry, { maxLength: 2 }), {
    maxKeys: 3,
  });
  const members = fc
    .tuple(events, fc.constantFrom({}, [], { allow: ['Bash(ls)'] }))
    .chain(([hooks, permissions]) => fc.shuffledSubarray(Object.entries({ hooks, permissions })));
  return fc
    .record({
      members,
      versionFirst: fc.boolean(),
      indent: fc.constantFrom('', ' ', '  ', '    ', '\t'),
      eol: fc.constantFrom('\n', '\r\n'),
      bom: fc.constantFrom('', '\ufeff'),
      ending: fc.constantFrom('', '\n', '\n\n'),
      hollow: fc.constantFrom('', ' ', '\n', '\n\n  '),
      comment: fc.constantFrom('', ' // a, "b"]', ' /* a, */', '\n// a\n'),
    })
    .map(({ members, versionFirst, indent, eol, bom, ending, hollow, comment }) => {
      const required = Object.entries(host.hooks.required ?? {});
      const hasHooks = members.some(([key]) => key === 'hooks');
      const data = Object.fromEntries(
        versionFirst || !hasHooks ? [...required, ...members] : [...members, ...required],
      );
      const json = JSON.stringify(data, null, indent)
        .replace(/([[{])([\]}])/g, `$1${indent ? hollow : hollow.replaceAll('\n', '')}$2`)
        .replace(/(?<=[^\n])\n/g, `${comment}\n`);
      return bom + (json + ending).replaceAll('\n', eol);
    });
}

test.each(hosts)('$name: installing is repeatable and loses nothing, and undoing it needs no record', (host) => {
  const { apply, undo } = hookEntries(host, COMMAND, 3600);
  fc.assert(
    fc.property(settingsOf(host), (original) => {
      const installed = apply(original);
      const [before, after] = [value(original), value(installed)];
      for (const event of host.hooks.events) {
        expect(after.hooks[event].slice(0, -1)).toEqual(before.hooks?.[event] ?? []);
        expect(JSON.stringify(after.hooks[event].at(-1))).toContain(COMMAND);
      }
      if (original.includes('\r\n')) expect(installed).not.toMatch(/(?<!\r)\n/);
      expect(apply(installed)).toBe(installed);
      expect(undo(installed)).toBe(original);
    }),
    { seed: 4, numRuns: 150 },
  );
  expect(undo(apply(undefined))).toBeUndefined();
});

test('what the user added after the install stays, wherever they put it', () => {
  const { apply, undo } = hookEntries(hosts[1], COMMAND, 3600);
  const mine = { type: 'command', command: './mine.sh' };
  const settings = value(apply(undefined));
  settings.hooks.Stop[0].hooks.push(mine);
  settings.hooks.PreToolUse.push({ hooks: [mine] });
  settings.model = 'x';
  const left = { hooks: { PreToolUse: [{ hooks: [mine] }], Stop: [{ hooks: [mine] }] }, model: 'x' };
  for (const indent of [0, 2])
    expect(undo(JSON.stringify(settings, null, indent))).toBe(JSON.stringify(left, null, indent));
});

test('an entry of ours is mended in place, and a second one goes', () => {
  const { apply } = hookEntries(hosts[0], COMMAND, 3600);
  const wrapper = { command: './log.sh && tillgreen hook' };
  const stop = [{ command: 'npx tillgreen hook', timeout: 9000, loop_limit: 5 }, wrapper, { command: COMMAND }];
  expect(value(apply(JSON.stringify({ version: 1, hooks: { stop } }))).hooks.stop).toEqual([
    { command: COMMAND, timeout: 9000, loop_limit: null },
    wrapper,
  ]);
});

test('of two members with one name, the one that the host reads is edited', () => {
  const { apply } = hookEntries(hosts[0], COMMAND, 3600);
  expect(JSON.parse(apply('{"version":1,"hooks":{},"hooks":{}}')).hooks.stop[0].command).toBe(COMMAND);
});

test.each([undefined, 'a', 'a\n', 'a\n\n', '\n', '\ufeffa\r\nb\r\n', 'a\r\nb'])(
  'a section leaves %j as it was',
  (text) => {
    const { apply, undo } = section('AGENTS.md', 'ours');
    expect(apply(text)).toMatch(/^<!-- tillgreen:begin -->\s+ours/m);
    expect(apply(apply(text))).toBe(apply(text));
    expect(undo(apply(text))).toBe(text);
  },
);

test('a section is updated where it stands, and what follows it stays', () => {
  const text = `${section('AGENTS.md', 'old').apply('a\n')}\nb\n`;
  const { apply, undo } = section('AGENTS.md', 'new');
  expect(apply(text)).toBe(text.replace('old', 'new'));
  expect(undo(text)).toBe('a\n\nb\n');
});

test.for([
  ['file', (body) => markdownFile('rule.mdc', { alwaysApply: true }, body)],
  ['section', (body) => markdownSection('AGENTS.md', body)],
])('what the user writes in our %s outlives an upgrade and a removal', ([, edit]) => {
  const [old, now] = [edit('Old words.'), edit('New words.')];
  const written = old.apply(undefined);
  expect(now.apply(written)).toBe(now.apply(undefined));
  expect(now.undo(written)).toBeUndefined();

  const added = written.replace(/edit it\. -->\n/, '$&\nUse tabs.\n').replaceAll('\n', '\r\n');
  const renewed = now.apply(added);
  expect(renewed).toMatch(/New words.*\r\nUse tabs/s);
  expect(now.apply(renewed)).toBe(renewed);
  expect(now.undo(renewed)).toContain('Use tabs.');
  expect(now.undo(renewed)).not.toMatch(/words|tillgreen/);

  const edited = written.replace('Old words.', 'Old words. Use tabs.');
  expect([now.apply(edited), now.undo(edited)]).toEqual([edited, edited]);
});

test('a file from before checksums is renewed only if it is as we wrote it', () => {
  const rule = markdownFile('rule.md', undefined, 'Run `npx tillgreen`.');
  const old = 'Run `tillgreen`.\n\n<!-- Written by `tillgreen init`. To keep your own changes, delete this line. -->\n';
  expect(rule.apply(`${old}Use tabs.\n`)).toBe(`${rule.apply(undefined)}Use tabs.\n`);
  expect(rule.apply(`Use tabs.\n${old}`)).toBe(`Use tabs.\n${old}`);
});
