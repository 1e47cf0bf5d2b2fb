// The built-in agent's tools.

import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import type { Turn } from '../../engine/agent.ts';
import { isInside, portablePath, readIfThere, realPath } from '../../files/files.ts';
import { tryGit } from '../../git/git.ts';
import { guard } from '../../guard/guard.ts';
import type { GuardScope } from '../../guard/scope.ts';
import type { Env } from '../../process/environment.ts';
import { Excerpt } from '../../process/excerpt.ts';
import { runProcess } from '../../process/run-process.ts';
import type { ToolFunction } from '../../reasoning/types.ts';
import { MASK } from '../../secrets/hide.ts';
import { findSecrets, learnFiles } from '../../secrets/known.ts';
import { MaskedStream, mask } from '../../secrets/mask.ts';
import { isEnvFile } from '../../secrets/values.ts';

/** Where the tools work. Neither path has a link in it. */
export interface ToolArea {
  /** What relative paths are taken from. */
  cwd: string;
  /** No file tool reaches outside it. */
  boundary: string;
  env: Env;
}

const MOST_FILE_BYTES = 10_000_000;
const MOST_CHARACTERS = 16_000;
const MOST_LINE_CHARACTERS = { read: 2000, search: 300 };
/** Below the default `idle_timeout`, so that a command that hangs is stopped before the whole turn is. */
const DEFAULT_SECONDS = 300;

