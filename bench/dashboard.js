// The dashboard in Chromium, on a goal of 1,000 tasks whose agents have done 100,000 things.
import fs from 'node:fs';
import { launchBrowser, startDashboard } from '../test/support/dashboard.js';
import { fileTask } from '../test/support/plain-sandbox.js';
import { addHistory } from './support/long-history.js';
import { median, taskIds, timed } from './support/measure.js';

const [TASKS, EVENTS, TIMES] = [1000, 100_000, 3];
const VIEWS = {
  overview: ['', '.figures'],
  review: ['review', '.queue'],
  tasks: ['tasks', 'a.task-row'],
  graph: ['graph', '.node'],
  timeline: ['timeline', 'a.bar'],
  activity: ['activity', 'button.event'],
};

export default {
  async '1,000 tasks and 100,000 events'(box) {
    longNight(box);
    const browser = await launchBrowser();
    try {
      const figures = [];
      for (const [name, view] of Object.entries(VIEWS)) {
        const tries = [];
        while (tries.length < TIMES) tries.push(await withView(box, browser, view, (_, cost) => cost));
        const middle = (key) => median(tries.map((cost) => cost[key]));
        const detail = `processor time ${middle('server').toFixed(2)} s in the server and ${middle('page').toFixed(2)} s in the page; ${Math.round(middle('bytes') / 1000)} KB`;
        figures.push({ title: `first view, ${name}`, value: middle('seconds'), unit: 's', limit: 2, detail });
      }
      figures.push(
        await withView(box, browser, ['activity', '.heat button'], (_, { seconds, server }) => ({
          title: 'every event counted',
          value: seconds,
          unit: 's',
          detail: `processor time ${server.toFixed(2)} s in the server`,
        })),
      );
      for (const name of ['tasks', 'activity'])
        figures.push({
          title: `a frame while scrolling, ${name}`,
          ...(await withView(box, browser, VIEWS[name], scroll)),
        });
      return figures;
    } finally {
      await browser.close();
    }
  },
};

/** Times a view from the opening of its address, on a new server that has answered nothing, with an empty cache. */
async function withView(box, browser, [view, selector], use) {
  const server = await startDashboard(box);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  try {
    await page.addInitScript((token) => localStorage.setItem('token', token), server.token);
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    await devtools.send('Network.enable');
    let bytes = 0;
    devtools.on('Network.dataReceived', ({ dataLength }) => {
      bytes += dataLength;
    });
    const pageSeconds = async () =>
      (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;
    const before = processorSeconds(server.child.pid);
    const seconds = await timed(async () => {
      await page.goto(`${server.origin}/#/${view}`, { waitUntil: 'commit' });
      await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
    });
    const cost = { seconds, bytes, server: processorSeconds(server.child.pid) - before, page: await pageSeconds() };
    return await use(page, cost, pageSeconds);
  } finally {
    await page.close();
    server.child.kill();
    await server.ended;
  }
}

/** Of a process's main thread. Unlike the clock, it says something on a busy machine. Only Linux tells. */
function processorSeconds(pid) {
  const file = `/proc/${pid}/schedstat`;
  return fs.existsSync(file) ? Number.parseInt(fs.readFileSync(file, 'utf8'), 10) / 1e9 : Number.NaN;
}

/** Three rows a frame, for 300 frames. */
async function scroll(page, _, pageSeconds) {
  if (page.url().endsWith('activity')) await page.getByText(/10\d,\d{3} events/).waitFor();
  const before = await pageSeconds();
  const { frames, blank } = await page.locator('.rows').evaluate(async (list) => {
    const seen = { frames: [], blank: 0 };
    let last = await new Promise(requestAnimationFrame);
    while (seen.frames.length < 300) {
      list.scrollTop += 120;
      const now = await new Promise(requestAnimationFrame);
      seen.frames.push(now - last);
      if (list.querySelector('.awaited')) seen.blank++;
      last = now;
    }
    return seen;
  });
  const ms = (1000 * ((await pageSeconds()) - before)) / frames.length;
  const detail = `the 95th percentile; the median is ${median(frames).toFixed(1)} ms, the page's processor time ${ms.toFixed(1)} ms, and ${blank} of 300 awaited a row`;
  // Two frames at 60 Hz.
  return { value: frames.sort((a, b) => a - b)[285], unit: 'ms', limit: 34, detail };
}

/** Chains of ten tasks. A real run begins the journal, and the turns are written into it: real ones would take days. */
function longNight(box) {
  const ids = taskIds(TASKS);
  box.goal({ jobs: 1, tasks: ids.map((id, at) => fileTask(id, at % 10 > 0 && { depends_on: [`T${at}`] })) });
  box.agent('touch "$T.txt"');
  box.run(3, '--max-rounds', '1');
  addHistory(box, ids.slice(1), 1);

  const folder = box.path('.tillgreen/goals/g');
  const journal = fs.readFileSync(`${folder}/journal.jsonl`, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  for (const { seq, task, at } of journal.filter(({ type }) => type === 'turn-started')) {
    const lines = Array.from({ length: EVENTS / TASKS }, (_, id) => {
      const [name, detail] =
        id % 3 === 0 ? ['Bash', `npm test -- ${task}`] : ['Edit', `src/part-${(seq + id) % 500}.ts`];
      const result = { type: 'tool-result', id, ok: id % 20 > 0, output: 'Tests: 12 passed, 12 total', at };
      return `${JSON.stringify({ type: 'tool-call', id, name, detail, at })}\n${JSON.stringify(result)}\n`;
    });
    box.write({ [`${folder}/logs/${task}/${seq}-agent.jsonl`]: lines.join('') });
  }
}
