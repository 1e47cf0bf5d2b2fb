// Real worker processes against Temporal's dev server. The agents are scripted.
// These tests mostly wait for heartbeats and polls, so they run side by side, each with a server of its own.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { Client, Connection } from '@temporalio/client';
import { beforeEach, expect } from 'vitest';
import { inReview, shop } from '../commands/shop.js';
import { madeUp } from '../secrets/made-up.js';
import { ends } from '../support/runs.js';
import { fileTask, isAlive, packageRoot, test as sandboxTest } from '../support/sandbox.js';
import { Cluster, freePort, HOW_TO_GET_IT, printed, temporal, until } from './support/cluster.js';
import { lend } from './support/lend.js';

const test = sandboxTest.concurrent;

beforeEach(({ skip }) => skip(!temporal, HOW_TO_GET_IT));
if (!temporal) console.warn(`The cluster is not tested. ${HOW_TO_GET_IT}`);

const events = (box) => box.cli(0, ['log', '--json']).stdout.trim().split('\n').map(JSON.parse);
const lines = (text = '') => text.split('\n').filter(Boolean);

const signalled = async (box, name) => Number(await until(() => box.note(name)));

async function kill({ child, ended }, signal = 'SIGKILL') {
  child.kill(signal);
  await ended;
}

/** Every workflow that the server has seen, with all the bytes of its history. */
async function histories({ address }) {
  const connection = await Connection.connect({ address });
  const found = [];
  const text = (value) =>
    value instanceof Uint8Array || typeof value === 'string'
      ? Buffer.from(value).toString()
      : Object.values(value ?? {})
          .map(text)
          .join(' ');
  for await (const { workflowId, history } of new Client({ connection }).workflow.list().intoHistories())
    found.push({ id: workflowId, text: text(history) });
  await connection.close();
  return found;
}