/** The real path that `path` stands for. Tools use only that, so a link cannot lead them out. */
function confine({ cwd, boundary }: ToolArea, path: string): string {
  const real = realPath(resolve(cwd, path));
  if (!isInside(real, boundary)) throw new Error(`${path} is outside the project.`);
  // Only a link to nothing is left unresolved, and a write would follow it.
  if (lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error(`${path} is a broken link.`);
  if (relative(boundary, real).toLowerCase().split(sep).includes('.git')) throw new Error(`${path} belongs to git.`);
  return real;
}

/** The text of the file at `real`, which the model knows as `path`. */
function readText(real: string, path: string): string {
  const stats = statSync(real, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist.`);
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  if (stats.size > MOST_FILE_BYTES) throw new Error(`${path} is over 10 MB. Search it instead.`);
  const bytes = readFileSync(real);
  const text = bytes.toString();
  // An edit must not damage bytes that it could not decode.
  if (bytes.includes(0) || !bytes.equals(Buffer.from(text))) throw new Error(`${path} is not UTF-8 text.`);
  return text;
}

/** An environment file may lie anywhere, so its secrets may be new. */
function maskedText(real: string, path: string): string {
  if (isEnvFile(real)) learnFiles([real]);
  return mask(readText(real, path));
}

function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  fn: ToolFunction<z.infer<z.ZodObject<Shape>>>,
) {
  return { name, fn, metadata: { description, paramSchema: z.strictObject(shape) } };
}

const text = (description: string) => z.string().describe(description);
const count = (description: string) => z.int().min(1).describe(description).optional();
const file = text('From the project root');

export function readTool(area: ToolArea) {
  const params = { path: file, offset: count('The first line, from 1'), limit: count('How many lines') };
  return tool('read', 'Read a text file, or list a folder.', params, ({ path, offset = 1, limit = Infinity }) => {
    const real = confine(area, path);
    const lines = statSync(real, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(real, { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
      : maskedText(real, path).replace(/\n$/, '').split('\n');
    if (offset > Math.max(1, lines.length)) throw new Error(`${path} has only ${lines.length} lines.`);
    const shown = fitting(lines.slice(offset - 1, offset - 1 + limit), MOST_LINE_CHARACTERS.read);
    const next = offset + shown.length;
    if (next <= lines.length) shown.push(`[${lines.length} lines in all. Go on with offset ${next}.]`);
    return shown.join('\n');
  });
}

/** Git's search skips ignored and binary files, follows no link, and can be stopped. */
export function searchTool(area: ToolArea) {
  const about = 'Find the lines that match a regular expression. Without a pattern, list the text files.';
  const params = {
    pattern: text('A regular expression').optional(),
    path: text('A folder, a file, or a glob such as *.ts').optional(),
    ignore_case: z.boolean().optional(),
  };
  return tool('search', about, params, async ({ pattern = '', path = '.', ignore_case }, { signal }) => {
    const { cwd, env } = area;
    const where = `./${portablePath(cwd, confine(area, path))}`;
    const flags = ['--exclude-standard', '--no-color', '-I', pattern ? '-n' : '-l', ...(ignore_case ? ['-i'] : [])];
    const grep = (...how: string[]) =>
      tryGit(['grep', ...how, ...flags, '-e', pattern, '--', where], { cwd, env, signal, maxBytes: 1 << 20 });
    const inRepository = (await tryGit(['rev-parse', '--git-dir'], { cwd, env })).code === 0;
    const files = inRepository ? '--untracked' : '--no-index';
    let found = await grep(files, '--perl-regexp');
    // Not every git is built with Perl's regular expressions.
    if (found.code > 1) found = await grep(files, '--extended-regexp');
    if (found.code > 1) throw new Error(found.stderr.trim());
    if (found.stdout === '') return 'Nothing matches.';
    const searched = new Set(found.stdout.match(/^[^:\n]+/gm));
    learnFiles([...searched].filter(isEnvFile).map((name) => resolve(cwd, name)));
    const lines = mask(found.stdout).trimEnd().split('\n');
    const shown = fitting(lines, MOST_LINE_CHARACTERS.search);
    return [...shown, ...(shown.length < lines.length ? ['[There is more. Narrow the search.]'] : [])].join('\n');
  });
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

export function writeTool(area: ToolArea, scope: GuardScope) {
  const params = { path: file, content: text('The whole text') };
  return tool('write', 'Create a file, or replace all of one.', params, async ({ path, content }) => {
    const real = await writable(area, scope, path);
    if (content.includes(MASK) && findSecrets(readIfThere(real)).length > 0)
      throw new Error(`${path} holds a secret where you see ${MASK}, and this would lose it. Edit around it.`);
    mkdirSync(dirname(real), { recursive: true });
    writeFileSync(real, content);
    return `Wrote ${path}.`;
  });
}

export function editTool(area: ToolArea, scope: GuardScope) {
  const params = {
    path: file,
    old_text: text('The exact text, with enough around it to occur only once').min(1),
    new_text: text('What takes its place'),
    all: z.boolean().describe('Replace every occurrence').optional(),
  };
  return tool('edit', 'Replace a piece of text in a file.', params, async ({ path, old_text, new_text, all }) => {
    const real = await writable(area, scope, path);
    const before = readText(real, path);
    // Models write \n whatever the file has.
    const isCrlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
    const asInFile = (piece: string) => (isCrlf ? piece.replace(/\r?\n/g, '\r\n') : piece);
    const parts = before.split(asInFile(old_text));
    const found = parts.length - 1;
    if (found === 0) throw new Error(`old_text is not in ${path}. Read the file, and copy the text exactly.`);
    if (found > 1 && !all) throw new Error(`old_text is in ${path} ${found} times. Give more of it, or set all.`);
    writeFileSync(real, parts.join(asInFile(new_text)));
    return `Edited ${path}${found > 1 ? ` in ${found} places` : ''}.`;
  });
}

async function writable(area: ToolArea, scope: GuardScope, path: string): Promise<string> {
  const real = confine(area, path);
  const refusal = await guard({ edits: [real] }, scope);
  if (refusal) throw new Error(refusal);
  if (statSync(real, { throwIfNoEntry: false })?.isFile() === false) throw new Error(`${path} is not a file.`);
  return real;
}

/** The loop does not wait for its tools when it is cancelled, so `settled` tells when all their processes are gone. */
export function shellTool({ cwd, env }: ToolArea, scope: GuardScope, shell: string | undefined, emit: Turn['emit']) {
  const started: Promise<unknown>[] = [];
  const about = `Run a command in ${shell ?? (process.platform === 'win32' ? 'cmd.exe' : 'sh')} at the project root, with no input. Nothing that it starts outlives it.`;
  const params = {
    command: text('The command'),
    timeout: z.number().min(1).describe(`In seconds; by default ${DEFAULT_SECONDS}`).optional(),
  };
  const run = tool('shell', about, params, async ({ command, timeout = DEFAULT_SECONDS }, { signal }) => {
    const refusal = await guard({ command, cwd, edits: [] }, scope);
    if (refusal) throw new Error(refusal);
    const output = new Excerpt();
    const masked = new MaskedStream(output);
    const running = runProcess({
      command,
      shell,
      cwd,
      env,
      signal,
      timeoutMs: timeout * 1000,
      onOutput(piece, stream) {
        masked.write(piece, stream);
        emit({ type: 'output', text: piece });
      },
    });
    started.push(running);
    const end = await running;
    masked.flush();
    if (end.how === 'exited') return `Exit code ${end.code}\n${output.text()}`;
    throw new Error(end.how === 'missing' ? end.message : `it was stopped after ${timeout} s.\n${output.text()}`);
  });
  return { ...run, settled: () => Promise.allSettled(started) };
}
