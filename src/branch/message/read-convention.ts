import { join } from 'node:path';
import type { Convention } from '../../engine/wording.ts';
import { isFile, quietly, readIfThere } from '../../files/files.ts';
import { fields } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { readYaml } from '../../parsing/read-yaml.ts';
import { parseObject } from '../../text/json.ts';
import { conventionOfHistory, withCommitlint } from './convention.ts';

const MOST_COMMITS = 100;
const CODE = ['js', 'cjs', 'mjs', 'ts', 'cts', 'mts'];
const DATA_FILES = ['.commitlintrc', '.commitlintrc.json', '.commitlintrc.yaml', '.commitlintrc.yml'];
const CODE_FILES = CODE.flatMap((ending) => [`.commitlintrc.${ending}`, `commitlint.config.${ending}`]);

/** Undefined for a project that shows none. */
export async function readConvention(repo: Repository): Promise<Convention | undefined> {
  const { stdout } = await repo.tryGit(['log', '-z', '--no-merges', `-${MOST_COMMITS}`, '--format=%B', 'HEAD', '--']);
  const person = personOf(repo);
  const shown = conventionOfHistory(fields(stdout), person);
  const settings = commitlintIn(repo.top) ?? (repo.prefix ? commitlintIn(join(repo.top, repo.prefix)) : undefined);
  const convention = settings === undefined ? shown : withCommitlint(shown, settings, person);
  return Object.keys(convention).length > 0 ? convention : undefined;
}

export function personOf(repo: Repository): string | undefined {
  const { GIT_AUTHOR_NAME: name = repo.setting('user.name'), GIT_AUTHOR_EMAIL: email = repo.setting('user.email') } =
    repo.env;
  return name && email ? `${name} <${email}>` : undefined;
}

function commitlintIn(folder: string): string | undefined {
  const inManifest = parseObject<{ commitlint?: unknown }>(
    readIfThere(join(folder, 'package.json')).trim(),
  )?.commitlint;
  if (inManifest) return JSON.stringify(inManifest);
  const name = [...DATA_FILES, ...CODE_FILES].find((one) => isFile(join(folder, one)));
  if (name === undefined) return undefined;
  const file = join(folder, name);
  return (DATA_FILES.includes(name) && quietly(() => JSON.stringify(readYaml(file).value))) || readIfThere(file);
}