test('three workers land thirty tasks once each, though one of them and then the coordinator are killed', async ({
  box,
}) => {
  const ids = Array.from({ length: 30 }, (_, at) => `t${at + 1}`);
  box.goal({
    jobs: 6,
    setup: 'echo "$MACHINE $PWD" >>"$NOTES/set-ups"',
    gates: ['test -f README.md'],
    tasks: ids.map((id, at) => fileTask(id, at >= 10 ? { depends_on: [ids[at - 10]] } : {})),
  });
  // Each file builds on its dependency's. In the cluster, t8 hangs on its first worker, and t17 and t19 outlast the run.
  box.agent(`
    if [ -n "$MACHINE" ]; then
      case $T in
        t8) [ -e "$NOTES/victim" ] || { echo $MACHINE >"$NOTES/victim"; signal t8; await never; } ;;
        t17 | t19) signal $T; await release-$T ;;
      esac
    fi
    { cat "t$((\${T#t} - 10)).txt" 2>/dev/null; echo $T; } >$T.txt`);
  const cluster = await Cluster.start(box);
  const workers = await Promise.all(['a', 'b', 'c'].map((name) => cluster.worker(name, { jobs: 2 })));
  const flags = [...cluster.flags, '--worker-timeout', '15s'];

  const first = box.startRun(...flags);
  const orphan = await signalled(box, 't8');
  const victim = workers.find(({ name }) => name === box.note('victim').trim());
  await kill(victim);
  await printed(first, 'The turn step of t8 was lost with its worker');
  expect(isAlive(orphan)).toBe(true);
  const restarted = await cluster.worker(victim.name, { jobs: 2 });
  expect(restarted.seen.output).toContain('orphaned process');
  expect(isAlive(orphan)).toBe(false);

  // One turn ends while there is no coordinator, and the other only under the next.
  await Promise.all([signalled(box, 't17'), signalled(box, 't19')]);
  await kill(first);
  const callsBefore = box.calls();
  box.signal('release-t17');
  await until(() => [...workers, restarted].some(({ seen }) => seen.output.includes('t17 turn ended')));
  const second = box.startRun(...flags);
  await printed(second, 't17 landed');
  expect(box.task('t19').state).toBe('running');
  box.signal('release-t19');
  await ends(second, 0);

  expect(box.trailers().toSorted()).toEqual(ids.toSorted());
  expect(box.status().tasks.map(({ attempts }) => attempts)).toEqual(ids.map(() => 1));
  // Only the killed worker's two turns may have been done twice, and the coordinator's death cost none.
  const again = box.calls().filter((id, at, all) => all.indexOf(id) !== at);
  expect(again).toContain('t8');
  expect(again.length).toBeLessThanOrEqual(2);
  expect(
    box
      .calls()
      .slice(callsBefore.length)
      .filter((id) => id === 't17' || id === 't19'),
  ).toEqual([]);
  // Once a worktree and a run, and for the checks that begin afresh.
  expect(lines(box.note('set-ups')).length).toBeLessThan(25);
  expect(new Set(lines(box.note('set-ups')).map((line) => line[0]))).toEqual(new Set('abc'));
  expect(cluster.refs()).toEqual([]);
  expect(box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\nrefs/heads/tillgreen/g');

  for (const worker of [...workers.filter((other) => other !== victim), restarted]) {
    worker.child.kill('SIGINT');
    await ends(worker, 0);
    const refs = lines(box.git('-C', worker.cwd, 'for-each-ref', 'refs/tillgreen', 'refs/heads/tillgreen*/**'));
    expect(refs.filter((ref) => worker !== restarted || !ref.includes('/killed/'))).toEqual([]);
    expect(lines(box.git('-C', worker.cwd, 'worktree', 'list'))).toHaveLength(1);
    expect(box.git('-C', worker.cwd, 'status', '--porcelain', '--ignored')).toBe('');
  }

  await ends(box.startRun('--id', 'local'), 0);
  expect(box.git('rev-parse', 'tillgreen/g^{tree}')).toBe(box.git('rev-parse', 'tillgreen/local^{tree}'));
  expect(box.landed('t25.txt')).toBe('t5\nt15\nt25\n');
});

test('questions, notes, logs and conflicts reach the coordinator, and secrets do not leave the workers', async ({
  box,
}) => {
  const [key, password] = ['made-up-agent-key-1234', 'made-up-database-password'];
  box.commit({ '.gitignore': '.env\n', 'shared.txt': 'start\n' });
  box.goal({
    jobs: 2,
    copy: ['.env'],
    notify: [{ command: 'true made-up-notify-secret' }],
    tasks: [
      fileTask('left'),
      fileTask('right'),
      fileTask('asks', { depends_on: ['left', 'right'] }),
      {
        id: 'loud',
        depends_on: ['left', 'right'],
        done_when: [{ command_passes: 'yes 0123456789 | head -c 12000000; cat .env; test -f loud.txt' }],
      },
    ],
  });
  box.agent(`
    echo "key $AGENT_API_KEY"; cat .env
    case $T-$ROLE in
      *-resolver) printf 'left\\nright\\n' >shared.txt ;;
      left-* | right-*)
        signal $T; await left; await right
        tillgreen memory write --shared ports "$T uses port 80"; echo $T >shared.txt; touch $T.txt ;;
      asks-*) if grep -q 'A: blue' "$TILLGREEN_PROMPT_FILE"; then touch asks.txt; tillgreen check >"$NOTES/check"
        else tillgreen ask 'Which colour?' --option red --option blue; fi ;;
      loud-*) echo 'so far'; await followed; touch loud.txt ;;
    esac`);
  const cluster = await Cluster.start(box);
  const own = { env: { AGENT_API_KEY: key }, files: { '.env': `DB_PASSWORD=${password}\n` } };
  await Promise.all([cluster.worker('a', own), cluster.worker('b', own)]);

  // The coordinator has neither the key nor the file.
  const run = box.startRun(...cluster.flags, '--wait');
  const folder = box.path('.tillgreen/goals/g');
  const logs = (task, ending) =>
    (fs.existsSync(path.join(folder, 'logs', task)) ? fs.readdirSync(path.join(folder, 'logs', task)) : [])
      .filter((name) => name.endsWith(ending))
      .map((name) => fs.readFileSync(path.join(folder, 'logs', task, name), 'utf8'));
  await printed(run, 'Which colour?');
  await until(() => logs('loud', 'agent.jsonl').join().includes('so far'));
  box.signal('followed');
  box.cli(0, ['answer', 'Q1', 'blue']);
  await ends(run, 0);

  expect(box.landed('shared.txt')).toBe('left\nright\n');
  expect(box.note('check')).toContain('1 check passed');
  expect(lines(box.read('.tillgreen/memory/ports.md')).toSorted()).toEqual(['left uses port 80', 'right uses port 80']);
  expect(logs('asks', 'prompt.md').at(-1)).toContain('right uses port 80');
  expect(logs('loud', '.log')[0].length).toBeGreaterThan(10_000_000);
  expect(logs('loud', '.log')[0]).toContain('DB_PASSWORD=[redacted]');
  expect(box.cli(0, ['log', 'loud']).stdout).toContain('whole output');
  expect(box.cli(0, ['trace', 'left']).stdout).toContain('key [redacted]');
  expect(box.cli(0, ['report']).stdout).toContain('asks');

  const seen = await histories(cluster);
  expect(seen.map(({ id }) => id)).toContainEqual(expect.stringMatching(/^tillgreen\/g\/.*\/turn-\d+/));
  expect(seen.filter(({ text }) => !text.includes('refs/tillgreen/') || text.length > 10_000)).toEqual([]);
  const objects = box.exec(['git', '-C', cluster.remote, 'cat-file', '--batch-all-objects', '--batch']).stdout;
  for (const text of [objects, box.read('.tillgreen/goals/g/journal.jsonl'), ...seen.map((history) => history.text)])
    expect([key, password].filter((secret) => text.includes(secret))).toEqual([]);
  expect(objects.match(/made-up-notify-secret/g), 'only in the committed goal file').toHaveLength(1);
});

test('a run waits for a worker, and a pause, Ctrl-C and a stopped worker all end the turn and keep its work', async ({
  box,
}) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent(
    'echo x >>parts; n=$(wc -l <parts | tr -d " "); [ $n = 4 ] || { signal turn-$n; await never; }; touch a.txt',
  );
  const cluster = await Cluster.start(box);
  const parts = () => lines(box.landed('parts', 'tillgreen-work/g/a')).length;

  const idle = box.startRun(...cluster.flags);
  await printed(idle, 'No worker is polling');
  expect(box.status()).toMatchObject({ state: 'waiting', detail: expect.stringContaining('No worker is polling') });
  expect(box.cli(0, ['status']).stdout).toContain('tillgreen worker --temporal');
  idle.child.kill('SIGINT');
  expect((await ends(idle, 130)).stdout).toContain(`tillgreen run g ${cluster.flags.join(' ')}`);

  const run = box.startRun(...cluster.flags);
  await printed(run, 'No worker is polling');
  const worker = await cluster.worker('a', { clone: false });
  const paused = await signalled(box, 'turn-1');
  expect(box.status()).toMatchObject({ state: 'running', detail: null });
  box.cli(0, ['pause', '--now']);
  await until(() => parts() === 1);
  expect(isAlive(paused)).toBe(false);

  box.cli(0, ['resume']);
  const interrupted = await signalled(box, 'turn-2');
  run.child.kill('SIGINT');
  await ends(run, 130);
  expect([isAlive(interrupted), parts(), cluster.refs()]).toEqual([false, 2, []]);

  const last = box.startRun(...cluster.flags);
  await signalled(box, 'turn-3');
  worker.child.kill('SIGINT');
  await ends(worker, 0);
  await cluster.worker('b');
  await ends(last, 0);
  expect([box.landed('parts'), box.task('a').attempts]).toEqual(['x\nx\nx\nx\n', 1]);
});

