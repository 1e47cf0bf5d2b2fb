// page_shows with real Chromium.

import fs from 'node:fs';
import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { ends, events, run } from '../support/runs.js';
import { findProgram, isAlive, test, until } from '../support/sandbox.js';
import { expectResults } from './support/conditions.js';
import { installPackage } from './support/install.js';

/**
 * Serves NAME.html at /NAME, on the address in its argument.
 * /warming is not ready at first, /never gives no answer, and /die ends it.
 */
const server = `const fs = require('node:fs');
fs.appendFileSync(process.env.NOTES + '/servers', process.pid + '\\n');
let asked = 0;
require('node:http').createServer(({ url }, response) => {
  if (url === '/never') return;
  if (url === '/die') process.exit(3);
  const file = url.slice(1) + '.html';
  response.writeHead(url === '/warming' && ++asked < 3 ? 503 : fs.existsSync(file) ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
  response.end(fs.existsSync(file) ? fs.readFileSync(file) : 'No Export here');
}).listen(process.env.PORT, process.argv[2] ?? '127.0.0.1');
`;
const page = (path, more) => ({ page_shows: { start: 'node server.cjs', path, text: 'Export', ...more } });
const missed = (path, more) => page(path, { wait: '500ms', ...more });
const servers = (box) => (box.note('servers') ?? '').split('\n').filter(Boolean);

function site(box, pages) {
  // The sandbox's PATH has no browser, and a wrapper script needs the system's own tools.
  const browser = process.env.TILLGREEN_BROWSER ?? ['chromium', 'google-chrome'].map(findProgram).find(Boolean);
  if (browser) box.program('google-chrome-stable', `PATH=/usr/bin:/bin exec '${browser}' "$@"`);
  box.write({
    'server.cjs': server,
    ...Object.fromEntries(Object.entries(pages).map(([name, html]) => [`${name}.html`, html])),
  });
}

