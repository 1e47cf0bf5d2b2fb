import type { Turn, TurnResult } from '../engine/agent.ts';
import type { Needs } from '../process/confinement.ts';
import { isNotFound } from '../process/not-found.ts';
import { runProcess } from '../process/run-process.ts';
import { LastWords } from './output.ts';

/** EX_TEMPFAIL in sysexits.h. */
const USAGE_LIMIT = 75;

/** Any shell command, with the prompt on stdin. */
export async function commandTurn(
  command: string,
  shell: string | undefined,
  turn: Turn,
  needs?: Needs,
): Promise<TurnResult> {
  const lastWords = new LastWords(turn.role);
  const end = await runProcess({
    command,
    shell,
    needs,
    cwd: turn.cwd,
    env: turn.env,
    input: turn.prompt,
    signal: turn.signal,
    onOutput(text) {
      lastWords.write(text);
      turn.emit({ type: 'output', text });
    },
  });
  if (end.how === 'missing') return { outcome: 'unusable', message: end.message };
  const said = lastWords.text();
  if (end.how !== 'exited') return { outcome: 'failed', message: said || 'The command was stopped.' };
  if (end.code === 0) return said ? { outcome: 'finished', message: said } : { outcome: 'finished' };
  const message = said || `The command exited with code ${end.code} and printed nothing.`;
  if (isNotFound(end.code, said) && /^\s*\.\.?[/\\]/.test(command))
    return { outcome: 'failed', message: `${message}\nIt runs in a worktree, so commit it, or give its full path.` };
  return { outcome: end.code === USAGE_LIMIT ? 'limited' : 'failed', message };
}