test('a worker that is killed, and comes back with its disk, goes on from the edits of its turn', async ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('if [ -e half ]; then touch a.txt; else touch half; signal half; await never; fi');
  const cluster = await Cluster.start(box);
  const killed = await cluster.worker('a');
  const run = box.startRun(...cluster.flags, '--worker-timeout', '5s');
  await signalled(box, 'half');
  await kill(killed);
  const { seen, cwd } = await cluster.worker('a');
  await ends(run, 0);
  expect(seen.output).toContain('killed in a turn of a');
  expect([box.landed('half'), box.task('a').attempts]).toEqual(['', 1]);
  expect(box.git('-C', cwd, 'for-each-ref', 'refs/tillgreen/killed')).toBe('');
});

test('a task that changes what a test expects lands for review, and its dependant goes on', async ({ box }) => {
  shop(box);
  const cluster = await Cluster.start(box);
  await cluster.worker('a');
  await ends(box.startRun(...cluster.flags), 3);
  expect(box.status()).toMatchObject(inReview);
  expect(box.status().questions[0].text).toMatch(/fails .*shipping is a flat fee[\s\S]*unchecked: "The fee is now 7/);
  expect(box.calls()).toEqual(['A', 'B']);
  await ends(box.start(['tillgreen', 'accept', '--approve']), 0);
  expect([box.status().state, box.exists('B.txt')]).toEqual(['done', true]);
});

test('the late result of a worker that was thought dead is refused', async ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('signal on-$MACHINE; await release-$MACHINE; echo $MACHINE >a.txt');
  const cluster = await Cluster.start(box);
  const frozen = await cluster.worker('frozen');
  const run = box.startRun(...cluster.flags, '--worker-timeout', '10s');
  const agent = await signalled(box, 'on-frozen');
  frozen.child.kill('SIGSTOP');
  box.signal('release-frozen');
  await until(() => !isAlive(agent));

  await cluster.worker('other');
  await signalled(box, 'on-other');
  frozen.child.kill('SIGCONT');
  await until(() => /a turn (?:ended|dropped)/.test(frozen.seen.output));
  box.signal('release-other');
  await ends(run, 0);
  expect([box.landed('a.txt'), box.task('a').attempts, cluster.refs()]).toEqual(['other\n', 1, []]);
  expect(events(box).filter(({ type }) => type === 'turn-ended')).toHaveLength(1);
});

