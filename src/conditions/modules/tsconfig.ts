import { parseTsconfig, type TsConfigJsonResolved } from 'get-tsconfig';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { readIfThere } from '../../files/files.ts';

/** A tsconfig.json or jsconfig.json, merged with what it extends. */
export function readTsconfig(file: string): TsConfigJsonResolved {
  try {
    return parseTsconfig(file);
  } catch {
    // A new worktree may lack the base, where a framework generates that or nothing is installed yet.
    const { compilerOptions, references } = parse(readIfThere(file)) ?? {};
    return { compilerOptions, references };
  }
}
