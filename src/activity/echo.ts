import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../journal/project.ts';
import { openChats } from './archive.ts';

/** The second report may have to wait for the first one's formatter. */
const ECHO_MS = 60_000;

/**
 * Whether an edit has just been reported through another channel. The first report leaves a token and the second takes
 * it away, so the two may come in either order or at once, and either may never come.
 */
export function isEcho(project: Project, chat: string, files: readonly string[], channel: string): boolean {
  const token = join(openChats(project), `${digest([chat, ...files].join('\n'))}.edit`);
  try {
    writeFileSync(token, channel, { flag: 'wx' });
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  // An empty token is one that the other report is writing this instant.
  const echo = Date.now() - lstatSync(token).mtimeMs < ECHO_MS && readFileSync(token, 'utf8') !== channel;
  rmSync(token, { force: true });
  if (!echo) writeFileSync(token, channel);
  return echo;
}

/** `node:crypto` would take longer to load than the whole hook. */
function digest(text: string): string {
  let value = 0;
  for (let at = 0; at < text.length; at++) value = (value * 65_599 + text.charCodeAt(at)) % 68_719_476_731;
  return value.toString(36);
}