test('a turn outlasts an outage of Temporal, and is called back with its work when the goal has changed', async ({
  box,
}) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('if [ -e half ]; then touch a.txt; else touch half; signal begun; await never; fi');
  const cluster = await Cluster.start(box, { isDurable: true });
  await cluster.worker('a');
  const first = box.startRun(...cluster.flags, '--worker-timeout', '5m');
  const agent = await signalled(box, 'begun');
  await kill(cluster.server);
  await printed(first, 'is being tried again');
  expect(box.status().state).toBe('waiting');
  await cluster.startServer();
  await printed(first, 'no longer waiting');
  await kill(first);
  expect(isAlive(agent)).toBe(true);

  await ends(box.startRun(...cluster.flags, '--gate', 'true'), 0);
  expect([isAlive(agent), box.landed('half'), box.task('a').attempts]).toEqual([false, '', 1]);
});

test('workers that lack the agent or a `copy` file are passed over, and the others do the work', async ({ box }) => {
  box.commit({ '.gitignore': '.env\n' });
  box.goal({ jobs: 2, copy: ['.env'], tasks: [fileTask('a'), fileTask('b')] });
  box.agent('await release; touch $T.txt');
  const bin = path.join(box.tmp, 'bin');
  fs.mkdirSync(bin);
  fs.renameSync(path.join(box.bin, 'puppet'), path.join(bin, 'puppet'));
  const cluster = await Cluster.start(box);
  const [files, env] = [{ '.env': '' }, { PATH: `${bin}:${box.bin}` }];
  await Promise.all([
    cluster.worker('fit', { files, env }),
    cluster.worker('agentless', { files }),
    cluster.worker('bare'),
  ]);

  // While the fit worker is busy with one task, the other's steps can only fall to the rest.
  const run = box.startRun(...cluster.flags);
  await printed(run, 'is passed over for puppet');
  await printed(run, 'is passed over for this run');
  box.signal('release');
  await ends(run, 0);
  expect(box.status().tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
  expect([box.calls().length, cluster.refs()]).toEqual([2, []]);
});

test('a killed run is carried on locally or on a cluster, or cleared, and its work is kept each time', async ({
  box,
}) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('echo ${MACHINE:-here} >>parts; signal turn-$(wc -l <parts | tr -d " "); await never');
  const cluster = await Cluster.start(box);
  await cluster.worker('there');
  const killedIn = async (turn, ...flags) => {
    const run = box.startRun(...flags);
    const agent = await signalled(box, turn);
    await kill(run);
    return agent;
  };

  const first = await killedIn('turn-1', ...cluster.flags);
  const second = await killedIn('turn-2');
  expect([isAlive(first), cluster.refs()]).toEqual([false, []]);
  const third = await killedIn('turn-3', ...cluster.flags);
  await ends(box.start(['tillgreen', 'clear']), 0);
  expect([isAlive(second), isAlive(third), cluster.refs()]).toEqual([false, false, []]);
  expect(box.landed('parts', 'tillgreen-work/g/a')).toBe('there\nhere\nthere\n');

  await killedIn('turn-4', ...cluster.flags);
  await kill(cluster.server);
  expect((await ends(box.start(['tillgreen', 'clear']), 0)).stderr).toContain('could not be called back');
});

