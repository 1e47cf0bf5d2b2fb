import { checkWork } from '../commands/for-agents/check.ts';
import { cleanEnv } from '../process/environment.ts';
import { firstStopSignal } from '../process/signals.ts';
import { exitCodes } from './exit-codes.ts';
import { seatHere } from './seat-here.ts';
import { print } from './terminal.ts';

export async function check({ task }: { task?: string }): Promise<void> {
  // A check has a process group of its own, so it would outlive us.
  const signal = firstStopSignal();
  try {
    const { ok, text } = await checkWork(seatHere(), { task, env: cleanEnv(process.env), signal });
    print(text);
    process.exitCode = ok ? exitCodes.success : exitCodes.workLeft;
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = exitCodes.interrupted;
  }
}
