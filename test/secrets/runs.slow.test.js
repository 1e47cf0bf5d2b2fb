import fs from 'node:fs';
import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, test } from '../support/sandbox.js';
import { madeUp } from './made-up.js';

const TOKEN = madeUp(24);
const KEY = ['ghp', madeUp(36)].join('_');

/** The files of the state folder and of the prompts that hold `secret`. */
function holding(box, secret) {
  const files = [box.path('.tillgreen'), box.notes].flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  );
  return files.filter((file) => fs.statSync(file).isFile() && fs.readFileSync(file, 'utf8').includes(secret));
}

function withDotEnv(box) {
  box.commit({ '.gitignore': '.env\n' });
  box.write({ '.env': `PORT=3000\nSHOP_TOKEN=${TOKEN}\n` });
  return { copy: ['.env'] };
}

test("nothing that a test or an agent says takes a secret along, and the repository's own key stays", ({ box }) => {
  const held = ['ghp', madeUp(36, 2)].join('_');
  const settings = withDotEnv(box);
  box.commit({
    'shop.test.js': `const token = /TOKEN=(.*)/.exec(require('fs').readFileSync('.env', 'utf8'))[1];
require('node:test')('opens with ' + token, () => { throw new Error('refused ' + token + ' on 3000, not ${held}'); });`,
  });
  const task = { id: 'A', title: `Use ${TOKEN}`, done_when: [{ command_passes: 'node --test' }] };
  box.write({ 'goal.yaml': { id: 'g', ...settings, notify: [{ command: 'cat >>"$NOTES/told"' }], tasks: [task] } });
  box.agent(`. ./.env; touch A.txt; echo "saw $SHOP_TOKEN and ${KEY}"
tillgreen memory write db --shared "use $SHOP_TOKEN"; tillgreen ask "Is $SHOP_TOKEN right?" --option "$SHOP_TOKEN"`);
  const { output } = box.run(3);
  box.cli(0, ['answer', 'q1', `Yes, ${TOKEN}`]);
  expect([...holding(box, TOKEN), ...holding(box, KEY)]).toEqual([]);
  expect(output + box.git('log', '--all')).not.toContain(TOKEN);
  expect(box.prompt('A')).toContain(`refused [redacted] on 3000, not ${held}`);
  expect(box.note('told')).toContain('Is [redacted] right?');
  expect(box.read('.tillgreen/memory/db.md')).toBe('use [redacted]\n');
});

test("a project in a subfolder knows the secrets of its repository's top", ({ box }) => {
  withDotEnv(box);
  box.commit({ 'app/tillgreen.yaml': {}, 'app/goal.yaml': { id: 'g', tasks: [fileTask('A', { title: 'Do A' })] } });
  box.agent(`cat ${box.path('.env')}; touch A.txt`);
  box.cli(0, ['run', 'goal.yaml', '--agent-command', 'puppet'], { cwd: box.path('app') });
  expect(box.exec(['grep', '-rh', 'SHOP_TOKEN', 'app/.tillgreen']).stdout).toContain('SHOP_TOKEN=[redacted]');
  expect(box.exec(['grep', '-rl', TOKEN, 'app']).stdout).toBe('');
});

test('an environment file that is a link to the home folder is copied, and its secrets are known', ({ box }) => {
  box.write({ '.gitignore': '.env\n', '.worktreeinclude': '.env\n', [`${box.home}/env`]: `SHOP_TOKEN=${TOKEN}\n` });
  fs.symlinkSync(`${box.home}/env`, box.path('.env'));
  box.goal({ tasks: [fileTask('A')] });
  box.agent('cat .env && test ! -L .env && touch A.txt');
  box.run(0);
  expect(holding(box, TOKEN)).toEqual([]);
});

test('a gate that wants a withheld key says which line gives it', ({ box }) => {
  box.env.OPENAI_API_KEY = TOKEN;
  box.commit({ 'gate.sh': 'test -n "$OPENAI_API_KEY"' });
  const goal = { gates: ['sh gate.sh'], tasks: [fileTask('A')] };
  box.goal(goal);
  box.agent('touch A.txt; tillgreen check >"$NOTES/check"');
  expect(box.exec(['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet']).output).toContain(
    'pass_env: [OPENAI_API_KEY]',
  );
  box.goal({ ...goal, pass_env: ['OPENAI_API_KEY'] });
  box.run(0);
  expect(box.note('check')).toContain('2 checks passed');
});

