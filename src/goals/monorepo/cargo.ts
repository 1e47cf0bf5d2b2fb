import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'smol-toml';
import { quietly, readIfThere } from '../../files/files.ts';
import { asObject } from '../../text/json.ts';
import { shellWord } from '../../text/shell-words.ts';
import type { MonorepoReader } from './monorepo.ts';

type Table = Record<string, unknown>;

export const cargo: MonorepoReader = (root, files, gates) => {
  const whole = gates.find((gate) => gate.startsWith('cargo test --workspace'));
  const read = (folder: string): Table => quietly(() => parse(readIfThere(join(root, folder, 'Cargo.toml')))) ?? {};
  const top = read('.');
  const workspace = asObject(top.workspace);
  if (!whole || !workspace || top.patch || top.replace) return undefined;

  const isListed = (folder: string, key: string) =>
    [workspace[key] ?? []].flat().some((glob) => picomatch(folderAt('.', String(glob)))(folder));
  const folders = files
    .filter((file) => file.endsWith('/Cargo.toml'))
    .map((file) => posix.dirname(file))
    .filter((folder) => isListed(folder, 'members') && !isListed(folder, 'exclude'));
  const members = [...(top.package ? ['.'] : []), ...folders].map((folder) => {
    const manifest = read(folder);
    const uses = dependenciesIn(manifest).flatMap(([name, entry]) => {
      const isInherited = asObject(entry)?.workspace === true;
      const path = asObject(isInherited ? asObject(workspace.dependencies)?.[name] : entry)?.path;
      return typeof path === 'string' ? folderAt(isInherited ? '.' : folder, path) : [];
    });
    return { folder, uses, name: asObject(manifest.package)?.name, hasFeatures: !!manifest.features };
  });

  // Together, members turn on each other's features, and with them tests. What they name by a path is a member too.
  const isMember = (folder: string) => members.some((member) => member.folder === folder);
  if (members.some(({ name, hasFeatures, uses }) => !name || hasFeatures || !uses.every(isMember))) return undefined;
  const commands = new Map(
    members.map(({ folder, name }) => [folder, whole.replace('--workspace', `-p ${shellWord(String(name))}`)]),
  );
  return { manifest: 'Cargo.toml', packages: members, splits: [{ whole, commands }] };
};

const folderAt = (from: string, path: string) => posix.join(from, path).replace(/\/+$/, '');

function dependenciesIn(manifest: Table): [string, unknown][] {
  return [manifest, ...Object.values(asObject(manifest.target) ?? {})].flatMap((table) =>
    Object.entries(asObject(table) ?? {}).flatMap(([key, entries]) =>
      key.endsWith('dependencies') ? Object.entries(asObject(entries) ?? {}) : [],
    ),
  );
}
