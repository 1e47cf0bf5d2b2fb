// Loaded with import(), so that only a run which reads tests pays for tree-sitter.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Language, Parser } from 'web-tree-sitter';
import { packageRoot } from '../packages/manifest.ts';

const wasm = (name: string) => readFile(join(packageRoot(), 'dist', 'grammars', `${name}.wasm`));

let started: Promise<void> | undefined;

export async function loadParser(grammar: string): Promise<Parser> {
  started ??= wasm('runtime').then((wasmBinary) => Parser.init({ wasmBinary }));
  await started;
  const language = await Language.load(await wasm(grammar));
  return new Parser().setLanguage(language);
}
