// The probe's entry point: it does the job in its argument, in the current folder.

import { describeRefusal, Refusal } from '../../errors.ts';
import { onStopSignal } from '../../process/signals.ts';
import { runTest } from '../components/run-test.ts';
import { launchBrowser } from '../pages/browser.ts';
import { checkPage } from '../pages/check-page.ts';
import type { ProbeRequest, ProbeResult } from './job.ts';

const PARENT_POLL_MS = 500;

const stop = new AbortController();
const abort = () => stop.abort();
onStopSignal(abort);
process.stdout.on('error', abort);
// After a kill of the runner, a server should not have to wait for the next run to be ended.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && abort(), PARENT_POLL_MS).unref();

async function perform(job: ProbeRequest): Promise<ProbeResult> {
  const setting = {
    folder: process.cwd(),
    env: process.env as Record<string, string>,
    signal: stop.signal,
    onOutput: (text: string) => void process.stdout.write(text),
  };
  switch (job.kind) {
    case 'test':
      return runTest(job.test, setting);
    case 'page':
      return checkPage(job, setting);
    case 'browser':
      await (await launchBrowser(job.root, setting.env)).close();
      return { code: 0, text: '' };
  }
}

const { code, text } = await perform(JSON.parse(process.argv[2] ?? '')).catch((error: unknown): ProbeResult => {
  if (stop.signal.aborted) return { code: 1, text: '' };
  return { code: 1, text: error instanceof Refusal ? describeRefusal(error) : String(error) };
});
process.stdout.write(`\n${stop.signal.aborted ? '' : text}\n`, () => process.exit(stop.signal.aborted ? 1 : code));