test('work that the remote turns down blocks its task alone, and the rest can be rejected and accepted', async ({
  box,
}) => {
  box.goal({
    jobs: 3,
    check_jobs: 1,
    gates: ['mkdir "$NOTES/database" || touch "$NOTES/clash"; git log >/dev/null; rm -rf "$NOTES/database"'],
    tasks: ['a', 'b', 'huge'].map((id) => fileTask(id)),
  });
  box.agent('touch $T.txt; [ $T != a ] || git config made.up yes');
  const cluster = await Cluster.start(box);
  const hook = `#!/bin/sh
    while read old new ref; do ! git log --format= --name-only -m $new 2>/dev/null | grep -qx huge.txt || { echo too large; exit 1; }; done`;
  fs.writeFileSync(path.join(cluster.remote, 'hooks/pre-receive'), hook, { mode: 0o755 });

  const idle = await ends(box.startRun(...cluster.flags, '--until', '1s'), 3);
  expect(idle.output).toContain('No worker is polling');

  const worker = await cluster.worker('a', { jobs: 3 });
  const { output } = await ends(box.startRun(...cluster.flags), 3);
  expect(box.states()).toEqual({ a: 'done', b: 'done', huge: 'blocked' });
  expect([box.calls().toSorted(), box.note('clash')]).toEqual([['a', 'b', 'huge'], undefined]);
  expect(output).toContain('too large');
  expect(box.read(`${worker.cwd}/.git/config`)).not.toContain('made');
  const [kept] = /refs\/tillgreen\/kept\/\w+/.exec(output);
  expect(box.git('-C', worker.cwd, 'ls-tree', '--name-only', kept)).toContain('huge.txt');

  expect(box.cli(0, ['reject', 'b']).stdout).toContain(cluster.flags.join(' '));
  box.cli(0, ['accept']);
  expect([box.exists('a.txt'), box.exists('b.txt')]).toEqual([true, false]);
});

/** Mutual TLS in front of the dev server, which has none. Gives its address, and the variables that get through it. */
async function behindTls(box, { port }, onFinished) {
  const [ca, cert, key, caKey] = ['ca', 'cert', 'key', 'ca-key'].map((name) => path.join(box.tmp, `${name}.pem`));
  const issue = (...args) =>
    execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...args], { stdio: 'pipe' });
  issue('-subj', '/CN=ca', '-keyout', caKey, '-out', ca);
  const leaf = ['-addext', 'subjectAltName=DNS:temporal.test', '-addext', 'basicConstraints=CA:FALSE'];
  issue('-subj', '/CN=temporal.test', '-keyout', key, '-out', cert, '-CA', ca, '-CAkey', caKey, ...leaf);
  const pems = Object.entries({ ca, cert, key }).map(([name, file]) => [name, fs.readFileSync(file)]);
  const server = tls.createServer({ ...Object.fromEntries(pems), requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, net.connect(port, '127.0.0.1'), socket, () => {}),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onFinished(() => void server.close());
  const env = {
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: ca,
    TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: key,
  };
  return { address: `127.0.0.1:${server.address().port}`, env };
}

test('over TLS, a project in a subfolder gets its bill, and a retry goes on with its conversation', async ({
  box,
  onTestFinished,
}) => {
  box.commit({ 'app/package.json': {}, 'app/goal.yaml': { id: 'g', tasks: [{ title: 'A', ...fileTask('a') }] } });
  // A script that answers as Claude Code does. Only the worker has it.
  const bin = path.join(box.tmp, 'bin');
  const reply = '{"type":"result","session_id":"chat","result":"Done.","total_cost_usd":%s}';
  const script = `#!/bin/sh\ncat >/dev/null\ncase "$*" in *--resume*chat*) touch a.txt; cost=0.75 ;; esac\nprintf '${reply}\\n' \${cost:-0.25}\n`;
  fs.mkdirSync(bin);
  fs.writeFileSync(path.join(bin, 'claude'), script, { mode: 0o755 });
  const cluster = await Cluster.start(box);
  const { address, env } = await behindTls(box, cluster, onTestFinished);
  await cluster.worker('a', { address, env: { ...env, PATH: `${bin}:${box.bin}` } });

  const cwd = box.path('app');
  const args = ['run', 'goal.yaml', '--agent', 'claude', ...cluster.flags, '--temporal', address];
  await ends(box.start(['tillgreen', ...args], { cwd, env }), 0);
  expect(box.landed('app/a.txt')).toBe('');
  expect(JSON.parse(box.cli(0, ['status', '--json'], { cwd }).stdout)).toMatchObject({
    cost_usd: 0.75,
    tasks: [{ attempts: 2 }],
  });
  expect(box.cli(0, ['log'], { cwd }).stdout).toMatch(/agent finished on \S+/);
});

