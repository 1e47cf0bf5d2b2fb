import { messageOf } from '../errors.ts';
import { launchOf } from '../install/install.ts';
import { answerTaskSolverHook } from '../modes/chat/commands.ts';
import { cleanEnv } from '../process/environment.ts';
import { readPipedInput } from '../process/piped-input.ts';
import { print, say } from './terminal.ts';

/** dist/hooks/orchestrate-stop.js. Like the hook, it prints one JSON object and exits 0 whatever happens. */
export async function orchestrateStop(): Promise<void> {
  const reply = await readPipedInput({ waitMs: 5000 })
    .then((input) => answerTaskSolverHook(input, (root) => launchOf(root, cleanEnv(process.env)).cli))
    .catch((error: unknown) => {
      say(`tillgreen hook: ${messageOf(error)}`);
      return {};
    });
  print(JSON.stringify(reply));
}
