// The probe's entry point: it does what is asked in its argument, in the current folder.

import { describeRefusal, Refusal } from '../../errors.ts';
import { isRunning, type ProcessId } from '../../process/identity.ts';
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
// In a sandbox, the parent is the sandbox's own program, which outlives the runner.
const runner: ProcessId = JSON.parse(process.argv[3] ?? '');
const isOrphan = () => (parent === runner.pid ? process.ppid !== parent : !isRunning(runner));
setInterval(() => isOrphan() && abort(), PARENT_POLL_MS).unref();

async function perform(request: ProbeRequest): Promise<ProbeResult> {
  const setting = {
    folder: process.cwd(),
    env: process.env as Record<string, string>,
    signal: stop.signal,
    onOutput: (text: string) => void process.stdout.write(text),
  };
  switch (request.kind) {
    case 'test':
      return runTest(request.test, setting);
    case 'page':
      return checkPage(request, setting);
    case 'browser':
      await (await launchBrowser(request.root, setting.env)).close();
      return { code: 0, text: '' };
  }
}

const { code, text, cause } = await perform(JSON.parse(process.argv[2] ?? '')).catch((error: unknown): ProbeResult => {
  if (!(error instanceof Refusal)) return { code: 1, text: String(error) };
  const { message, hint } = error;
  return { code: 1, text: describeRefusal(error), cause: { type: 'refused', message, hint } };
});
process.stderr.write(cause ? `\n${JSON.stringify(cause)}\n` : '', () =>
  process.stdout.write(`\n${stop.signal.aborted ? '' : text}\n`, () => process.exit(stop.signal.aborted ? 1 : code)),
);
