import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { type Env, findProgram } from '../../process/environment.ts';
import { settleAdditions } from './additions.ts';
import { changelogAt } from './changelog.ts';
import { importsAt } from './imports.ts';

const MERGIRAF_TIMEOUT_MS = 60_000;

export const maySettle = (path: string): boolean => !!(changelogAt(path) ?? importsAt(path));

/** A file with markers in the diff3 style, without them. Undefined if one of its conflicts needs judgement. */
export async function settleFile(path: string, marked: Buffer, env: Env): Promise<Buffer | undefined> {
  const kind = changelogAt(path) ?? importsAt(path);
  // As Latin-1, every byte of any encoding comes back as it was.
  const text = kind && settleAdditions(marked.toString('latin1'), kind);
  if (text !== undefined) return Buffer.from(text, 'latin1');
  return importsAt(path) && byMergiraf(path, marked, env);
}

/** Mergiraf merges source code by its syntax tree. */
async function byMergiraf(path: string, marked: Buffer, env: Env): Promise<Buffer | undefined> {
  const program = findProgram('mergiraf', env);
  if (!program || !/^<{7,} /m.test(marked.toString())) return undefined;
  const { runProcess } = await import('../../process/run-process.ts');
  const folder = mkdtempSync(join(tmpdir(), 'tillgreen-'));
  try {
    const file = join(folder, posix.basename(path));
    writeFileSync(file, marked);
    const end = await runProcess({
      command: [program, 'solve', file],
      cwd: folder,
      // It keeps copies of what it merges in the home folder.
      env: { PATH: env.PATH ?? '', HOME: folder },
      timeoutMs: MERGIRAF_TIMEOUT_MS,
    });
    const solved = end.how === 'exited' && end.code === 0 ? readFileSync(file) : undefined;
    return solved && !/^[<>]{7,}/m.test(solved.toString()) ? solved : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