test('a worker that is installed globally finds the SDK beside it', async ({ box }) => {
  const modules = path.join(box.tmp, 'lib/node_modules');
  for (const part of ['dist', 'package.json'])
    fs.cpSync(path.join(packageRoot, part), path.join(modules, 'tillgreen', part), { recursive: true });
  fs.mkdirSync(path.join(modules, '@temporalio'));
  fs.symlinkSync(path.join(packageRoot, 'node_modules/@temporalio/worker'), path.join(modules, '@temporalio/worker'));
  box.program('tillgreen', `exec node '${modules}/tillgreen/dist/tillgreen.cjs' "$@"`);
  const worker = await (await Cluster.start(box)).worker('a');
  worker.child.kill('SIGINT');
  await ends(worker, 0);
});

test('what is set up wrongly is named, with the way to mend it', async ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('touch a.txt');
  const cluster = await Cluster.start(box);
  const refusal = async (args, env) => (await ends(box.start(['tillgreen', ...args], { env }), 2)).stderr;
  const run = ['run', 'goal.yaml', '--agent-command', 'puppet'];
  const closed = `127.0.0.1:${await freePort()}`;
  for (const command of [run, ['worker']]) {
    expect(await refusal([...command, ...cluster.flags, '--temporal', closed])).toContain(`reached at ${closed}`);
    expect(await refusal([...command, ...cluster.flags], { TEMPORAL_NAMESPACE: 'nope' })).toContain('"nope" cannot');
  }
  expect(box.exists('.tillgreen')).toBe(false);

  const worker = await cluster.worker('a');
  const twin = box.start(['tillgreen', 'worker', ...cluster.flags], { cwd: worker.cwd, env: { HOME: worker.home } });
  expect((await ends(twin, 2)).stderr).toContain('already running');
  expect(await refusal(['run', 'goal.yaml', '--agent', 'claude', ...cluster.flags])).toMatch(/On the worker .*claude/);

  const elsewhere = path.join(box.root, 'elsewhere.git');
  box.git('init', '--quiet', '--bare', elsewhere);
  expect(await refusal([...run, ...cluster.flags, '--remote', elsewhere])).toContain('the same --remote');

  box.goal({ copy: ['.env'], tasks: [fileTask('a')] });
  expect(await refusal([...run, ...cluster.flags])).toMatch(/The worker .* copy: .env does not exist/);
  fs.writeFileSync(path.join(worker.cwd, '.env'), '');
  await ends(box.start(['tillgreen', ...run, ...cluster.flags]), 0);
});

test('a secret in the work stays on its worker until a person approves it', async ({ box }) => {
  const secret = madeUp(24);
  box.goal({ jobs: 2, tasks: [fileTask('mends'), fileTask('insists')] });
  box.agent(`touch $T.txt;
    if [ $T = mends ] && [ -e mends.js ]; then echo env >mends.js; else echo "$T $SHOP_TOKEN" >$T.js; fi`);
  const cluster = await Cluster.start(box);
  await cluster.worker('a', { jobs: 2, env: { SHOP_TOKEN: secret } });
  const pushed = () => box.git('-C', cluster.remote, 'cat-file', '--batch-all-objects', '--batch');

  await ends(box.startRun(...cluster.flags), 3);
  expect(box.states()).toEqual({ mends: 'done', insists: 'blocked' });
  expect(box.landed('mends.js')).toBe('env\n');
  expect(box.status().questions[0].text).toContain("a secret of the user's in insists.js:1");
  expect(pushed()).not.toContain(secret);

  box.cli(0, ['answer', 'q1', 'approve']);
  await ends(box.startRun(...cluster.flags), 0);
  expect(box.landed('insists.js')).toBe(`insists ${secret}\n`);
  expect(box.calls()).toHaveLength(4);
});

