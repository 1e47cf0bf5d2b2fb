// Which files are database migrations, and which of them cannot stand side by side.
import { posix } from 'node:path';
import { isTest } from '../protection/patterns.ts';

/** By path. Only a Python file needs its text. */
export type Migrations = ReadonlyMap<string, string>;

export interface Clash {
  files: string[];
  /** What is wrong, to follow the names of the files. */
  fault: string;
  remedy: string;
}

const FLYWAY = /^V(\d+(?:[._]\d+)*)__(.+)\.(?:sql|java|kt)$/;
/** A time with separators, or a plain or dotted number. A date alone is one that many migrations may share. */
const NUMBERED = /^[vV]?(\d{4}[_-]\d\d[_-]\d\d[_-]\d{4,}|(?!\d{4}[_-]\d\d[_-]\d\d)\d+(?:\.\d+)*)(?:[._-](.*))?$/;
const CODE = /\.(?:sql|cql|[cm]?[jt]s|py|rb|go|php|exs|cs|xml|ya?ml)$/;
const MIGRATIONS = /(?:^|\/)(?:[\w-]*[_-])?migrat(?:e|ions?)$/i;
const SQL_FOLDER = /(?:^|\/)(?:(?:[\w-]*[_-])?migrat(?:e|ions?)(?:\/[^/]+)?|drizzle|db|database|schema|sql)$/i;
const NOT_RUN = /(?:^|\/)(?:docs?|examples?|seeds?|node_modules|vendor)\//;
const ALEMBIC_FOLDER = /^(.*?(?:^|\/)versions)\/.*\.py$/;

/**
 * The folder of the migrations that `path` may be one of. A numbered file counts only in a folder that is named for
 * them, unless its own name says what it is, as `V2__a.sql` and `2_a.up.sql` do. Tests, docs and seeds never count.
 */
export function migrationFolder(path: string): string | undefined {
  if (isTest(path) || NOT_RUN.test(path)) return undefined;
  const { dir, ext } = posix.parse(path);
  return (
    numbered(path)?.folder ??
    ALEMBIC_FOLDER.exec(path)?.[1] ??
    (ext === '.py' && MIGRATIONS.test(dir) ? dir : undefined)
  );
}

/** `name` is the same for the files of one migration: its up and its down, and those for each kind of database. */
function numbered(path: string): { folder: string; number: string; name: string } | undefined {
  const [folder, file] = [posix.dirname(path), posix.basename(path)];
  // Prisma and Diesel give each migration a folder.
  if (/^(?:migration|up|down)\.sql$/.test(file)) return numbered(`${folder}.sql`);
  const isInPlace = file.endsWith('.sql')
    ? SQL_FOLDER.test(folder) || /\.(?:up|down)\.sql$/.test(file)
    : MIGRATIONS.test(folder) && CODE.test(file);
  const [, number, rest = ''] = FLYWAY.exec(file) ?? (isInPlace ? NUMBERED.exec(file.replace(CODE, '')) : null) ?? [];
  if (number === undefined) return undefined;
  const [name = ''] = rest.replace(/(?:^|[._-])(?:up|down|do|undo|rollback)(?:\.|$)/i, '.').match(/[^.]+/) ?? [];
  const digits = number.split(/[._-]/).map((part) => part.replace(/^0+(?=\d)/, ''));
  return { folder, number: digits.join('.').replace(/(?:\.0)+$/, ''), name };
}

/** The clashes among the migrations of one folder that it did not have `before`. */
export function newClashes(before: Migrations, after: Migrations): Clash[] {
  const [old, fresh] = [endsOf(before), endsOf(after)];
  // Where migrations name the one that they follow, their numbers mean nothing.
  if (fresh.files.length > 0) {
    const allowed = old.files.length + Math.max(0, fresh.branches - old.branches);
    if (old.files.length === 0 || fresh.files.length <= allowed) return [];
    const remedy =
      'Make the new one follow the other, in its `dependencies` or `down_revision`, and renumber it if it has a number.';
    return [{ files: fresh.files, fault: 'each claim to be the latest migration', remedy }];
  }
  const [had, has] = [byNumber(before), byNumber(after)];
  return [...has].flatMap(([number, { names, files }]) => {
    const earlier = had.get(number)?.names.size ?? 0;
    const remedy = 'Renumber the new one, with all its files and whatever names it, so that it comes last.';
    return earlier > 0 && names.size > earlier ? { files, fault: 'have the same number', remedy } : [];
  });
}

function byNumber(migrations: Migrations): Map<string, { names: Set<string>; files: string[] }> {
  const groups = new Map<string, { names: Set<string>; files: string[] }>();
  for (const path of migrations.keys()) {
    const found = numbered(path);
    if (!found) continue;
    const { names, files } = groups.get(found.number) ?? { names: new Set<string>(), files: [] };
    groups.set(found.number, { names: names.add(found.name), files: [...files, path] });
  }
  return groups;
}

/** The strings in what Python code assigns to `name`. Undefined if it assigns nothing to it. */
function assigned(code: string, name: string): string[] | undefined {
  const assignment = new RegExp(
    String.raw`^[ \t]*${name}\s*(?::[^=\n]*)?=\s*(\[[^\]]*|\((?:[^()]|\([^()]*\))*|.*)`,
    'm',
  );
  const value = assignment.exec(code.replace(/^\uFEFF|#.*/g, ''))?.[1];
  return value === undefined ? undefined : [...value.matchAll(/(['"])(.*?)\1/g)].map(([, , text = '']) => text);
}

/** Django's leaves or Alembic's heads, and the number of branches that were given a label. */
function endsOf(migrations: Migrations): { files: string[]; branches: number } {
  const app = [...migrations.keys()][0]?.split('/').at(-3) ?? '';
  // An app may have a label other than its folder's name. Then only the names of its migrations tell them.
  const isLabel = [...migrations.values()].some((code) => assigned(code, 'dependencies')?.includes(app));
  const ofOwnApp = (pairs: string[] = []) =>
    pairs.filter((_, at) => at % 2 === 1 && (!isLabel || pairs[at - 1] === app));
  const steps = [...migrations].flatMap(([path, code]) => {
    const [revision] = assigned(code, 'revision') ?? [];
    if (revision) return { path, id: revision, follows: assigned(code, 'down_revision') ?? [], replaces: [] };
    const dependencies = assigned(code, 'dependencies');
    if (!dependencies && !/\bclass Migration\(.*Migration\)/.test(code)) return [];
    const replaces = ofOwnApp(assigned(code, 'replaces'));
    return { path, id: posix.parse(path).name, follows: ofOwnApp(dependencies), replaces };
  });
  const squashed = new Map(steps.flatMap(({ id, replaces }) => replaces.map((old): [string, string] => [old, id])));
  const current = steps.filter(({ id }) => !squashed.has(id));
  const followed = new Set(
    current.flatMap(({ id, follows }) => follows.map((one) => squashed.get(one) ?? one).filter((one) => one !== id)),
  );
  return {
    files: current.flatMap(({ id, path }) => (followed.has(id) ? [] : path)),
    branches: [...migrations.values()].filter((code) => assigned(code, 'branch_labels')?.length).length,
  };
}
