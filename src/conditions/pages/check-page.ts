import type { ProcessEnd } from '../../process/run-process.ts';
import { duration } from '../../text/text.ts';
import { isNotFound } from '../command.ts';
import type { ProbeRequest, ProbeResult, Setting } from '../probe/job.ts';
import { describeSight } from '../probe/job.ts';
import { startApp } from './app.ts';
import { launchBrowser } from './browser.ts';
import { lookAt } from './look.ts';

const START_TIMEOUT_MS = 60_000;

/** Serves the app, and looks at one page of it. */
export async function checkPage(
  request: Extract<ProbeRequest, { kind: 'page' }>,
  setting: Setting,
): Promise<ProbeResult> {
  const { page, root, shell, screenshot } = request;
  const { start, startTimeoutMs = START_TIMEOUT_MS } = page;
  const app = await startApp(start, shell, setting);
  try {
    const deadline = Date.now() + startTimeoutMs;
    if (!(await app.listens(deadline))) {
      if (app.end) {
        const result = died(start, app.end, 'before it listened');
        return isNotFound(result.code) ? result : { ...result, cause: { type: 'not-served' } };
      }
      const text = `\`${start}\` did not listen on port ${app.port} within ${duration(startTimeoutMs)}. It must serve on $PORT.`;
      return { code: 1, text, cause: { type: 'not-served' } };
    }
    const launching = Date.now();
    const browser = await launchBrowser(root, setting.env);
    const close = () => browser.close();
    setting.signal.addEventListener('abort', close);
    try {
      const origin = `http://localhost:${app.port}`;
      // The time that the browser took is not the app's.
      const answerBy = deadline + Date.now() - launching;
      const fault = await lookAt(browser, page, { origin, answerBy, screenshot, isServed: () => !app.end });
      if (app.end) return died(start, app.end, 'while the page was open');
      return fault ? { code: 1, text: fault } : { code: 0, text: `${page.route} shows ${describeSight(page)}.` };
    } finally {
      await close();
    }
  } finally {
    await app.stop();
  }
}

/** The shell's exit code is passed on, since it tells `preflight` of a missing program. */
function died(start: string, end: ProcessEnd, when: string): ProbeResult {
  if (end.how !== 'exited') return { code: 1, text: end.how === 'missing' ? end.message : '' };
  const hint = end.code === 0 ? ' It must stay in the foreground.' : '';
  return { code: end.code || 1, text: `\`${start}\` exited with ${end.code} ${when}.${hint}` };
}
