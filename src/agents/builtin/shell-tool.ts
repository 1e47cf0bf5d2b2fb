import { guard } from '../../guard/guard.ts';
import type { Scope } from '../../guard/scope.ts';
import { Excerpt } from '../../process/excerpt.ts';
import { runProcess } from '../../process/run-process.ts';
import type { Tool } from '../../reasoning/tool-registry.ts';
import { schema, text, type Workspace } from './workspace.ts';

/** Below the default `idle_timeout`, so that a command that hangs costs a step and not the turn. */
const DEFAULT_SECONDS = 300;

/** `settled` resolves when no command's processes are left. A cancelled run does not wait for its tools. */
export function shellTool(
  { cwd, env }: Workspace,
  scope: Scope,
  { shell, onOutput }: { shell: string | undefined; onOutput(text: string): void },
): Tool<{ command: string; timeout?: number }> & { settled(): Promise<unknown> } {
  const started: Promise<unknown>[] = [];
  return {
    name: 'shell',
    settled: () => Promise.allSettled(started),
    metadata: {
      description: `Run a command in ${shell ?? (process.platform === 'win32' ? 'cmd.exe' : 'sh')} at the project root, with no input. Nothing that it starts outlives it.`,
      paramSchema: schema(
        { command: text('The command') },
        { timeout: { type: 'number', minimum: 1, description: `In seconds; by default ${DEFAULT_SECONDS}` } },
      ),
    },
    async fn({ command, timeout = DEFAULT_SECONDS }, { signal }) {
      const refusal = await guard({ command, cwd, edits: [] }, scope);
      if (refusal) throw new Error(refusal);
      const output = new Excerpt();
      const running = runProcess({
        command,
        shell,
        cwd,
        env,
        signal,
        timeoutMs: timeout * 1000,
        onOutput(piece) {
          output.write(piece);
          onOutput(piece);
        },
      });
      started.push(running);
      const end = await running;
      if (end.how === 'exited') return `Exit code ${end.code}\n${output.text()}`;
      throw new Error(end.how === 'missing' ? end.message : `it was stopped after ${timeout} s.\n${output.text()}`);
    },
  };
}