test('a run on a cluster is steered like any other', async ({ box }) => {
  const typo = { id: 'C', done_when: [{ file_exists: 'typo.txt' }] };
  box.goal({ jobs: 2, max_retries_per_task: 0, tasks: [fileTask('A'), fileTask('B'), { ...typo, depends_on: ['A'] }] });
  box.agent(`signal $T; case $T in A) await go ;; B) touch begun.txt; await never ;; esac
    grep -o "use teal" "$TILLGREEN_PROMPT_FILE" >$T.txt; true`);
  const cluster = await Cluster.start(box);
  await cluster.worker('a', { jobs: 2 });
  const run = box.startRun(...cluster.flags);
  await Promise.all([signalled(box, 'A'), signalled(box, 'B')]);
  box.write({ 'goal.yaml': box.read('goal.yaml').replace('typo.txt', 'C.txt') });
  for (const args of [
    ['reload'],
    ['tell', 'A', 'use teal'],
    ['skip', 'B'],
    ['add', 'More', '--id', 'D', '--check', 'test -e D.txt'],
  ])
    await ends(box.start(['tillgreen', ...args]), 0);
  box.signal('go');
  await ends(run, 0);
  expect([box.trailers().toSorted(), box.landed('A.txt').trim()]).toEqual([['A', 'C', 'D'], 'use teal']);
});

test("a review goes to the worker that has the reviewer, with the reviewer's model", async ({ box }) => {
  const own = { command: 'puppet', env: { KEY: '$OWN_KEY' } };
  box.goal({ agent: own, review: { agent: 'claude', model: 'careful' }, tasks: [fileTask('a')] });
  box.agent('touch $T.txt');
  const bin = path.join(box.tmp, 'bin');
  const script = `#!/bin/sh\ncat >/dev/null\necho "$*" >"${box.notes}/reviewer"\necho '{"type":"result","result":"APPROVED"}'\n`;
  fs.mkdirSync(bin);
  fs.writeFileSync(path.join(bin, 'claude'), script, { mode: 0o755 });
  const cluster = await Cluster.start(box);
  await Promise.all([
    cluster.worker('author', { env: { OWN_KEY: 'x' } }),
    cluster.worker('reader', { env: { PATH: `${bin}:${box.bin}` } }),
  ]);
  await ends(box.start(['tillgreen', 'run', 'goal.yaml', ...cluster.flags]), 0);
  expect(box.note('reviewer')).toContain('--model=careful');
  expect(box.status().tasks).toMatchObject([{ state: 'done', attempts: 1 }]);
});

test('a turn that was lost with its worker makes the bill partial', async ({ box }) => {
  box.goal({ agent: 'claude', tasks: [fileTask('A')] });
  box.agent(`[ -e "$NOTES/first" ] || { signal first; await never; }
touch A.txt; echo '{"type":"result","result":"ok","total_cost_usd":0.4}'`);
  box.program('claude', 'exec puppet <"$TILLGREEN_PROMPT_FILE"');
  const cluster = await Cluster.start(box);
  const worker = await cluster.worker('a');
  const run = box.start(['tillgreen', 'run', 'goal.yaml', ...cluster.flags, '--worker-timeout', '15s']);
  await signalled(box, 'first');
  await kill(worker);
  await cluster.worker('a');
  await ends(run, 0);
  expect(box.status()).toMatchObject({ cost_usd: 0.4, cost_basis: 'partial' });
});

test('the content of an LFS file reaches other workers and the user, with no LFS server', async ({ box, skip }) => {
  lend({ box, skip }, 'git-lfs');
  box.git('lfs', 'install', '--skip-repo');
  box.commit({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  const holds = (id, file) => ({ id, done_when: [{ file_contains: { path: file, text: 'new content' } }] });
  box.goal({ tasks: [holds('A', 'a.bin'), { ...holds('B', 'b.txt'), depends_on: ['A'] }] });
  box.agent('case $T in A) echo new content >a.bin ;; B) cat a.bin >b.txt ;; esac');
  const cluster = await Cluster.start(box);
  const first = await cluster.worker('a');
  await ends(box.startRun(...cluster.flags, '--max-rounds', '1'), 3);
  await kill(first, 'SIGINT');
  await cluster.worker('b');
  await ends(box.startRun(...cluster.flags), 0);
  expect(box.landed('a.bin')).toContain('oid sha256:');
  box.cli(0, ['accept']);
  expect([box.read('a.bin'), box.read('b.txt')]).toEqual(['new content\n', 'new content\n']);
});
