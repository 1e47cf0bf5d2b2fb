import { readdirSync, statSync } from 'node:fs';
import { portablePath } from '../../files/files.ts';
import { tryGit } from '../../git/git.ts';
import type { Tool } from '../../reasoning/tool-registry.ts';
import { confine, readText, schema, text, type Workspace } from './workspace.ts';

const MOST_CHARACTERS = 16_000;
const MOST_LINE_CHARACTERS = { read: 2000, search: 300 };

export function readTool(workspace: Workspace): Tool<{ path: string; offset?: number; limit?: number }> {
  const count = (description: string) => ({ type: 'integer', minimum: 1, description });
  return {
    name: 'read',
    metadata: {
      description: 'Read a text file, or list a folder.',
      paramSchema: schema(
        { path: text('From the project root') },
        { offset: count('The first line, from 1'), limit: count('How many lines') },
      ),
    },
    fn({ path, offset = 1, limit = Infinity }) {
      const real = confine(workspace, path);
      const lines = statSync(real, { throwIfNoEntry: false })?.isDirectory()
        ? readdirSync(real, { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
        : readText(real, path).replace(/\n$/, '').split('\n');
      if (offset > Math.max(1, lines.length)) throw new Error(`${path} has only ${lines.length} lines.`);
      const shown = fitting(lines.slice(offset - 1, offset - 1 + limit), MOST_LINE_CHARACTERS.read);
      const next = offset + shown.length;
      if (next <= lines.length) shown.push(`[${lines.length} lines in all. Go on with offset ${next}.]`);
      return shown.join('\n');
    },
  };
}

/** Git's search skips ignored and binary files, follows no link, and can be stopped. */
export function searchTool(workspace: Workspace): Tool<{ pattern?: string; path?: string; ignore_case?: boolean }> {
  return {
    name: 'search',
    metadata: {
      description: 'Find the lines that match a regular expression. Without a pattern, list the text files.',
      paramSchema: schema(
        {},
        {
          pattern: text('A regular expression'),
          path: text('A folder, a file, or a glob such as *.ts'),
          ignore_case: { type: 'boolean' },
        },
      ),
    },
    async fn({ pattern = '', path = '.', ignore_case }, { signal }) {
      const { cwd, env } = workspace;
      const where = `./${portablePath(cwd, confine(workspace, path))}`;
      const flags = ['--exclude-standard', '--no-color', '-I', pattern ? '-n' : '-l', ...(ignore_case ? ['-i'] : [])];
      const grep = (...how: string[]) =>
        tryGit(['grep', ...how, ...flags, '-e', pattern, '--', where], { cwd, env, signal, maxBytes: 1 << 20 });
      const inRepository = (await tryGit(['rev-parse', '--git-dir'], { cwd, env })).code === 0;
      const files = inRepository ? '--untracked' : '--no-index';
      let found = await grep(files, '--perl-regexp');
      // Not every git is built with those.
      if (found.code > 1) found = await grep(files, '--extended-regexp');
      if (found.code > 1) throw new Error(found.stderr.trim());
      if (found.stdout === '') return 'Nothing matches.';
      const lines = found.stdout.trimEnd().split('\n');
      const shown = fitting(lines, MOST_LINE_CHARACTERS.search);
      return [...shown, ...(shown.length < lines.length ? ['[There is more. Narrow the search.]'] : [])].join('\n');
    },
  };
}

/** The first lines that fit in an observation. */
function fitting(lines: readonly string[], mostInLine: number): string[] {
  const shown: string[] = [];
  let room = MOST_CHARACTERS;
  for (const line of lines) {
    const short = line.length > mostInLine ? `${line.slice(0, mostInLine).replace(/[\ud800-\udbff]$/, '')} […]` : line;
    room -= short.length + 1;
    if (room < 0) break;
    shown.push(short);
  }
  return shown;
}
