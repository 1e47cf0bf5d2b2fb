import { dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { cursorAccount } from './account.ts';
import { launch, sdkMissing } from './cursor-sdk/launch.ts';
import type { NamedAgent } from './named-agent.ts';

/** Cursor's agent through its SDK, with the tools running in the worktree. */
export const cursorSdk: NamedAgent = {
  name: 'cursor-sdk',
  reports: 'tokens',
  account: cursorAccount,
  missing: (env, { root }) => sdkMissing(env, root),
  create({ args = [], root }) {
    const unknown = args.find((arg) => arg !== '--sandbox');
    if (unknown !== undefined)
      throw new Refusal(`The agent cursor-sdk does not take "${unknown}".`, 'Its only argument is --sandbox.');
    return (turn) => {
      // Conversations are stored beside the prompt, so that they are removed with the worktree.
      const { TILLGREEN_PROMPT_FILE: promptFile } = turn.env;
      const store = promptFile && join(dirname(promptFile), 'cursor-sdk');
      const place = { kind: 'local', sandbox: args.length > 0, store, resume: turn.resume?.session } as const;
      return launch(turn, root, { prompt: turn.prompt, place });
    };
  },
};
