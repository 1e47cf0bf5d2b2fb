import { join, posix } from 'node:path';
import { readIfThere } from '../../files/files.ts';
import { isWithin } from '../../files/globs.ts';
import { shellWord } from '../../text/shell-words.ts';
import { kindOfGate } from '../find-gates.ts';
import type { MonorepoReader } from './monorepo.ts';

export const go: MonorepoReader = (root, files, gates) => {
  const read = (file: string) => readIfThere(join(root, file));
  const work = read('go.work').replace(/\/\/.*/g, '');
  const folders = [...work.matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.*))/gm)]
    .flatMap(([, block, line]) => (block ?? line ?? '').match(/"[^"]*"|\S+/g) ?? [])
    .map((word) => posix.join(word.replaceAll('"', '')).replace(/\/+$/, ''));
  // A module at the root has gates of its own.
  if (folders.length === 0 || folders.includes('.')) return undefined;

  const modules = folders
    .map((folder) => ({
      folder,
      path: /^\s*module\s+"?([^\s"]+)/m.exec(read(`${folder}/go.mod`))?.[1],
      sources: files.filter((file) => file.endsWith('.go') && isWithin(file, folder)),
    }))
    .filter(({ path, sources }) => path && sources.length > 0);
  // In a workspace, one module can import another that it does not require.
  const packages = modules.map(({ folder, sources }) => {
    const uses = sources.flatMap((file) => {
      const text = read(file);
      return modules.filter(({ path }) => text.includes(`"${path}"`) || text.includes(`"${path}/`));
    });
    return { folder, uses: [...new Set(uses.map((module) => module.folder))] };
  });
  const isWrapped = (kind: number) => gates.some((gate) => gate.startsWith('make ') && kindOfGate(gate) === kind);
  const splits = ['vet', undefined, 'test'].flatMap((verb, kind) => {
    if (!verb || isWrapped(kind)) return [];
    return { commands: new Map(modules.map(({ folder }) => [folder, `go ${verb} ${shellWord(`./${folder}/...`)}`])) };
  });
  return { manifest: 'go.mod', packages, splits };
};
