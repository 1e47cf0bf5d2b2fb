// What can be tried with no Temporal server. test/real/cluster.test.js has the rest.

import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { initialState } from '../../../src/engine/state.ts';
import { newTask } from '../../../src/engine/task-state.ts';
import { Repository } from '../../../src/git/repository.ts';
import { OpenOrders, workflowOf } from '../../../src/modes/cluster/open-orders.ts';
import { filesOfOrder, orderIn } from '../../../src/modes/cluster/order.ts';
import { OrderFolder } from '../../../src/modes/cluster/order-folder.ts';
import { filesOfResult, takeResult } from '../../../src/modes/cluster/result.ts';
import { readSettings, withoutCredentials } from '../../../src/modes/cluster/settings.ts';
import { GitTransport } from '../../../src/modes/cluster/transport.ts';
import { KnownWorkers } from '../../../src/modes/cluster/workers.ts';
import { learnSecrets } from '../../../src/secrets/known.ts';
import { fileTask, packageRoot, test } from '../../support/sandbox.js';

function orderOf(size, tip = '') {
  const ids = Array.from({ length: size }, (_, at) => `t${at}`);
  const goal = {
    ...initialState.goal,
    id: 'g',
    tasks: ids.map((id) => ({ id, title: `Do ${id}`, dependsOn: [], after: [] })),
  };
  const state = { ...initialState, seq: 7, goal, tasks: ids.map(newTask), base: tip, tip };
  const step = { name: 'prepare', key: 'prepare 7', work: { task: 't0', tasks: ['t0'] } };
  return { step, state, run: 'r', prefix: '', notes: [{ name: 'db.md', shared: true, text: 'one\n' }] };
}

test('an order of a thousand tasks arrives whole, and the next adds only what changed', async ({ box }) => {
  const remote = path.join(box.root, 'remote.git');
  box.git('init', '--quiet', '--bare', remote);
  const repo = await Repository.open(box.repo, box.env);
  const transport = await GitTransport.open(repo, '../remote.git', box.repo);
  const orders = new OpenOrders(repo, transport, 'g', 'j');
  const order = orderOf(1000, box.git('rev-parse', 'HEAD'));
  const first = await orders.place(order);
  const tasks = order.state.tasks.with(555, { ...newTask('t555'), account: 'héllo\n' });
  const next = { ...order, step: { ...order.step, key: 'prepare 8' }, state: { ...order.state, tasks } };
  const second = await orders.place(next);

  expect(orderIn(await transport.unpack(second.commit))).toEqual(next);
  expect(box.git('-C', remote, 'diff', '--name-only', first.ref, second.ref)).toBe('order.json\ntasks/5.json');
  expect(workflowOf(first)).toMatch(/^tillgreen\/g\/j\/prepare-7\.\w+$/);
  expect(await new OpenOrders(repo, transport, 'g', 'j').list()).toEqual([
    { key: 'prepare 7', pushed: first },
    { key: 'prepare 8', pushed: second },
  ]);
  await orders.deleteAll();
  expect([box.git('ls-remote', remote), box.git('for-each-ref', 'refs/tillgreen')]).toEqual(['', '']);
});

test('an order leaves out where the run notifies', () => {
  const order = orderOf(1);
  order.state.goal.notify = [{ webhook: 'https://example.invalid/secret' }];
  expect([...filesOfOrder(order).values()].join()).not.toContain('secret');
});

test("an order's folder shows the state to other processes, and gives back only what was added to a note", async ({
  box,
}) => {
  const folder = await OrderFolder.open(path.join(box.tmp, 'folder'), orderOf(2));
  expect(JSON.parse(box.read(folder.context.remote.stateFile))).toMatchObject({ seq: 7, goal: { id: 'g' } });
  const note = path.join(box.tmp, 'folder/.tillgreen/memory/db.md');
  expect(folder.writings()).toEqual([]);
  fs.appendFileSync(note, 'two\n');
  expect(folder.writings()).toEqual([{ name: 'db.md', shared: true, text: 'two\n' }]);
  fs.writeFileSync(note, 'three\n');
  expect(folder.writings()).toEqual([{ name: 'db.md', shared: true, text: 'three\n', replace: true }]);
  folder.close();
});

