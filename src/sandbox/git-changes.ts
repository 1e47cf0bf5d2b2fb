import { join } from 'node:path';
import { readIfThere } from '../files/files.ts';
import type { Repository } from '../git/repository.ts';
import { some } from '../text/text.ts';

/** The user's config, branches and stash. */
interface GitState {
  config: string;
  refs: Map<string, string>;
}

export async function gitStateOf(repo: Repository): Promise<GitState> {
  const lines = await repo.git(['for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads', 'refs/stash']);
  const refs = [...lines.matchAll(/^(?!refs\/heads\/tillgreen(?:-work)?\/)(\S+) (\S+)$/gm)];
  return {
    config: readIfThere(join(repo.commonDir, 'config')),
    refs: new Map(refs.map(([, name = '', commit = '']) => [name, commit])),
  };
}

export function gitChanges(before: GitState, after: GitState): string[] {
  const moved = (ref: string) => before.refs.get(ref) !== after.refs.get(ref);
  const branches = [...new Set([...before.refs.keys(), ...after.refs.keys()])]
    .filter((ref) => ref !== 'refs/stash' && moved(ref))
    .map((ref) => {
      const was = before.refs.get(ref);
      return `${ref.slice('refs/heads/'.length)} (${was ? `was ${was.slice(0, 8)}` : 'new'})`;
    });
  const lines = (config: string) => new Set(config.split('\n').map((line) => line.trim()));
  const [old, current] = [lines(before.config), lines(after.config)];
  // Only the keys are named, since a value may be a secret.
  const keys = [...old, ...current]
    .filter((line) => old.has(line) !== current.has(line) && line.includes('='))
    .map((line) => line.replace(/\s*=.*/, ''));
  return [
    ...(before.config === after.config
      ? []
      : [`the git config${keys.length > 0 ? ` (${some([...new Set(keys)])})` : ''}`]),
    ...(moved('refs/stash') ? ['the stash'] : []),
    ...(branches.length > 0 ? [`the branch ${some(branches)}`] : []),
  ];
}