test('only what a visitor would see counts', async ({ box }) => {
  site(box, {
    late: '<script>setTimeout(() => { document.body.innerHTML = "<b>Ex</b>port\\n  all (2)" }, 1500)</script><body>',
    hidden:
      '<title>Export</title><p>Hi <span hidden>Export</span><!-- Export --><script>"Export"</script><i id="x" hidden>x</i>',
    styled: '<button style="text-transform: uppercase">Export</button><p>Import</p>',
    shadow: '<div><template shadowrootmode="open"><p>Export</p></template></div>',
    gone: '<p>Export</p><script>setTimeout(() => document.body.replaceChildren(), 300)</script>',
    throws: '<p>Export</p><script>function draw() { null.rows }\nsetTimeout(draw, 100)</script>',
    rejects: '<p>Export</p><script>Promise.reject(new Error("no orders"))</script>',
    logs: '<script src="/app.js"></script><script>console.error("no key")</script><p>Loading',
    warming: 'Export',
    cloaked: '<body hidden>Export',
    // A synchronous request blocks the page as an endless loop would, without keeping a core busy.
    frozen: `<p>Hi</p><script>setTimeout(() => {
      const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send();
    }, 50)</script>`,
  });
  const results = await expectResults(box, {
    late: [page('/late', { text: 'Export all (2)' }), true],
    styled: [page('styled', { selector: 'button' }), true],
    shadow: [page('/shadow'), true],
    selector: [page('/styled', { text: undefined, selector: 'button' }), true],
    warming: [page('/warming'), true],
    elsewhere: [missed('/styled', { selector: 'p' }), /does not show "Export" in p/],
    hidden: [missed('/hidden'), /does not show "Export"[\s\S]*The page shows: Hi/],
    cloaked: [missed('/cloaked'), /The page is blank/],
    hiddenElement: [missed('/hidden', { text: undefined, selector: '#x' }), /does not show #x/],
    gone: [missed('/gone'), /The page is blank/],
    throws: [page('/throws'), /Uncaught error on \/throws: TypeError: .*'rows'.*\n +at draw \(\/throws:1/],
    rejects: [page('/rejects'), /Uncaught error on \/rejects: Error: no orders/],
    logs: [missed('/logs'), /Request failed: \/app.js answered 404[\s\S]*Console error: no key/],
    absent: [missed('/absent'), /\/absent answered 404/],
    badSelector: [page('/styled', { selector: 'p[' }), /could not be read/],
    frozen: [page('/frozen'), /stopped responding/],
  });
  expect(box.exists(`.tillgreen/goals/g/${results.throws.screenshot}`)).toBe(true);
  expect(servers(box).filter(isAlive)).toEqual([]);
});

test('a server may listen on either address, and is ended whatever it does', async ({ box }) => {
  site(box, { ok: 'Export' });
  const deaf = 'echo $$ >>"$NOTES/servers"; trap "" TERM; echo On 5173; exec sleep 600';
  const hasIpv6 = box.exec(['node', '-e', "net.createServer().listen(0, '::1', () => process.exit())"]).code === 0;
  await expectResults(box, {
    ...(hasIpv6 && { six: [page('/ok', { start: 'node server.cjs ::1' }), true] }),
    slow: [page('/ok', { start: 'sleep 2; setsid node server.cjs & wait' }), true],
    dies: [page('/ok', { start: 'echo no database; exit 4' }), /no database[\s\S]*exited with 4 before it listened/],
    diesLater: [page('/die'), /exited with 3 while the page was open/],
    deaf: [page('/ok', { start: deaf, start_timeout: '1s' }), /On 5173[\s\S]*did not listen on port \d+ within 1s/],
    timeout: [page('/ok', { start: `${deaf} 1`, timeout: '2s' }), /timed out after 2s/],
  });
  expect(servers(box).length).toBeGreaterThan(3);
  expect(servers(box).filter(isAlive)).toEqual([]);
});

test('a server does not outlive a runner that is killed', async ({ box }) => {
  site(box, { ok: 'Not yet' });
  box.goal({ tasks: [{ id: 'a', done_when: [page('/ok', { wait: '10m' })] }] });
  box.agent('true');
  const started = box.startRun();
  await until(() => servers(box).length > 0);
  started.child.kill('SIGKILL');
  await until(() => !servers(box).some(isAlive));
  expect(box.calls()).toEqual([]);
});

test('the next run ends a server whose probe was killed with its runner', async ({ box }) => {
  site(box, { ok: 'Export' });
  const start =
    'if [ -e "$NOTES/probe" ]; then node server.cjs; else echo $$ $PPID >"$NOTES/probe"; exec sleep 600; fi';
  box.goal({ tasks: [{ id: 'a', done_when: [page('/ok', { start })] }] });
  box.agent('true');
  const started = box.startRun();
  const [orphan, probe] = (await until(() => box.note('probe'))).split(' ').map(Number);
  started.child.kill('SIGSTOP');
  process.kill(probe, 'SIGKILL');
  started.child.kill('SIGKILL');
  await started.ended;
  expect(isAlive(orphan)).toBe(true);
  await run(box, 0);
  expect(isAlive(orphan)).toBe(false);
});

test('with Vite, errors go back to the agent, a later task cannot break the page, and reports show it', async ({
  box,
}) => {
  site(box, { index: '<body><script type="module" src="/main.js"></script>' });
  box.write({
    'main.js': '',
    '.gitignore': 'node_modules\n',
    'vite.config.mjs': "export default { cacheDir: '.cache' };\n",
  });
  box.goal({
    setup: `ln -sfn ${installPackage('vite', '8.4.5')} node_modules`,
    writable: [installPackage('vite', '8.4.5')],
    tasks: [
      { id: 'a', done_when: [page('/', { start: 'node node_modules/vite/bin/vite.js --port $PORT' })] },
      { id: 'b', done_when: [{ file_exists: 'b' }] },
    ],
  });
  box.agent(`case $T-$N in
    a-1) echo 'import "./gone.js"; document.body.append("Export")' >main.js ;;
    a-2) echo 'document.body.append("Export"); throw new Error("no rows")' >main.js ;;
    a-3 | b-2) echo 'document.body.append("Export")' >main.js ;;
    b-1) touch b; echo 'throw new Error("by b")' >main.js ;;
  esac`);
  await run(box, 0);
  expect(box.prompt('a', 2)).toMatch(/does not compile: .*gone\.js/);
  expect(box.prompt('a', 3)).toMatch(/Uncaught error on \/: Error: no rows\n +at \/main\.js/);
  expect(box.prompt('b', 2)).toContain('Error: by b');
  expect(box.task('a').evidence).toBe('proven');

  const [{ screenshot }] = JSON.parse(box.cli(0, ['report', '--format', 'json']).stdout).tasks[0].checks;
  const png = fs.readFileSync(box.path(`.tillgreen/goals/g/${screenshot}`));
  expect(png.toString('latin1', 1, 4)).toBe('PNG');
  expect(box.read('.tillgreen/goals/g/report.html')).toContain(`src="data:image/png;base64,${png.toString('base64')}"`);
  expect(box.read('.tillgreen/goals/g/report.md')).toContain(`](<${screenshot}>)`);
  expect(box.cli(0, ['report', '--format', 'md']).stdout).toContain(`](<.tillgreen/goals/g/${screenshot}>)`);
  expect(box.git('ls-tree', '-r', '--name-only', 'tillgreen/g')).not.toMatch(/png|cache/);
});

test('it works in a chat, and in `check`', ({ box }) => {
  site(box, { ok: '<script>boom()</script>' });
  box.goal({ tasks: [{ id: 'a', done_when: [page('/ok')] }] });
  const chat = new Chat(box);
  chat.begin();
  expect(chat.stop()).toContain('boom is not defined');
  box.write({ 'ok.html': 'Export' });
  expect(box.cli(0, ['check']).stdout).toContain('1 check passed');
  expect(chat.stop()).toContain('1 of 1 task done');
  expect(box.task('a').evidence).toBe('proven');
  expect(servers(box).filter(isAlive)).toEqual([]);
});

test('a browser or playwright-core that is missing costs no attempt', async ({ box }) => {
  site(box, { ok: 'Export' });
  box.goal({ tasks: [{ id: 'a', done_when: [page('/ok')] }] });
  box.agent('true');
  const said = async (args, env) => (await ends(box.start(args, { env }), 2)).output;
  const goal = ['goal.yaml', '--agent-command', 'puppet'];
  const none = { TILLGREEN_BROWSER: '/no/browser' };
  for (const args of [
    ['run', ...goal],
    ['start', 'goal.yaml'],
    ['preflight', ...goal],
  ])
    expect(await said(['tillgreen', ...args], none)).toMatch(
      /\/no\/browser, which does not exist[\s\S]*Install Chrome/,
    );
  box.program('stub', 'echo libnss3.so is missing >&2; exit 127');
  expect(await said(['tillgreen', 'run', ...goal], { TILLGREEN_BROWSER: 'stub' })).toMatch(/does not start:\nlibnss3/);

  // A vendored copy has no node_modules beside it.
  box.cli(0, ['vendor', 'tools/tillgreen']);
  expect(await said(['node', 'tools/tillgreen/dist/tillgreen.cjs', 'run', ...goal])).toContain(
    'npm install --save-dev playwright-core',
  );
  expect([box.calls(), events(box)]).toEqual([[], []]);
});

test('preflight tells of a start command that cannot work', ({ box }) => {
  site(box, {});
  box.write({ 'package.json': {} });
  const starts = { script: 'npm run dev', program: 'nosuchserver', deaf: 'sleep 600' };
  const tasks = Object.entries(starts).map(([id, start]) => ({
    id,
    done_when: [page('/', { start, start_timeout: id === 'deaf' ? '1s' : '1m' })],
  }));
  box.goal({ setup: false, tasks: tasks.map((task) => ({ ...task, title: 'Show it' })) });
  box.agent('true');
  const { stdout } = box.cli(2, ['preflight', 'goal.yaml', '--agent-command', 'puppet']);
  expect(stdout).toContain('needs the script "dev"');
  expect(stdout).toContain('needs nosuchserver');
  expect(stdout).toMatch(/deaf: `sleep 600` never listened/);
});
