import { existsSync } from 'node:fs';
import { serve } from '../mcp/server.ts';
import { cleanEnv } from '../process/environment.ts';
import { firstStopSignal } from '../process/signals.ts';
import { say } from './terminal.ts';

export function mcp(version: string): void {
  const env = cleanEnv(process.env);
  // A host that does not fill in its placeholder leaves a path that does not exist.
  const folder = env.TILLGREEN_PROJECT && existsSync(env.TILLGREEN_PROJECT) ? env.TILLGREEN_PROJECT : process.cwd();
  const close = serve({ folder, env, version, onError: ({ message }) => say(`tillgreen mcp: ${message}`) });
  firstStopSignal().addEventListener('abort', close);
  process.stdin.once('end', close);
}
