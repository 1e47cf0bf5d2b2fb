import { expect, test } from 'vitest';
import { conventionOfHistory, wantedBy, withCommitlint } from '../../src/branch/message/convention.ts';
import { subjectIn, suggestedBy } from '../../src/branch/message/subject.ts';
import { messageInReply, messageOfCommits } from '../../src/branch/message/written.ts';
import { closingNothing } from '../../src/text/git-words.ts';

const subject = (convention, said, paths = []) => subjectIn(convention, said, suggestedBy(convention, paths));
const CONVENTIONAL = ['feat: one', 'fix(api): two', 'chore: three', 'Merge branch x', 'v1.2.0'];

test.for([
  [[], 'Stream rows.', [], 'Stream rows.'],
  [['Add one', 'Fix two'], 'Export: stream rows', [], 'Export: stream rows'],
  [CONVENTIONAL, 'Stream rows.', ['src/api/rows.js', 'test/rows.test.js'], 'feat(api): stream rows'],
  [CONVENTIONAL, 'Fix the API', ['src/web.js'], 'fix: fix the API'],
  [CONVENTIONAL, 'Explain rows', ['README.md'], 'docs: explain rows'],
  [CONVENTIONAL, 'perf(db)!: Use one query', [], 'perf(db)!: use one query'],
  [['net/http: add one', 'docs: two', 'os: three'], 'Stream rows', ['src/net/http/a.go'], 'net/http: stream rows'],
  [['cli: Add one', 'os: Mend two'], 'feat: stream rows', ['src/export/a.c'], 'export: Stream rows'],
  [['[core] Add one', '[web] Mend two'], 'Stream rows', ['web/a.js'], '[web] Stream rows'],
  [['[AB-1] Add one', '[AB-2] Mend two'], 'Stream rows', ['web/a.js'], 'Stream rows'],
])('after %j, "%s" in %j is "%s"', ([history, said, paths, expected]) => {
  expect(subject(conventionOfHistory(history), said, paths)).toBe(expected);
});

test.for([
  ['{"extends":["@commitlint/config-conventional"]}', 'API rows are streamed', 'feat: `API` rows are streamed'],
  [
    `export default { rules: { 'type-enum': [RuleConfigSeverity.Error, 'always', [\r\n'add', // new\r\n'mend']] } }`,
    'Rows',
    'add: Rows',
  ],
  [
    `{extends: ['@commitlint/config-conventional'], rules: {"scope-enum": [2, "always", ["web", "db"]], 'scope-empty': [2, 'never']}}`,
    'feat(x): rows',
    'feat(web): rows',
  ],
  [
    `// 'type-enum': [2, 'always', ['no']]\n{'header-max-length': [2, 'always', 20], 'scope-enum': [0]}`,
    'Stream all the rows of an order',
    'Stream all the rows…',
  ],
])('commitlint settings %j', ([settings, said, expected]) => {
  expect(subject(withCommitlint({}, settings), said)).toBe(expected);
});

test('a refusal says what the hook wants', () => {
  const refusal =
    'type must be one of [add, mend] [type-enum]\nheader must not be longer than 40 characters\nNo Signed-off-by';
  expect(wantedBy(refusal, 'A <a@b>')).toMatchObject({ types: ['add', 'mend'], longest: 40, signOff: 'A <a@b>' });
});

test.for(['wip', 'WIP: more rows', 'fix tests', 'Update files', 'task T1', 'agent work', 'chore: done', ''])(
  '"%s" is no message to keep',
  (message) => expect(messageOfCommits([message])).toBeUndefined(),
);

test.for([
  'Done.\nCommit: Stream the rows\nThey are lazy.',
  '**Commit:** `Stream the rows`\r\n\r\nThey are lazy.\r\n',
  'Commit message:\n```\nStream the rows\n\nThey are lazy.\n\nCo-Authored-By: X <x@y>\n```',
])('the message in the reply %j', (reply) => {
  expect(messageInReply(reply)).toBe('Stream the rows\n\nThey are lazy.');
});

test.for([
  ['Fixes #12', 'Fixes (see #12)'],
  ['closes: org/repo#3', 'closes: (see org/repo#3)'],
  ['Resolved https://github.com/o/r/issues/4.', 'Resolved (see https://github.com/o/r/issues/4).'],
  ['fix utf-8, as in #5', 'fix utf-8, as in #5'],
])('"%s" closes nothing', ([text, expected]) => expect(closingNothing(text)).toBe(expected));
