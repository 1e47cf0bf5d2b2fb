import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { tryGit } from '../../git/git.ts';
import { cleanEnv } from '../../process/environment.ts';
import { type Style, styleFor, unstyled } from '../../ui/terminal/style.ts';

/** What a shell exits with when there is no such program. */
const NOT_FOUND = 127;

async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const { code, stdout } = await tryGit(args, { cwd, env: cleanEnv(process.env) });
  return code === 0 ? stdout.trim() : undefined;
}

/** Colour on stdout, unless git's `color.diff` or `color.ui` turns it off. */
export async function diffStyle(root: string): Promise<Style> {
  const isOff = (await askGit(root, 'config', '--get-colorbool', 'color.diff', 'true')) === 'false';
  return isOff ? unstyled : styleFor(process.stdout);
}

/** The one that `git diff` would use. */
async function pagerOf(root: string): Promise<string | undefined> {
  const own = await askGit(root, 'config', '--type=bool-or-str', 'pager.diff');
  if (own === 'false') return undefined;
  const pager = own && own !== 'true' ? (process.env.GIT_PAGER ?? own) : await askGit(root, 'var', 'GIT_PAGER');
  return pager && pager !== 'cat' ? pager : undefined;
}

/** Shows text through the user's pager, or else writes it to stdout. */
export async function page(root: string, text: () => Iterable<string>): Promise<void> {
  const pager = process.stdout.isTTY && (await pagerOf(root));
  if (pager && (await runPager(pager, text())) !== NOT_FOUND) return;
  await write(text(), process.stdout);
}

async function runPager(pager: string, text: Iterable<string>): Promise<unknown> {
  // Git for Windows keeps `less` where only its own shell finds it, so there git starts the pager, as an alias.
  const [program, args] =
    process.platform === 'win32' ? ['git', ['-c', `alias.page=!: ; ${pager}`, 'page']] : ['/bin/sh', ['-c', pager]];
  const child = spawn(program, args, {
    stdio: ['pipe', 'inherit', 'inherit'],
    env: { LESS: 'FRX', LV: '-c', ...process.env },
  });
  // Ctrl-C is the pager's. If we ended, it would be left with a terminal that the shell has taken back.
  const ignore = () => {};
  process.on('SIGINT', ignore);
  try {
    const [[code]] = await Promise.all([once(child, 'close'), write(text, child.stdin)]);
    return code;
  } finally {
    process.off('SIGINT', ignore);
  }
}

async function write(text: Iterable<string>, to: Writable): Promise<void> {
  await pipeline(Readable.from(inChunks(text)), to, { end: to !== process.stdout }).catch((error) => {
    // The reader has seen enough.
    if (!['EPIPE', 'EOF', 'ERR_STREAM_PREMATURE_CLOSE'].includes(error.code)) throw error;
  });
}

function* inChunks(text: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const piece of text) {
    chunk += piece;
    if (chunk.length < 1 << 16) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}
