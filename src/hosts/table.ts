import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import type { Host } from './host.ts';

/** The first that knows a payload has sent it. Claude Code comes last, since the others copy its format. */
export const hosts: readonly Host[] = [cursor, codex, gemini, claude];
