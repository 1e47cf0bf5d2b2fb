import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../process/free-port.ts';
import { isNotFound } from '../../process/not-found.ts';
import { type ProcessEnd, runProcess } from '../../process/run-process.ts';
import { duration } from '../../text/text.ts';
import { describeSight, type ProbeRequest, type ProbeResult, type Setting } from '../probe/job.ts';
import { launchBrowser } from './browser.ts';
import { lookAt } from './look.ts';

const START_TIMEOUT_MS = 60_000;
const POLL_MS = 100;
const CONNECT_MS = 1000;

/** Serves the app, and looks at one page of it. */
export async function checkPage(
  { page, root, shell, screenshot }: Extract<ProbeRequest, { kind: 'page' }>,
  { folder, env, signal, onOutput }: Setting,
): Promise<ProbeResult> {
  const { start, startTimeoutMs = START_TIMEOUT_MS } = page;
  // Whatever holds the port already is not the code that is being checked.
  let port = Number(env.PORT);
  while (!port || (await isListening(port))) port = await freePort();

  const stopping = new AbortController();
  let end: ProcessEnd | undefined;
  const ended = runProcess({
    // cmd.exe would not expand it, and a goal should work on every system.
    command: process.platform === 'win32' ? start.replace(/\$(?:PORT\b|\{PORT\})/g, String(port)) : start,
    shell,
    cwd: folder,
    // Dev servers open the user's own browser unless told not to.
    env: { ...env, PORT: String(port), BROWSER: 'none' },
    signal: AbortSignal.any([signal, stopping.signal]),
    // What it says on being stopped reads like a failure.
    onOutput: (text) => stopping.signal.aborted || onOutput(text),
  }).then((how) => {
    end = how;
  });
  try {
    const deadline = Date.now() + startTimeoutMs;
    while (!(await isListening(port))) {
      if (end) {
        const result = died(start, end, 'before it listened');
        return isNotFound(result.code) ? result : { ...result, cause: { type: 'not-served' } };
      }
      if (Date.now() >= deadline) {
        const text = `\`${start}\` did not listen on port ${port} within ${duration(startTimeoutMs)}. It must serve on $PORT.`;
        return { code: 1, text, cause: { type: 'not-served' } };
      }
      await sleep(POLL_MS);
    }
    // The time that the browser takes is not the app's.
    const timeLeft = deadline - Date.now();
    const browser = await launchBrowser(root, env);
    const close = () => browser.close();
    signal.addEventListener('abort', close);
    const visit = {
      origin: `http://localhost:${port}`,
      answerBy: Date.now() + timeLeft,
      screenshot,
      isServed: () => !end,
    };
    try {
      const fault = await lookAt(browser, page, visit);
      if (end) return died(start, end, 'while the page was open');
      return fault ? { code: 1, text: fault } : { code: 0, text: `${page.route} shows ${describeSight(page)}.` };
    } finally {
      await close();
    }
  } finally {
    stopping.abort();
    await ended;
  }
}

/** A server that binds "localhost" gets one of the two addresses, and which depends on the system. */
function isListening(port: number): Promise<boolean> {
  const sockets = ['127.0.0.1', '::1'].map((host) => connect({ host, port }).on('error', () => {}));
  const signal = AbortSignal.timeout(CONNECT_MS);
  return Promise.any(sockets.map((socket) => once(socket, 'connect', { signal })))
    .then(Boolean, () => false)
    .finally(() => sockets.map((socket) => socket.destroy()));
}

/** The shell's exit code is passed on, since it tells `preflight` of a missing program. */
function died(start: string, end: ProcessEnd, when: string): ProbeResult {
  if (end.how !== 'exited') return { code: 1, text: end.how === 'missing' ? end.message : '' };
  const hint = end.code === 0 ? ' It must stay in the foreground.' : '';
  return { code: end.code || 1, text: `\`${start}\` exited with ${end.code} ${when}.${hint}` };
}
