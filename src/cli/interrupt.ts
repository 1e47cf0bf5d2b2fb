import { killAllNow } from '../process/ledger.ts';
import { onStopSignal } from '../process/signals.ts';
import { exitCodes } from './terminal.ts';

/** `npx` and `npm run` pass on a Ctrl-C that the terminal has sent us too, so under them one press arrives twice. */
const ECHO_MS = process.env.npm_lifecycle_event ? 500 : 0;

/** The first Ctrl-C aborts `signal`. The second kills all that we started, calls `lastWords` and exits. */
export function onInterrupt(lastWords: () => void): { signal: AbortSignal; release(): void } {
  const stop = new AbortController();
  let firstSignalAt: number | undefined;
  const onSignal = (signal: NodeJS.Signals) => {
    firstSignalAt ??= performance.now();
    const isEcho = performance.now() - firstSignalAt < ECHO_MS;
    // A terminal that closes hangs up more than once, and that is no sign of impatience.
    if (!stop.signal.aborted || isEcho || signal === 'SIGHUP') return stop.abort();
    killAllNow();
    lastWords();
    process.exit(exitCodes.interrupted);
  };
  return { signal: stop.signal, release: onStopSignal(onSignal) };
}
