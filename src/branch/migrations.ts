// Two migrations that claim one place merge with no conflict, and pass every gate that does not run them.
import type { Change, Repository } from '../git/repository.ts';
import { readBlobs } from '../git/tree.ts';
import { some } from '../text/text.ts';
import { type Clash, migrationFolder, newClashes } from './migration-layouts.ts';

/** The clashes that `changes` bring to `onto`, with paths from the project's root. Without a new migration, no git is run. */
export async function migrationClashes(repo: Repository, onto: string, changes: readonly Change[]): Promise<Clash[]> {
  const folderOf = (path: string) => migrationFolder(repo.inProject(path));
  const clashes: Clash[] = [];
  for (const folder of new Set(changes.flatMap(({ path, before }) => (before ? [] : (folderOf(path) ?? []))))) {
    const before = new Map<string, string>();
    for (const [path, { blob }] of await repo.filesAt(onto, repo.inRepository(folder)))
      if (folderOf(path) === folder) before.set(path, blob);
    const after = new Map(before);
    for (const { path, after: file } of changes) {
      if (file && folderOf(path) === folder) after.set(path, file.blob);
      else after.delete(path);
    }
    const python = [...before, ...after].flatMap(([path, blob]) => (path.endsWith('.py') ? blob : []));
    const texts = new Map((await readBlobs(repo, python)).map((text, at) => [python[at], text]));
    const read = (files: Map<string, string>) =>
      new Map([...files].map(([path, blob]) => [repo.inProject(path), texts.get(blob) ?? '']));
    clashes.push(...newClashes(read(before), read(after)));
  }
  return clashes;
}

export const clashingFiles = (clashes: readonly Clash[]): string[] => clashes.flatMap(({ files }) => files);

export const describeClash = ({ files, fault }: Clash): string => `${some(files, 10)} ${fault}.`;

/** For the agent that is to mend them. */
export function clashInstructions(clashes: readonly Clash[]): string {
  const lines = clashes.map((clash) => `Migrations clash, with no markers: ${describeClash(clash)} ${clash.remedy}`);
  return lines.length > 0 ? `${lines.join('\n')}\nLeave the migrations that have landed as they are.\n` : '';
}