test.for([
  ['a key in the source', `echo "const key = '${KEY}';" >shop.js`, 'what looks like a key in shop.js:1'],
  [
    "the user's value in a fixture",
    'mkdir -p test/fixtures; cp .env test/fixtures/shop',
    "user's in test/fixtures/shop:2",
  ],
  ["the user's value in an example", 'cp .env .env.example', "user's in .env.example:2"],
  ["the user's value in a binary file", "{ printf '\\000'; cat .env; } >shop.db", 'a secret in shop.db'],
  ['an environment file', 'echo A=1 >.env.local', 'the environment file .env.local'],
  ['a huge text file', 'yes row | head -c 53000000 >rows.csv', 'a file of over 50 MB, rows.csv'],
])('%s goes back to its agent, and then to a person', ([, lines, what], { box }) => {
  box.goal({ ...withDotEnv(box), tasks: [fileTask('A')] });
  box.agent(`${lines}; touch A.txt`);
  box.run(3);
  expect(box.calls()).toEqual(['A', 'A']);
  expect(box.prompt('A', 2)).toContain(what);
  expect(box.status().questions[0].text).toContain(what);
  expect(box.landed('A.txt')).toBeUndefined();
  expect([...holding(box, TOKEN), ...holding(box, KEY)]).toEqual([]);

  box.cli(0, ['answer', 'q1', 'approve']);
  box.run(0);
  expect(box.calls()).toHaveLength(2);
  expect(box.landed('A.txt')).toBe('');
});

test('fixtures, examples and what the repository holds raise no alarm', ({ box }) => {
  box.env.DEMO_TOKEN = madeUp(20, 4);
  box.commit({ 'demo.txt': box.env.DEMO_TOKEN });
  box.goal({ ...withDotEnv(box), tasks: [fileTask('A')] });
  box.agent(`mkdir -p test/fixtures examples; echo "KEY=${KEY}" | tee test/fixtures/.env examples/key.js >key.test.js
printf 'PORT=3000\\nSHOP_TOKEN=ghp_${'x'.repeat(36)}\\nDB=postgres://me:password@localhost\\n' >.env.example
echo $DEMO_TOKEN >A.txt`);
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test('in a chat, checks get no key, print no secret, and a secret in the work is sent back', ({ box }) => {
  withDotEnv(box);
  box.env.OPENAI_API_KEY = madeUp(20, 5);
  box.commit({ 'try.sh': '. ./.env; echo "refused $SHOP_TOKEN with [$OPENAI_API_KEY]"; test -f A.txt' });
  box.goal({ tasks: [{ id: 'A', done_when: [{ command_passes: 'sh try.sh' }] }] });
  box.cli(0, ['init', '--host', 'cursor']);
  const chat = new Chat(box);
  expect(chat.shell(0, 'start', 'goal.yaml')).toContain('refused [redacted] with []');
  expect(box.exec(['tillgreen', 'check']).output).toContain('refused [redacted] with []');
  chat.edit({ 'A.txt': TOKEN });
  expect(JSON.stringify(chat.stop())).toContain("a secret of the user's in A.txt:1");
  box.cli(0, ['ask', `Is ${TOKEN} right?`]);
  expect(holding(box, TOKEN)).toEqual([]);
});

test('a secret that an agent has only been told of stays out of the diffs of a shell that does not know it', ({
  box,
}) => {
  const secret = 'made-up-service-token-1234';
  box.goal({ tasks: [fileTask('A')] });
  box.agent('echo "$SERVICE_TOKEN" >A.txt');
  box.cli(3, ['run', 'goal.yaml', '--agent-command', 'puppet', '--max-rounds', '1'], {
    env: { SERVICE_TOKEN: secret },
  });
  expect(box.status().questions).toEqual([]);
  for (const command of ['diff A', 'report', 'report --format html']) {
    const { stdout } = box.cli(0, command.split(' '));
    expect([stdout.includes('A.txt'), stdout.includes(secret)], command).toEqual([true, false]);
  }
});

test('a key in a command, and a short password beside its name, reach no report or prompt', ({ box }) => {
  const flags = ['--check', `echo PGPASSWORD=$PGPASSWORD; false ${KEY}`, '--gate', `true ${KEY}`, '--max-rounds', '1'];
  box.agent('touch A.txt');
  const env = { PGPASSWORD: 'hunter' };
  const { output } = box.cli(3, ['run', '--task', 'Log in', ...flags, '--agent-command', 'puppet'], { env });
  const reports = ['md', 'html', 'json'].map((format) => box.cli(0, ['report', '--format', format]).stdout);
  for (const text of [output, box.prompt('T1'), ...reports]) expect(text).not.toContain(KEY);
  expect(holding(box, 'hunter')).toEqual([]);
});
