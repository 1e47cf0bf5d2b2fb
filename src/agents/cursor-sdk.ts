import { dirname, join } from 'node:path';
import type { Agent } from '../engine/agent.ts';
import { Refusal } from '../errors.ts';
import { launch } from './cursor-sdk/launch.ts';

/** Cursor's agent through its SDK, with the tools running in the worktree. */
export function cursorSdk(args: readonly string[], root: string): Agent {
  const unknown = args.find((arg) => arg !== '--sandbox');
  if (unknown !== undefined)
    throw new Refusal(`The agent cursor-sdk does not take "${unknown}".`, 'Its only argument is --sandbox.');
  return {
    name: 'cursor-sdk',
    run(turn) {
      // The prompt's folder belongs to the worktree, and goes when that does.
      const { TILLGREEN_PROMPT_FILE: promptFile } = turn.env;
      const store = promptFile && join(dirname(promptFile), 'cursor-sdk');
      const place = { kind: 'local', sandbox: args.length > 0, store, resume: turn.resume?.session } as const;
      return launch(turn, root, { prompt: turn.prompt, place });
    },
  };
}