test('a result carries logs and screenshots, with secrets masked in what programs said and nowhere else', ({ box }) => {
  const png = Buffer.from([0x89, 0x50, 0xff, 0xfe, 0]);
  box.write({ '.env': 'DB_PASSWORD=swordfish\n', 'out/logs/a/1-1.log': 'a log', 'out/logs/a/1-1.png': png });
  learnSecrets({ root: box.repo, env: box.env });
  const events = [
    { type: 'tip-checked', results: [{ key: 'psql swordfish', name: 'psql swordfish', output: 'no swordfish' }] },
  ];
  const files = new Map(filesOfResult({ events, warnings: [], notes: [] }, box.path('out')));
  files.set('logs/../journal.jsonl', 'x').set('snapshot.json', 'x');

  const result = takeResult(files, box.path('in'));
  expect(result.events[0].results).toEqual([
    { key: 'psql swordfish', name: 'psql [redacted]', output: 'no [redacted]' },
  ]);
  expect(box.read('in/logs/a/1-1.log')).toBe('a log');
  expect(fs.readFileSync(box.path('in/logs/a/1-1.png'))).toEqual(png);
  expect(fs.readdirSync(box.path('in'))).toEqual(['logs']);
});

test("Temporal's variables are read as its own tools read them", ({ box }) => {
  expect(readSettings('host', {})).toEqual({
    namespace: 'default',
    taskQueue: 'tillgreen',
    connection: { address: 'host:7233', metadata: {}, tls: false },
  });
  const key = { TEMPORAL_API_KEY: 'k', TEMPORAL_GRPC_META_MY_TEAM: 'x' };
  expect(readSettings('[::1]:1', key).connection).toMatchObject({ apiKey: 'k', tls: {}, metadata: { 'my-team': 'x' } });
  expect(readSettings('host', { ...key, TEMPORAL_TLS: 'false' }).connection.tls).toBe(false);
  const pair = { TEMPORAL_TLS_CLIENT_CERT_PATH: box.path('README.md'), TEMPORAL_TLS_CLIENT_KEY_DATA: 'key' };
  expect(Object.values(readSettings('host', pair).connection.tls.clientCertPair).join()).toBe('start\n,key');
  expect(withoutCredentials({ ...key, ...pair, PATH: '/' })).toEqual({ PATH: '/' });

  expect(() => readSettings('http://host:7233', {})).toThrow('not the address');
  expect(() => readSettings('host', { TEMPORAL_TLS: 'maybe' })).toThrow('TEMPORAL_TLS');
  expect(() => readSettings('host', { TEMPORAL_TLS_CLIENT_KEY_DATA: 'key' })).toThrow('go together');
  expect(() => readSettings('host', { TEMPORAL_TLS_CA: box.path('none') })).toThrow('TEMPORAL_TLS_CA cannot be read');
});

test('a remote that cannot be pushed to is refused', async ({ box }) => {
  const repo = await Repository.open(box.repo, box.env);
  await expect(GitTransport.open(repo, box.path('none.git'), box.repo)).rejects.toThrow('none.git cannot be pushed to');
});

test('without the SDK, both commands say how to install it', ({ box }) => {
  for (const part of ['dist', 'package.json'])
    fs.cpSync(path.join(packageRoot, part), path.join(box.tmp, part), { recursive: true });
  box.program('tillgreen', `exec node '${box.tmp}/dist/tillgreen.cjs' "$@"`);
  box.goal({ tasks: [fileTask('a')] });
  const flags = ['--temporal', '127.0.0.1:1', '--remote', '.'];
  expect(box.run(2, ...flags).stderr).toMatch(/npm install .* @temporalio\/client@\d/);
  expect(box.cli(2, ['worker', ...flags]).stderr).toMatch(/npm install .* @temporalio\/worker@\d/);
  expect(box.cli(2, ['worker', ...flags, '--jobs', '0']).stderr).toContain('above zero');
});

test("an agent's failure is its machine's, until it has failed on all or on one where it worked", async () => {
  const roster = new KnownWorkers(async () => ['a', 'b']);
  const news = [];
  roster.onNews = (text) => news.push(text);
  const after = async (worker, outcome) => {
    const events = [
      { type: 'turn-ended', outcome, ms: 1 },
      { type: 'captured', changed: false },
    ];
    const [end] = await roster.judge(worker, { agent: 'claude' }, events);
    return [end.outcome, ...(await roster.passedOver('claude'))];
  };
  expect(await after('a', 'unusable')).toEqual(['interrupted', 'a']);
  expect([await roster.passedOver(), await roster.passedOver('codex')]).toEqual([[], []]);
  expect(await after('b', 'unusable')).toEqual(['unusable']);

  expect(await after('a', 'failed')).toEqual(['interrupted', 'a']);
  expect(await after('b', 'finished')).toEqual(['finished', 'a']);
  expect(await after('b', 'failed')).toEqual(['failed']);
  expect(news).toHaveLength(1);
});
