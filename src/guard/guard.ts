import { basename, join } from 'node:path';
import type { Risk } from './risks.ts';
import { type GuardScope, guardedFiles, writeFault } from './scope.ts';

/** What a tool call would do. */
interface Action {
  command?: string;
  cwd?: string;
  /** Absolute paths. */
  edits: readonly string[];
}

/** The parser needs about a hundred bytes of memory for each character. */
const LONGEST_COMMAND = 2 ** 20;

const ALWAYS_READ =
  /\$'|tillgreen|task:|hook:stop|hook\.cjs|-delete\b|\b(?:rm|rmdir|unlink|shred|rimraf|trash|cp|mv|del|erase|rd|move|(?:remove|move|rename)-item)\b/;
const GIT_VERB = /\b(?:push|reset|clean|stash|checkout|restore|switch|read-tree|worktree|update-ref|reflog)\b/;
const WRITES =
  />(?!&\d|\s*\/dev\/null)|\s-[a-z0-9]*i|--in-place|\b(?:tee|copy|install|rsync|ln|dd|truncate|touch|chmod|chown|sponge|\w+-content|out-file|copy-item)\b/;

/** Why a tool call is refused, in words for the agent. Undefined leaves the decision to the host. */
export async function guard(tool: Action, scope: GuardScope): Promise<string | undefined> {
  const { command = '', cwd = scope.root, edits } = tool;
  let fault = edits.map((path) => writeFault(path, scope)).find(Boolean);
  if (command.length > LONGEST_COMMAND) fault ??= 'the command is over 1 MB, which is too long to be read';
  const risks: Risk[] = [];
  if (!fault && couldMatch(command, cwd, scope))
    fault = (await import('./rules.ts')).commandFault(command, cwd, scope, risks);
  if (!fault && risks.length > 0) fault = await scope.lossFault?.(risks);
  return (
    fault &&
    `tillgreen's guard refused this: ${fault}. Do not look for another way to do the same. ` +
      'Carry on without it, or tell the user why it is needed.'
  );
}

/** A quick test, so that most commands never load the parser. It must be true for every command that a rule refuses. */
function couldMatch(command: string, cwd: string, scope: GuardScope): boolean {
  const text = command.replace(/\\\r?\n|\\|"|(?<!\$)'/g, '').toLowerCase();
  const names = (path: string) => text.includes(basename(path).toLowerCase());
  if (ALWAYS_READ.test(text) || (text.includes('git') && GIT_VERB.test(text))) return true;
  if (scope.deny?.some((prefix) => names(prefix.trim().replace(/["']|\s.*/gs, '')))) return true;
  return (
    WRITES.test(text) &&
    (/[*?[{$`]/.test(text) ||
      guardedFiles(scope).some(({ path }) => names(path)) ||
      writeFault(join(cwd, 'any'), scope) !== undefined)
  );
}
